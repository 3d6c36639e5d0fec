"""A job in BigQuery, whose ID holds the names of its DAG and its task."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from .dumps import read_dump


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if not (lead := re.match(r"BigQuery job \S+ failed: ", message)):
        return None
    result = message[lead.end() :]
    error = read_dump(result)
    if reason := error.text("reason"):
        result = f"{error.text('message')}; reason: {reason}"
    return FailedJob(error=result)
