"""A query in Athena. Deferred, it fails as a waiter does."""

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause
from ._aws import aws_said


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if not message.startswith(("Final state of Athena job is ", "Athena sensor failed")):
        return None
    ending, _, reason = message.partition(". Error: ")
    return (
        FailedJob(_parsed=(aws_said(reason),)) if "is FAILED" in ending and reason else without_cause(message)
    )
