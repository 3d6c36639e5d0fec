"""A query in Athena. Deferred, it fails as a waiter does."""

from ._aws import aws_said
from ._remote import without_cause
from .job import Job, Raised


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if not message.startswith(("Final state of Athena job is ", "Athena sensor failed")):
        return None
    ending, _, reason = message.partition(". Error: ")
    return Job((aws_said(reason),)) if "is FAILED" in ending and reason else without_cause(message)
