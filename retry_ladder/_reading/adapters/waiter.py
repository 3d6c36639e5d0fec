"""AWS's waiters: botocore's own, the provider's around them, and its triggers' events."""

import re
from functools import partial

from ..._failure import Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError
from ..reported import without_cause
from ._aws import aws_said, described
from .dumps import read_dump

_WAITER = r"Waiter \w+ failed: "
_BATCHS = ("batch job", "is in FAILED state")
_OF_JOBS = (
    "Error in glue job: ",
    "Error: AWS Glue",
    "Error while running job: ",
    "Error while running steps: ",
    "Error creating jobFlow: ",
    "Error while waiting for operation on cluster to complete: ",
    "Trigger error: ",
)


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message == "Waiter error: max attempts reached":
        return without_cause(message)
    if not ("Waiter " in message or message.startswith(_OF_JOBS)):
        return None
    if event := re.match(r"([^\n{]{1,120}) (?=\{'\w+': )", message):
        if message.startswith("Error while running job: ") and any(words in message for words in _BATCHS):
            return None
        told = read_dump(message[event.end() :]).text("message")
        job = _of_trigger(told)
        if job or message.startswith(_OF_JOBS):
            return job or _of_other_event(event[1], told)
    if waited := re.match(rf"(?:([^\n]{{1,200}}?): )?{_WAITER}", message):
        return _of_waiter(waited[1], message[waited.end() :], raised._body)
    return _of_trigger(message)


def _of_waiter(lead: str | None, ending: str, response: str) -> FailedJob:
    summary = f"{lead or 'A waiter failed'}: {ending}"
    if "terminal failure state" not in ending:
        is_over = ending.startswith("Max attempts exceeded")
        return without_cause(summary) if is_over else FailedJob(error=ending, _behind="unrelated")
    logged = partial(_logged, lead, summary)
    return FailedJob(_parsed=described(response), _behind="unrelated", _logged=logged)


def _logged(lead: str | None, summary: str, output: str) -> tuple[ParsedError, ...]:
    """The provider logs the status under the words that it then raises, and a step's details after that."""
    _, found, rest = output.rpartition(f"{lead}: ")
    if not (lead and found):
        return without_cause(summary)._parsed
    line, _, below = rest.replace("\nEMR Steps failed: ", " - ").partition("\n")
    return _of_status(f"{line}\n{below}" if line.rstrip().endswith(":") else line)


def _of_trigger(message: str) -> FailedJob | None:
    told, _, ending = message.rpartition("\n")
    if not (waited := re.match(_WAITER, ending)):
        return None
    if "terminal failure state" not in ending:
        return FailedJob(error=ending[waited.end() :], _summary=ending)
    status = re.match(r"[^\n]{1,200}?: (?=[A-Z_]{4,}\b|[\[{])", told)
    return (
        FailedJob(_parsed=_of_status(told[status.end() :]), _summary=f"{status[0]}{ending}")
        if status
        else None
    )


def _of_other_event(lead: str, told: str) -> FailedJob:
    if refused := re.search(r"An error occurred \(.*", told):
        return FailedJob(error=refused[0])
    return without_cause(f"{lead} {told}" if told else lead.rstrip(":"))


def _of_status(status: str) -> tuple[ParsedError, ...]:
    """Its parts are joined by dashes: a state, then words or dumps."""
    words, *dumps = re.split(r"""(?:^| - )(?=\{['"}]|\[[{'\]])""", status)
    found = map(described, reversed(dumps[-5:]))
    return next(filter(None, found), (aws_said(re.sub(r"^[A-Z_]+(?: - |$)", "", words)),))
