"""What interrupts an operator that is waiting for a pod: the pod does not start, or is no longer there."""

import re
from functools import partial

from ..._failure import Error
from ..._redaction import excerpt
from ..failed_job import FailedJob
from ..lines import Line
from ..tracebacks import HEADER, only_error
from .containers import PlatformVerdict, lost, not_started, undecided
from .pod_status import last_event, unpulled

_SLOW = (
    "Pod took too long to start",
    "Pod took longer than ",
    "Pod Launching failed: Pod took too long",
    "Pod did not leave 'Pending' phase",
)
_UNSCHEDULED = "Pod took too long to be scheduled"
_NO_NODE = r"\d+/\d+ nodes are available|no nodes available"
_UNPULLED = r"(?:Image for container '\S*'|Pod docker image) cannot be pulled, unable to start: (\w+)\s*"
_GONE = r'\b(?:pods|nodes) \\*"[^"\s]{1,300}" not found'
_NO_LOG = (
    r'container \\*"[^"\s]{1,300}" in pod \\*"[^"\s]{1,300}" is (terminated|not available|waiting to start)'
)


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(HEADER) and re.search(r"kubernetes.triggers.\w*pod\.py", message[:1000]):
        return _from_a_trigger(message)
    if message.startswith(("(400)", "(404)")):
        return _from_the_api(excerpt(message))
    if raised.exception_type == "PodNotFoundException":
        return FailedJob(_parsed=lost("The pod is gone", message), _behind="unrelated")
    if message.startswith(_UNSCHEDULED):
        return FailedJob(_logged=lambda output: lost(_UNSCHEDULED, last_event(output, _NO_NODE)))
    if message.startswith(_SLOW):
        return FailedJob(_logged=_why_slow)
    if message.startswith("Pod failed before containers started"):
        return FailedJob(_parsed=lost("The node turned the pod away", message))
    if lead := re.match(_UNPULLED, message):
        return FailedJob(_logged=partial(unpulled, lead[1], message[lead.end() :]))
    if message.startswith("Pod ") and "reached the task's execution_timeout deadline" in message[:700]:
        return FailedJob(_parsed=undecided("The task ran past its execution_timeout"))
    if "Not possible to read xcom" in message[:100]:
        return FailedJob(_parsed=undecided("The XCom sidecar had stopped"))
    return None


def _from_a_trigger(traceback: str) -> FailedJob | None:
    """The operator raises the whole text of the trigger's traceback."""
    last = only_error([Line(text) for text in traceback.splitlines()])
    if last.text.startswith(HEADER):  # it was cut before its exception
        return None
    known = unwrap(Error(exception_type=last.name, message=last.text))
    return known or FailedJob(_parsed=(last._replace(links=()),))


def _from_the_api(reply: str) -> FailedJob | None:
    status = int(reply[1:4])
    if gone := re.search(_GONE, reply):
        verdict = lost("The pod is gone", gone[0].replace("\\", ""))
    elif not (no_log := re.search(_NO_LOG, reply)):
        return None
    elif no_log[1] != "waiting to start":  # the kubelet has removed the container, as it does in an eviction
        verdict = lost("The container is gone", no_log[0].replace("\\", ""))
    elif reply.startswith(": ContainerCreating", no_log.end()):
        verdict = lost("The container had not started yet")
    else:
        verdict = undecided("The container never started")
    return FailedJob(_parsed=verdict, _http_status=status)


def _why_slow(output: str) -> PlatformVerdict:
    """Most are waiting for a node or for a large image, but the events may show worse."""
    if (event := last_event(output, "Failed to pull image|Successfully pulled")).startswith("Failed"):
        return not_started("The image cannot be pulled", event)
    if event := last_event(output, r'(?:Error|MountVolume.{0,400}): (?:secret|configmap) "\S+" not found'):
        return undecided("The container could not be made", event)
    return lost("The pod took too long to start", last_event(output, _NO_NODE))
