"""failed_pod.json is a real API server's account of a pod that KubernetesPodOperator made."""

import json
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from pprint import pformat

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
from hypothesis import given, settings
from hypothesis import strategies as st
from kubernetes.client import ApiClient
from returns.maybe import Nothing

from retry_ladder import TaskFailure, redactor, retry_on

IMAGE = "registry.example.com/etl/load:2.1"
PULLING = f'failed to pull and unpack image "{IMAGE}": failed to resolve reference "{IMAGE}"'
NO_SUCH_IMAGE = f"rpc error: code = NotFound desc = {PULLING}: {IMAGE}: not found"
LOW = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 51200Ki. "
NO_NODE = "0/1 nodes are available: 1 Insufficient cpu."
WORDINGS = {
    "today's client": lambda pod: f"Pod {pod.metadata.name} returned a failure.\nremote_pod: {pod}",
    "an older client": lambda pod: f"Pod load returned a failure.\nremote_pod: {pformat(pod.to_dict())}",
    "provider 4": lambda pod: f"Pod load returned a failure:\n{pformat(pod.to_dict())}",
    "provider 2": lambda pod: f"Pod Launching failed: Pod load returned a failure: {pformat(pod.to_dict())}",
}
TODAYS = WORDINGS["today's client"]
UNDUMPED = "Pod load-x1 returned a failure."


def container(state, name="base", **details):
    fixed = {"image": IMAGE, "imageID": "", "ready": False, "restartCount": 0}
    return fixed | {"name": name, "state": {state: details}}


def ended(code, reason="Error", name="base", **details):
    return container("terminated", name, exitCode=code, reason=reason, **details)


def condition(kind, status, message):
    return {"conditions": [{"type": kind, "status": status, "message": message}]}


def pod_with(*containers, **status):
    printed = json.loads(Path(__file__).with_name("failed_pod.json").read_text())
    printed["status"] |= {"containerStatuses": list(containers) or None, **status}
    return ApiClient()._ApiClient__deserialize(printed, "V1Pod")


def from_base(output):
    return "\n".join(f"[base] {line}" for line in output.splitlines())


def api_error(status, reason, message):
    body = json.dumps({"kind": "Status", "status": "Failure", "message": message, "code": status})
    headers = "HTTPHeaderDict({'Cache-Control': 'no-cache, private', 'Content-Type': 'application/json'})"
    text = f"({status})\nReason: {reason}\nHTTP response headers: {headers}\nHTTP response body: {body}\n"
    return error(text, "ApiException")


def unpulled(message, reason="ErrImagePull"):
    text = f"Image for container 'base' cannot be pulled, unable to start: {reason}\n{message}"
    return error(text, "PodLaunchFailedException")


def while_pending(interruption, **status):
    """The plain operator dumps the pod as it was just after it was made."""
    return error(TODAYS(pod_with(phase="Pending", **status)), during=interruption)


GONE = api_error(404, "Not Found", 'pods "load-x1" not found')
EVICTED = pod_with(ended(137), reason="Evicted", message=LOW)
LOST = {
    "low on resource": EVICTED,
    "imminent node shutdown": pod_with(
        ended(1), reason="Terminated", message="Pod was terminated in response to imminent node shutdown."
    ),
    "preempting to accommodate": pod_with(
        ended(1),
        **condition("DisruptionTarget", "True", "default-scheduler: preempting to accommodate a pod"),
    ),
    "OutOfcpu": pod_with(
        reason="OutOfcpu", message="Pod was rejected: Node didn't have enough resource: cpu"
    ),
    "NodeAffinity": pod_with(reason="NodeAffinity", message="Pod Predicate NodeAffinity failed"),
    "could not be located": pod_with(
        ended(137, "ContainerStatusUnknown", message="The container could not be located when the pod ended")
    ),
}
UNDECIDED = {
    "out of memory": pod_with(ended(137, "OOMKilled")),
    "a child out of memory": pod_with(ended(1, "OOMKilled")),
    "killed": pod_with(ended(137)),
    "past its deadline": pod_with(ended(1), reason="DeadlineExceeded"),
    "its own disk is full": pod_with(
        ended(137),
        reason="Evicted",
        message="Pod ephemeral local storage usage exceeds the total limit of 1Gi.",
    ),
    "only a sidecar failed": pod_with(ended(0, "Completed"), ended(1, name="proxy")),
    "an init container out of memory": pod_with(
        container("waiting", reason="PodInitializing"),
        initContainerStatuses=[ended(137, "OOMKilled", "fetch")],
    ),
}


@pytest.fixture(params=WORDINGS)
def worded(request):
    return WORDINGS[request.param]


@pytest.mark.parametrize("shown", LOST)
def test_a_lost_pod_is_retried_whatever_it_printed(worded, shown):
    action, reason, _ = verdict(error(worded(LOST[shown])), from_base(PERMANENT))
    assert action == RETRY
    assert shown in reason


