"""A job in BigQuery, whose ID holds the names of its DAG and its task."""

import re

from ._remote import said
from .dumps import read_dump
from .job import Job, Raised


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if not (
        message.startswith("BigQuery job ") and (lead := re.match(r"BigQuery job \S+ failed: ", message))
    ):
        return None
    result = message[lead.end() :]
    error = read_dump(result)
    if reason := error.text("reason"):
        result = f"{error.text('message')}; reason: {reason}"
    return Job((said(result),))
