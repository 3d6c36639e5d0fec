"""BatchOperator, whose message holds all that DescribeJobs said, and BatchSensor."""

import re

from ..parsed_error import ParsedError
from .aws_stops import exit_code_of, fate_of_task
from .containers import Fate, cut_short, undecided
from .dumps import Dump, read_dump
from .job import Job, Raised

_OPERATOR = "BatchOperator"
_DEFERRED = "Error while running job: "


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith("AWS Batch job (") and (lead := re.match(r"[^)]{1,200}\) ", message)):
        return _described(message[lead.end() :])
    if message.startswith(_DEFERRED):
        return _deferred(message.removeprefix(_DEFERRED))
    return Job() if message.startswith("Batch sensor failed. AWS Batch job status: ") else None


def _described(said: str) -> Job:
    if said.startswith("failed: "):
        return _failed(read_dump(said.removeprefix("failed: ")))
    if said.startswith("description error: exceeded status_retries"):
        fate: Fate = (ParsedError("AWS Batch throttled each request for status", "rate_limit"),)
    else:  # it may well be running still
        fate = undecided("The job's end was not seen")
    return Job(fate, summary=f"AWS Batch job {said.partition(':')[0]}", operator=_OPERATOR)


def _failed(job: Dump) -> Job:
    last = next(reversed(job.each("attempts")), Dump())
    tasks = job.each("ecsProperties.taskProperties")
    containers = [
        job.at("container"),
        last.at("container"),
        *job.each("eksProperties.podProperties.containers"),
        *(one for task in tasks for one in task.each("containers")),
    ]
    reason, code = job.text("statusReason") or last.text("statusReason"), exit_code_of(containers)
    fate = fate_of_task(reason, containers)
    summary = f"The AWS Batch job failed{f', with exit code {code}' * (code is not None)}."
    found = Job(fate, exit_code=code, summary=summary, operator=_OPERATOR)
    return found if job.is_whole else cut_short(found)


def _deferred(event: str) -> Job | None:
    """The trigger passes on no reason, so only the job's log can show one."""
    if re.fullmatch(r"\S+ is in FAILED state", event):
        return Job(operator=_OPERATOR)
    said = read_dump(event).text("message")
    if not said.startswith("Failure while running batch job"):
        return None
    refused = re.search(r"An error occurred \(\w+\).*", said.rpartition("\n")[2])
    return Job((ParsedError(refused[0]),) if refused else (), operator=_OPERATOR)