@pytest.mark.parametrize("what", UNDECIDED)
@pytest.mark.parametrize("output", [PERMANENT, TRANSIENT], ids=["lasting", "passing"])
def test_what_a_stopped_pod_printed_does_not_decide(what, output):
    assert verdict(error(TODAYS(UNDECIDED[what])), from_base(output)).action == LEFT


@pytest.mark.parametrize(
    ("output", "action"), [(PERMANENT, FAIL), (TRANSIENT, RETRY), (HARMLESS, LEFT), ("", LEFT)]
)
def test_an_ordinary_exit_is_decided_by_the_output(worded, output, action):
    found = verdict(error(worded(pod_with(ended(3)))), from_base(output))
    assert (found.action, found.exit_code) == (action, 3)


def test_a_rule_sees_the_exit_code_of_a_pod_that_ran_out_of_memory(worded):
    failure = TaskFailure.of(error(worded(UNDECIDED["out of memory"])))
    assert retry_on(exit_code=137)(failure).unwrap().should_retry


@pytest.mark.parametrize("base", ["base", "main"])
def test_a_sidecars_end_is_not_the_jobs(base):
    pod = pod_with(ended(137, "OOMKilled", "agent"), ended(2, name=base), ended(143, name="istio-proxy"))
    pod.spec.containers[0].name = base
    found = verdict(error(TODAYS(pod)), from_base(PERMANENT))
    assert (found.action, found.exit_code) == (FAIL, 2)


def test_a_disruption_that_was_called_off_does_not_count():
    pod = pod_with(ended(1), **condition("DisruptionTarget", "False", "Eviction API: evicting"))
    assert verdict(error(TODAYS(pod)), from_base(PERMANENT)).action == FAIL


def test_a_pod_that_is_being_deleted_is_retried():
    pod = pod_with(ended(1))
    pod.metadata.deletion_timestamp = pod.metadata.creation_timestamp
    assert verdict(error(TODAYS(pod)), from_base(PERMANENT)).action == RETRY


@pytest.mark.parametrize(("said", "action"), [(PERMANENT, FAIL), (TRANSIENT, RETRY)])
def test_a_termination_message_is_read(said, action):
    dump = f"\nremote_pod: {pod_with(ended(1, message=said))}"
    init = pod_with(container("waiting"), initContainerStatuses=[ended(1, name="fetch", message=said)])
    for message in (f"{UNDUMPED}\n{said}", f"{UNDUMPED}\n{said}{dump}", TODAYS(init)):
        assert verdict(error(message)).action == action


@pytest.mark.parametrize(
    ("said", "action"),
    [
        ('exec: "pyhton": executable file not found in $PATH: unknown', FAIL),
        ("failed to create shim task: context deadline exceeded", RETRY),
        ("container init was OOM-killed (memory limit too low?): unknown", LEFT),
    ],
)
def test_a_container_that_cannot_start(said, action):
    assert verdict(error(TODAYS(pod_with(ended(128, "StartError", message=said))))).action == action


@pytest.mark.parametrize(
    ("reason", "said", "action"),
    [
        ("ErrImagePull", NO_SUCH_IMAGE, FAIL),
        ("ImagePullBackOff", f'Back-off pulling image "{IMAGE}": ErrImagePull: {NO_SUCH_IMAGE}', FAIL),
        ("ErrImagePull", f"manifest for {IMAGE} not found: manifest unknown", FAIL),
        ("InvalidImageName", 'Failed to apply default image tag "Load:": invalid reference format', FAIL),
        ("ErrImagePull", f"{PULLING}: dial tcp 10.0.0.9:443: i/o timeout", RETRY),
        ("ErrImagePull", f"{PULLING}: unexpected status: 429 Too Many Requests", RETRY),
        ("ErrImagePull", f"{PULLING}: unexpected status: 500 Internal Server Error", RETRY),
        ("ErrImagePull", f"{PULLING}: failed to authorize: unexpected status: 401 Unauthorized", LEFT),
        ("ErrImagePull", f"{PULLING}: no match for platform in manifest: not found", LEFT),
        ("ImagePullBackOff", f'Back-off pulling image "{IMAGE}"', LEFT),
    ],
)
def test_a_pull_is_failed_only_when_it_will_last(reason, said, action):
    deferred = error(TODAYS(pod_with(container("waiting", reason=reason, message=said), phase="Pending")))
    assert verdict(deferred).action == verdict(while_pending(unpulled(said, reason))).action == action


def test_an_event_tells_why_a_pull_is_backing_off():
    event = (
        f'The Pod has an Event: Failed to pull image "{IMAGE}": {NO_SUCH_IMAGE} from spec.containers{{base}}'
    )
    backing_off = unpulled(f'Back-off pulling image "{IMAGE}"', "ImagePullBackOff")
    assert verdict(while_pending(backing_off), event).action == FAIL


