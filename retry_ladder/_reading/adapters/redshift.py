"""A statement sent through Redshift's Data API."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import said, without_cause
from .dumps import read_dump

_AFTER_CONTEXT = ", error message: "  # deferred, the operator prints its whole context first


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    is_deferred = message.startswith("context: {") and _AFTER_CONTEXT in message
    if is_deferred:
        message = message.partition(_AFTER_CONTEXT)[2]
    elif not message.startswith("Statement "):
        return None
    ending = re.match(r"Statement \S+ terminated with status (\w+)\.?(?: Response details: )?", message)
    if ending is None:
        return (
            FailedJob(_parsed=(said(message, r"^\S+ failed$"),), _summary="The statement failed.")
            if is_deferred
            else None
        )
    summary = f"The statement ended as {ending[1]}."
    error = read_dump(message[ending.end() :]).text("Error")
    return (
        FailedJob(error=error, _summary=summary)
        if ending[1] == "FAILED" and error
        else without_cause(summary)
    )
