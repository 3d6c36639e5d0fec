"""BatchOperator, whose message holds all that DescribeJobs said, and BatchSensor."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError
from .aws_stops import exit_code_of, verdict_of_task
from .containers import PlatformVerdict, cut_short, undecided
from .dumps import Dump, read_dump

_OPERATOR = "BatchOperator"
_DEFERRED = "Error while running job: "


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if lead := re.match(r"AWS Batch job \([^)]{1,200}\) ", message):
        return _described(message[lead.end() :])
    if message.startswith(_DEFERRED):
        return _deferred(message.removeprefix(_DEFERRED))
    return FailedJob() if message.startswith("Batch sensor failed. AWS Batch job status: ") else None


def _described(said: str) -> FailedJob:
    if said.startswith("failed: "):
        return _failed(read_dump(said.removeprefix("failed: ")))
    if said.startswith("description error: exceeded status_retries"):
        verdict: PlatformVerdict = (ParsedError("AWS Batch throttled each request for status", "rate_limit"),)
    else:  # it may well be running still
        verdict = undecided("The job's end was not seen")
    return FailedJob(_parsed=verdict, _summary=f"AWS Batch job {said.partition(':')[0]}", _operator=_OPERATOR)


def _failed(job: Dump) -> FailedJob:
    last = next(reversed(job.each("attempts")), Dump())
    tasks = job.each("ecsProperties.taskProperties")
    containers = [
        job.at("container"),
        last.at("container"),
        *job.each("eksProperties.podProperties.containers"),
        *(container for task in tasks for container in task.each("containers")),
    ]
    reason, code = job.text("statusReason") or last.text("statusReason"), exit_code_of(containers)
    verdict = verdict_of_task(reason, containers)
    summary = f"The AWS Batch job failed{f', with exit code {code}' * (code is not None)}."
    found = FailedJob(_parsed=verdict, exit_code=code, _summary=summary, _operator=_OPERATOR)
    return found if job.is_whole else cut_short(found)


def _deferred(event: str) -> FailedJob | None:
    """The trigger passes on no reason, so only the job's log can show one."""
    if re.fullmatch(r"\S+ is in FAILED state", event):
        return FailedJob(_operator=_OPERATOR)
    said = read_dump(event).text("message")
    if not said.startswith("Failure while running batch job"):
        return None
    refused = re.search(r"An error occurred \(\w+\).*", said.rpartition("\n")[2])
    return FailedJob(_parsed=(ParsedError(refused[0]),) if refused else (), _operator=_OPERATOR)
