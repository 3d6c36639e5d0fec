"""The descriptions are those that the real operators are served in tests/operators."""

import pytest
from container_failures import (
    FAIL,
    HARMLESS,
    LEFT,
    NAMES,
    PERMANENT,
    RETRY,
    SECRET,
    TEXTS,
    TRANSIENT,
    error,
    live,
    prompt_for,
    verdict,
    verdict_of,
)
from hypothesis import given
from hypothesis import strategies as st
from operators.families.aws_containers import EXITED, HOST_LOST, OUT_OF_MEMORY, Stop, batch_job, ecs_task

PULL = "CannotPullContainerError: pull image manifest has been retried 5 time(s): failed to resolve ref a/b:1"
SECRETS = "ResourceInitializationError: unable to pull secrets or registry auth: "
OUTPUTS = [(PERMANENT, FAIL), (TRANSIENT, RETRY), (HARMLESS, LEFT)]
SPOT, KILLED = Stop("Your Spot Task was interrupted.", {"exitCode": 137}), Stop(EXITED, {"exitCode": 137})
ORDINARY = Stop(EXITED, {"exitCode": 2})
OBSTACLES = [
    (f"{PULL}: a/b:1: not found", FAIL),
    (f"{PULL}: dial tcp 10.0.0.9:443: i/o timeout", RETRY),
    (f"{PULL}: toomanyrequests: Rate exceeded", RETRY),
    (f"{PULL}: 403 Forbidden", LEFT),
    (f"{SECRETS}ResourceNotFoundException: Secrets Manager can't find the specified secret.", FAIL),
    (f"{SECRETS}RequestCanceled: request context canceled", RETRY),
    ('CannotStartContainerError: exec: "pyhton": executable file not found in $PATH: unknown', FAIL),
    ("DockerTimeoutError: Could not transition to created; timed out after waiting 4m0s", RETRY),
    ("Timeout waiting for network interface provisioning to complete.", RETRY),
]


def batch_error(job):
    return error(f"AWS Batch job ({job['jobId']}) failed: {job}")


def ecs_error(task):
    return error(f"This task is not in success state {task}")


@pytest.fixture(params=["Batch", "ECS"])
def failing(request):
    def build(stop, name="load", **more):
        describe, wrap = (batch_job, batch_error) if request.param == "Batch" else (ecs_task, ecs_error)
        return wrap(more | describe(name, stop))

    return build


@pytest.mark.parametrize("stop", [SPOT, Stop(HOST_LOST, {}), Stop(HOST_LOST, {"exitCode": 1})])
def test_lost_capacity_is_retried_whatever_was_printed(failing, stop):
    action, reason, _ = verdict(failing(stop), PERMANENT)
    assert action == RETRY
    assert stop.reason in reason


@pytest.mark.parametrize(("output", "action"), OUTPUTS)
def test_an_ordinary_exit_is_decided_by_the_output(failing, output, action):
    found = verdict(failing(ORDINARY), output)
    assert (found.action, found.exit_code) == (action, 2)


@pytest.mark.parametrize(
    "stop",
    [
        KILLED,
        Stop(EXITED, OUT_OF_MEMORY),
        Stop("Job attempt duration exceeded timeout", {"exitCode": 137}),
        Stop("Wrong input, not found in the bucket", {"exitCode": 137}, code="UserInitiated"),
    ],
)
def test_a_kill_is_left_to_the_task_and_shows_its_code(failing, stop):
    assert verdict(failing(stop), PERMANENT) == (LEFT, "", 137)


@pytest.mark.parametrize(("said", "action"), OBSTACLES)
def test_a_container_that_cannot_start(failing, said, action):
    forms = [
        failing(Stop(said, {})),
        failing(Stop("Task failed to start", {"reason": said})),
        error(f"The task failed to start due to: {said}", "EcsTaskFailToStart"),
        error(f"This containers encounter an error during launching: {said.lower()}"),
    ]
    assert {verdict(form).action for form in forms} == {action}


@given(st.sampled_from([(SPOT, RETRY, 137), (KILLED, LEFT, 137), (ORDINARY, FAIL, 2)]), NAMES, TEXTS)
def test_nothing_that_a_user_wrote_changes_a_verdict(failing, known, name, text):
    stop, action, exit_code = known
    stop = stop._replace(container=stop.container | {"command": [text], "environment": [{"value": text}]})
    found = verdict_of(live(failing(stop, name, tags={"statusReason": HOST_LOST, text: text}), PERMANENT))
    assert (found.action, found.exit_code) == (action, exit_code)


@given(st.sampled_from([Stop(EXITED, {"exitCode": 127}), Stop(OBSTACLES[0][0], {})]), st.data())
def test_a_description_that_is_cut_never_fails_the_task(failing, stop, data):
    message = str(failing(stop))
    end = data.draw(st.integers(message.index("{") + 1, len(message) - 1))
    assert verdict_of(live(error(message[:end]), PERMANENT)).action == LEFT


