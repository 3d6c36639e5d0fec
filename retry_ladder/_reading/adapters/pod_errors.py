"""What interrupts an operator that is waiting for a pod: the pod does not start, or is no longer there."""

import re
from functools import partial

from ..._redaction import excerpt
from ..parsed_error import ParsedError
from .containers import Fate, lost, not_started, undecided
from .job import Job, Raised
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
_TRACEBACK = "Traceback (most recent call last):"


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith(_TRACEBACK) and re.search(r"kubernetes.triggers.\w*pod\.py", message[:1000]):
        return _from_a_trigger(message)
    if message.startswith(("(400)", "(404)")):
        return _from_the_api(excerpt(message))
    if raised.name == "PodNotFoundException":
        return Job(lost("The pod is gone", message), behind="unrelated")
    if message.startswith(_UNSCHEDULED):
        return Job(logged=lambda output: lost(_UNSCHEDULED, last_event(output, _NO_NODE)))
    if message.startswith(_SLOW):
        return Job(logged=_why_slow)
    if message.startswith("Pod failed before containers started"):
        return Job(lost("The node turned the pod away", message))
    if message.startswith(("Image for ", "Pod docker image ")) and (lead := re.match(_UNPULLED, message)):
        return Job(logged=partial(unpulled, lead[1], message[lead.end() :]))
    if message.startswith("Pod ") and "reached the task's execution_timeout deadline" in message[:700]:
        return Job(undecided("The task ran past its execution_timeout"))
    if "Not possible to read xcom" in message[:100]:
        return Job(undecided("The XCom sidecar had stopped"))
    return None


def _from_a_trigger(traceback: str) -> Job | None:
    """The operator raises the whole text of the trigger's traceback."""
    raised = list(re.finditer(r"(?m)^(?:([\w.]{1,200})\.)?(\w{1,100}(?:Error|Exception))(?:: |$)", traceback))
    if not raised:
        return None
    module, name, text = raised[-1][1] or "", raised[-1][2], traceback[raised[-1].end() :].strip()
    known = None if text.startswith(_TRACEBACK) else unwrap(Raised(name, text))
    return known or Job((ParsedError(text, name=name, module=module),))


def _from_the_api(reply: str) -> Job | None:
    status = int(reply[1:4])
    if gone := re.search(_GONE, reply):
        fate = lost("The pod is gone", gone[0].replace("\\", ""))
    elif not (no_log := re.search(_NO_LOG, reply)):
        return None
    elif no_log[1] != "waiting to start":  # the kubelet has removed the container, as it does in an eviction
        fate = lost("The container is gone", no_log[0].replace("\\", ""))
    elif reply.startswith(": ContainerCreating", no_log.end()):
        fate = lost("The container had not started yet")
    else:
        fate = undecided("The container never started")
    return Job(fate, http_status=status)


def _why_slow(output: str) -> Fate:
    """Most are waiting for a node or for a large image, but the events may show worse."""
    if (event := last_event(output, "Failed to pull image|Successfully pulled")).startswith("Failed"):
        return not_started("The image cannot be pulled", event)
    if event := last_event(output, r'(?:Error|MountVolume.{0,400}): (?:secret|configmap) "\S+" not found'):
        return undecided("The container could not be made", event)
    return lost("The pod took too long to start", last_event(output, _NO_NODE))
