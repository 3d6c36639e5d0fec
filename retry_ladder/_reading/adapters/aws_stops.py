"""Why ECS stopped a task. AWS Batch runs its jobs as ECS tasks, and passes the same words on."""

import re
from collections.abc import Sequence

from .containers import PlatformVerdict, killed, lost, not_started, permanent, undecided
from .dumps import Dump

_LOST = (
    r"Host EC2 \(instance \S+\) (?:stopped|terminated)|Your Spot Task was interrupted|Spot ?Interruption"
    r"|TerminationNotice|ECS is performing maintenance|Container instance deregistration|InternalError"
    r"|CAPACITY:|Rate limit exceeded|Capacity is unavailable"
)
_NOT_STARTED = r"Cannot\w+Error|Resource\w+Error|\w+Timeout(?:Error)?\b|ContainerRuntimeError|Timeout waiting"


def exit_code_of(containers: Sequence[Dump]) -> int | None:
    """When one container ends the rest are stopped, so a signal's code is the least telling."""
    failed = [container for container in containers if container.number("exitCode")]
    ranked = sorted(
        failed,
        key=lambda container: (not _is_out_of_memory(container), container.number("exitCode") in (137, 143)),
    )
    return ranked[0].number("exitCode") if ranked else None


def verdict_of_task(reason: str, containers: Sequence[Dump] = (), stop_code: str = "") -> PlatformVerdict:
    if re.match(_LOST, reason) or re.match(_LOST, stop_code):
        return lost("AWS stopped the task", reason or stop_code)
    code = exit_code_of(containers)
    if any(map(_is_out_of_memory, containers)) or reason.startswith("OutOfMemory"):
        return killed(code, is_out_of_memory=True)
    reasons = (reason, *(container.text("reason") for container in containers))
    obstacle = next((said for said in reasons if re.match(_NOT_STARTED, said)), "")
    if obstacle or stop_code == "TaskFailedToStart":
        return not_started("The container could not start", obstacle or reason)
    if reason.startswith("MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT"):
        return permanent("No instance can run the job", reason)
    # Anything else is a time limit, a failed dependency or a person's own words on stopping it.
    has_exited = not reason or reason.startswith("Essential container in task exited")
    return killed(code) if has_exited else undecided("The task was stopped", reason)


def _is_out_of_memory(container: Dump) -> bool:
    return container.text("reason").startswith(("OutOfMemory", "OOMKilled"))