def test_a_model_is_shown_the_evidence_and_no_description(failing):
    exception = failing(SPOT, tags={"a": SECRET})
    prompt = prompt_for(exception)
    assert SPOT.reason in prompt
    assert "arn:aws" not in prompt
    assert SECRET not in prompt + verdict(exception).reason


@pytest.mark.parametrize(
    ("reason", "action"),
    [
        ("Dependent Job failed", LEFT),
        ("Array Child Job failed", LEFT),
        ("CAPACITY:INSUFFICIENT_INSTANCE_CAPACITY - Service cannot fulfill the capacity requested", RETRY),
        ("MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT - The job resource requirement is higher", FAIL),
    ],
)
def test_a_batch_job_that_ran_no_container(reason, action):
    assert verdict(batch_error(batch_job("load", Stop(reason, {})))).action == action


@pytest.mark.parametrize(
    "properties",
    [
        {"eksProperties": {"podProperties": {"containers": [{"exitCode": 137, "reason": "OOMKilled"}]}}},
        {"ecsProperties": {"taskProperties": [{"containers": [{"exitCode": 1}, OUT_OF_MEMORY]}]}},
    ],
)
def test_batch_has_other_places_for_containers(properties):
    assert verdict(batch_error({"jobId": "a", **properties}), PERMANENT) == (LEFT, "", 137)


def deferred_batch(said):
    message = f"Failure while running batch job a: FAILED\nWaiter batch_job_complete failed: {said}"
    return f"Error while running job: { ({'status': 'error', 'message': message, 'job_id': 'a'}) }"


@pytest.mark.parametrize(("output", "action"), OUTPUTS)
@pytest.mark.parametrize(
    "message",
    [
        deferred_batch(
            'Waiter encountered a terminal failure state: For expression "jobs[].status" we matched'
        ),
        "Error while running job: 0f3a-404 is in FAILED state",
        "Batch sensor failed. AWS Batch job status: FAILED",
    ],
)
def test_batch_without_a_description_leaves_it_to_the_output(message, output, action):
    assert verdict(error(message), output).action == action


@pytest.mark.parametrize(
    ("message", "action"),
    [
        ("AWS Batch job (a) status checks exceed max_retries", LEFT),
        (f"AWS Batch job (a) is not complete: {batch_job('a', ORDINARY)}", LEFT),
        ("AWS Batch job (a) description error: exceeded status_retries (10)", RETRY),
        (deferred_batch("An error occurred (TooManyRequestsException): Too Many Requests"), RETRY),
    ],
)
def test_a_batch_job_whose_end_was_not_seen_is_not_failed_for_its_output(message, action):
    assert verdict(error(message), PERMANENT).action == action


def with_cloudwatch(output):
    return error(f"This task is not in success state - last 10 logs from Cloudwatch:\n{output}")


@pytest.mark.parametrize(("output", "action"), OUTPUTS)
def test_cloudwatchs_lines_in_the_message_are_read(output, action):
    assert verdict_of(live(with_cloudwatch(output))).action == action


@pytest.mark.parametrize(
    ("stop", "action", "exit_code"),
    [(SPOT, RETRY, None), (Stop(EXITED, OUT_OF_MEMORY), LEFT, 137), (ORDINARY, FAIL, None)],
)
def test_why_ecs_stopped_a_task_is_found_in_the_log(stop, action, exit_code):
    logged = f"ECS Task stopped, check status: { ({'tasks': [ecs_task('a', stop)], 'failures': []}) }"
    found = verdict(with_cloudwatch(HARMLESS), f"{PERMANENT}\n{logged}")
    assert (found.action, found.exit_code) == (action, exit_code)


def test_a_sidecar_that_ecs_then_killed_is_passed_over():
    task = ecs_task("load", ORDINARY)
    task["containers"].insert(0, {"name": "agent", "exitCode": 137})
    found = verdict(ecs_error(task), PERMANENT)
    assert (found.action, found.exit_code) == (FAIL, 2)


def test_a_lost_ecs_host_is_retried():
    assert (
        verdict(error(f"The task was stopped because the host instance terminated: {HOST_LOST}")).action
        == RETRY
    )


@pytest.mark.parametrize(
    ("reason", "action"),
    [
        ("RESOURCE:MEMORY", RETRY),
        ("AGENT", RETRY),
        ("Capacity is unavailable at this time. Please try again later or in a different zone", RETRY),
        ("ATTRIBUTE", LEFT),
        ("MISSING", LEFT),
    ],
)
def test_a_task_that_ecs_would_not_place(reason, action):
    response = {"tasks": [], "failures": [{"arn": "arn:aws:ecs:timeout", "reason": reason}]}
    assert verdict(error(str(response), "EcsOperatorError")).action == action