@pytest.mark.parametrize(
    "interruption",
    [
        GONE,
        api_error(400, "Bad Request", 'container "base" in pod "load-x1" is terminated'),
        api_error(400, "Bad Request", 'container "base" in pod "load-x1" is not available'),
        error("Pod etl/load-x1 not found after resuming from deferral", "PodNotFoundException"),
        error("Could not find pod after resuming from deferral", "PodNotFoundException"),
        error("Pod failed before containers started", "PodLaunchFailedException"),
        error("Pod took too long to be scheduled on the cluster, giving up. More than 120s."),
        error("Pod took too long to start. More than 120s. Check the pod events in kubernetes."),
        error("Pod took longer than 120 seconds to start. Check the pod events in kubernetes."),
        error("Pod Launching failed: Pod took too long to start"),
    ],
    ids=lambda interruption: " ".join(str(interruption).split())[:40],
)
def test_a_pod_that_vanished_or_found_no_node_is_retried(interruption):
    for exception in (interruption, while_pending(interruption), error(UNDUMPED, during=interruption)):
        assert verdict(exception, from_base(PERMANENT)).action == RETRY


def test_other_refusals_of_the_api_are_judged_as_they_are():
    refusal = api_error(
        422, "Unprocessable Entity", 'Pod "load" is invalid: spec.containers[0].image: Required'
    )
    assert verdict(refusal).action == FAIL


def test_a_log_that_never_began_is_no_bad_request():
    waiting = api_error(
        400, "Bad Request", 'container "base" in pod "a" is waiting to start: PodInitializing'
    )
    assert verdict(while_pending(waiting)).action == LEFT


@pytest.mark.parametrize(
    ("event", "action"),
    [
        (f'Failed to pull image "{IMAGE}": {NO_SUCH_IMAGE}', FAIL),
        (
            f'Failed to pull image "{IMAGE}": {NO_SUCH_IMAGE}\nThe Pod has an Event: Successfully pulled it',
            RETRY,
        ),
        ('MountVolume.SetUp failed for volume "keys" : secret "keys" not found', LEFT),
        (f'Pulling image "{IMAGE}"', RETRY),
    ],
)
def test_events_tell_why_a_pod_was_slow_to_start(event, action):
    slow = error("Pod took too long to start. More than 120s.", "PodLaunchTimeoutException")
    assert verdict(while_pending(slow), f"The Pod has an Event: {event}").action == action


def test_a_pod_that_was_unschedulable_only_at_first():
    at_first = condition("PodScheduled", "False", NO_NODE)
    assert NO_NODE in verdict(while_pending(None, **at_first)).reason
    later = while_pending(unpulled(NO_SUCH_IMAGE), **at_first)
    assert verdict(later, "Waiting 120s to get the POD running...").action == FAIL


@pytest.mark.parametrize(("output", "action"), [(PERMANENT, FAIL), (TRANSIENT, RETRY), (HARMLESS, LEFT)])
def test_a_deferred_pods_lines_have_a_longer_label(output, action):
    logged = from_base(output).replace("[base] ", "[base] logs: ")
    assert verdict(error(TODAYS(pod_with(ended(1))), during=error("pod failed")), logged).action == action


def test_losing_sight_of_a_running_pod_is_never_failed():
    assert verdict(while_pending(None), from_base(PERMANENT)).action == LEFT
    assert verdict(while_pending(api_error(401, "Unauthorized", "")), from_base(HARMLESS)).action == LEFT
    assert (
        verdict(while_pending(api_error(503, "Service Unavailable", "")), from_base(PERMANENT)).action
        == RETRY
    )


@pytest.mark.parametrize("said", ["pod failed", "Container state failed", "Container failed"])
def test_a_triggers_words_for_a_failed_pod_add_nothing(said):
    for message in (UNDUMPED, TODAYS(pod_with(ended(1)))):
        assert verdict(error(message, during=error(said)), from_base(PERMANENT)).action == FAIL


@pytest.mark.parametrize(
    ("last", "action"),
    [
        (f"PodLaunchFailedException: {unpulled(NO_SUCH_IMAGE)}", FAIL),
        (f"client.exceptions.ApiException: {GONE}", RETRY),
        ("ConnectionResetError: [Errno 104] Connection reset by peer", RETRY),
    ],
)
def test_a_triggers_traceback_is_read_by_its_error(last, action):
    frame = '  File "/lib/airflow/providers/cncf/kubernetes/triggers/pod.py", line 216, in run'
    assert (
        verdict(while_pending(error(f"Traceback (most recent call last):\n{frame}\n{last}"))).action == action
    )


