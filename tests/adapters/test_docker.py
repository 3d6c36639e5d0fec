import pytest
from container_failures import (
    FAIL,
    HARMLESS,
    LEFT,
    PERMANENT,
    RETRY,
    TRANSIENT,
    error,
    live,
    verdict,
    verdict_of,
)

OUTPUTS = [(PERMANENT, FAIL), (TRANSIENT, RETRY), (HARMLESS, LEFT)]


def exited(code):
    return error(f"Docker container failed: {{'StatusCode': {code}}}", "DockerContainerFailedException")


@pytest.mark.parametrize(("output", "action"), OUTPUTS)
def test_the_output_decides_wherever_it_is_kept(output, action):
    holding = exited(2)
    holding.logs = output.splitlines()
    older = error(f"Docker container failed: {{'Error': None, 'StatusCode': 2}} lines {output}")
    oldest = error(f"docker container failed: {{'Error': None, 'StatusCode': 2}}lines {output}")
    found = [verdict(exited(2), output), verdict_of(live(holding)), verdict(older), verdict(oldest)]
    assert {(judged.action, judged.exit_code) for judged in found} == {(action, 2)}


@pytest.mark.parametrize(("code", "action"), [(1, LEFT), (125, LEFT), (127, FAIL), (143, RETRY)])
def test_only_agreed_exit_codes_decide_alone(code, action):
    assert verdict(exited(code)).action == action


@pytest.mark.parametrize("output", [PERMANENT, TRANSIENT])
def test_a_killed_container_is_left_to_the_task(output):
    assert verdict(exited(137), output) == (LEFT, "", 137)


@pytest.mark.parametrize(("output", "action"), OUTPUTS)
def test_a_swarm_service_is_decided_by_its_output(output, action):
    assert verdict(error("Service did not complete: {'ID': 'x404invalid'}"), output).action == action


def test_an_image_that_is_missing_after_its_pull_is_not_failed():
    url = "http+docker://localhost/v1.45/containers/create"
    missing = error(f'404 Client Error for {url}: Not Found ("No such image: load:2.1")', "ImageNotFound")
    assert verdict(missing).action == LEFT
