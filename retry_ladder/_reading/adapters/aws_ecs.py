"""EcsRunTaskOperator, plain or deferrable."""

import re
from dataclasses import replace

from ..._failure import Error
from ..failed_job import FailedJob
from .aws_stops import exit_code_of, verdict_of_task
from .containers import PlatformVerdict, cut_short, lost, undecided
from .dumps import Dump, read_dump

_WITH_LOG = r"This task is not in success state - last \d+ logs from Cloudwatch:"
_WITH_DUMP = r"This task is (?:not in success state|still pending) (?=\{)"
_LOGGED = "ECS Task stopped, check status: "
_NO_ROOM = r"RESOURCE:|AGENT$|Capacity is unavailable|You.ve reached the limit on the number of"


def unwrap(raised: Error) -> FailedJob | None:
    job = _job(raised.exception_type, raised.message)
    return job and replace(job, _operator="EcsRunTaskOperator")


def _job(name: str, message: str) -> FailedJob | None:
    lead, _, said = message.partition(": ")
    if name in ("EcsOperatorError", "ECSOperatorError") or message.startswith("{'tasks': [], 'failures': [{"):
        return _refused(read_dump(message))
    if lead == "The task was stopped because the host instance terminated":
        return FailedJob(_parsed=lost("AWS stopped the task", said))
    if lead in ("The task failed to start due to", "This containers encounter an error during launching"):
        return FailedJob(_parsed=verdict_of_task(said, stop_code="TaskFailedToStart"))
    if not message.startswith("This task is "):
        return None
    if found := re.match(_WITH_LOG, message):
        return FailedJob(output=message[found.end() :], _logged=_logged)
    return _stopped(read_dump(message[found.end() :])) if (found := re.match(_WITH_DUMP, message)) else None


def _stopped(task: Dump) -> FailedJob:
    code = exit_code_of(task.each("containers"))
    summary = f"The ECS task failed{f', with exit code {code}' * (code is not None)}."
    job = FailedJob(_parsed=_verdict(task), exit_code=code, _summary=summary)
    return job if task.is_whole else cut_short(job)


def _logged(output: str) -> PlatformVerdict:
    """With CloudWatch's lines in the message, why the task stopped is only in the log."""
    _, found, response = f"\n{output}".rpartition(f"\n{_LOGGED}")
    return next(map(_verdict, read_dump(response).each("tasks")), ()) if found else ()


def _verdict(task: Dump) -> PlatformVerdict:
    return verdict_of_task(task.text("stoppedReason"), task.each("containers"), task.text("stopCode"))


def _refused(response: Dump) -> FailedJob | None:
    reasons = [failure.text("reason") for failure in response.each("failures")]
    if not reasons:
        return None
    short = next((reason for reason in reasons if re.match(_NO_ROOM, reason)), None)
    verdict = (
        lost("ECS has no room for the task", short) if short else undecided("ECS has no task", reasons[0])
    )
    return FailedJob(_parsed=verdict, _summary="ECS answered with a failure.")