@pytest.mark.parametrize(
    ("logged", "action", "exit_code"),
    [
        ("", FAIL, None),
        (
            "Container 'base': state='TERMINATED', reason='OOMKilled', exit_code=137, message='None'",
            LEFT,
            137,
        ),
        ("Pod phase: Failed, reason: Evicted", RETRY, None),
        (f"Pod Event: Evicted - {LOW}", RETRY, None),
        ("[base] Pod phase: Failed, reason: Evicted", FAIL, None),
    ],
)
def test_without_a_dump_the_operators_own_lines_are_read(logged, action, exit_code):
    found = verdict(error(UNDUMPED), f"{from_base(PERMANENT)}\n{logged}".strip())
    assert (found.action, found.exit_code) == (action, exit_code)


@pytest.mark.parametrize(
    "message",
    [
        UNDUMPED,
        f"{UNDUMPED}\nremote_pod: None",
        "Pod Launching failed: Pod returned a failure: failed",
        "Kubernetes job 'job-invalid-schema' is failed with error 'BackoffLimitExceeded'",
        "Job failed with error: BackoffLimitExceeded",
    ],
)
def test_a_wrapper_that_says_nothing_leaves_it_to_the_output(message):
    actions = [verdict(error(message), from_base(output)).action for output in ("", TRANSIENT, PERMANENT)]
    assert actions == [LEFT, RETRY, FAIL]


def test_a_job_past_its_deadline_is_left_to_the_task():
    late = error("Kubernetes job 'load' is failed with error 'DeadlineExceeded'")
    assert verdict(late, from_base(PERMANENT)).action == LEFT


@settings(max_examples=150)
@given(
    st.sampled_from([(EVICTED, RETRY, 137), (UNDECIDED["killed"], LEFT, 137), (pod_with(ended(1)), FAIL, 1)]),
    st.sampled_from(list(WORDINGS)),
    NAMES,
    TEXTS,
)
def test_nothing_that_a_user_wrote_in_a_pod_changes_its_verdict(known, wording, name, text):
    pod, action, exit_code = deepcopy(known)
    pod.metadata.name = pod.metadata.uid = pod.spec.node_name = pod.spec.containers[0].image = name
    pod.metadata.labels = pod.metadata.annotations = {"reason": text, text: name, "status": text}
    pod.spec.containers[0].env[0].value, pod.spec.containers[0].command = text, [name, text * 9]
    found = verdict_of(live(error(WORDINGS[wording](pod)), from_base(PERMANENT)))
    assert (found.action, found.exit_code) == (action, exit_code)


@given(
    NAMES, st.sampled_from([(NO_SUCH_IMAGE, FAIL), (f"{PULLING}: unexpected status: 403 Forbidden", LEFT)])
)
def test_an_images_name_does_not_change_a_pulls_verdict(name, known):
    said, action = known
    assert verdict_of(live(unpulled(said.replace(IMAGE, f"{name}:{name}")))).action == action


@settings(max_examples=150)
@given(st.sampled_from(list(WORDINGS)), st.data())
def test_a_dump_that_is_cut_never_fails_the_task(wording, data):
    message = WORDINGS[wording](pod_with(ended(127)))
    start = message.index("api_version") + len("api_version'")
    ends = st.integers(start, len(message) - 1) | st.integers(len(message) - 2500, len(message) - 1)
    end = data.draw(ends | st.just(message.rindex("status")))
    assert verdict_of(live(error(message[:end]), from_base(PERMANENT))).action == LEFT


def test_a_cut_dump_may_still_be_retried():
    assert verdict(error(TODAYS(EVICTED)[:4000]), from_base(TRANSIENT)).action == RETRY


@pytest.mark.parametrize(("pod", "action"), [(EVICTED, RETRY), (pod_with(ended(1)), LEFT)])
def test_the_status_is_found_in_a_dump_too_long_to_keep(worded, pod, action):
    pod = deepcopy(pod)
    pod.spec.containers[0].env[0].value = "x" * 200_000
    assert verdict_of(live(error(worded(pod)), from_base(PERMANENT))).action == action


def test_a_model_is_shown_the_evidence_and_no_dump(worded):
    pod = deepcopy(EVICTED)
    pod.spec.containers[0].env[0].value = SECRET
    prompt = prompt_for(error(worded(pod)))
    assert "exit code 137" in prompt
    assert "low on resource" in prompt
    assert "api_version" not in prompt
    assert SECRET not in prompt + verdict(error(worded(pod))).reason


def test_a_redacted_dump_is_still_read(worded):
    seen = []
    redactor()(TaskFailure.of(error(worded(pod_with(ended(1))))), lambda shown: seen.append(shown) or Nothing)
    (hidden,) = seen
    assert "dummy-password" not in hidden.message
    assert verdict_of(replace(hidden, output=from_base(PERMANENT))).action == FAIL
