"""A Lambda function that raised, and a state machine that was watched by a sensor."""

from ._aws import described
from ._remote import without_cause
from .dumps import read_dump
from .job import Job, Raised

_RAISED = "Lambda function execution resulted in error"
_STATE_MACHINE = "Step Function sensor failed."


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith(f"('{_RAISED}', "):
        payload = read_dump(message.partition(", ")[2]).text("Payload")
        return _job(f"{_RAISED}.", payload)
    if message.startswith(_STATE_MACHINE):
        return _job(_STATE_MACHINE, message.partition("Output: ")[2])
    return None


def _job(summary: str, description: str) -> Job:
    complaints = described(description)
    return Job(complaints, summary=summary) if complaints else without_cause(summary)
