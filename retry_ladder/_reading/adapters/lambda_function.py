"""A Lambda function that raised, and a state machine that was watched by a sensor."""

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause
from ._aws import described
from .dumps import read_dump

_RAISED = "Lambda function execution resulted in error"
_STATE_MACHINE = "Step Function sensor failed."


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(f"('{_RAISED}', "):
        payload = read_dump(message.partition(", ")[2]).text("Payload")
        return _job(f"{_RAISED}.", payload)
    if message.startswith(_STATE_MACHINE):
        return _job(_STATE_MACHINE, message.partition("Output: ")[2])
    return None


def _job(summary: str, description: str) -> FailedJob:
    errors = described(description)
    return FailedJob(_parsed=errors, _summary=summary) if errors else without_cause(summary)
