"""HttpHook and the many hooks built on it, and HttpOperator when it defers or checks a response."""

import re
from functools import partial

from ..parsed_error import ParsedError
from ._remote import said, without_cause
from .job import Job, Raised

_DEFERRED = "Unexpected error in the operation: "
_STATUS = r"([45]\d\d):(?!\d)"


def unwrap(raised: Raised) -> Job | None:
    message = raised.message.removeprefix(_DEFERRED)
    is_deferred = raised.message.startswith(_DEFERRED.rstrip())
    if message == "Response check returned False.":
        return without_cause(message)
    if not (is_deferred or raised.name in ("AirflowException", "HttpErrorException")):
        return None
    if not (answer := re.match(_STATUS, message)):
        return Job((said(message),)) if is_deferred else None
    # The client's own error is behind this one, with the headers and the body. A log lacks the headers.
    status = int(answer[1])
    return Job(http_status=status, behind="cause", logged=partial(_answer, status, message[answer.end() :]))


def _answer(status: int, reason: str, output: str) -> tuple[ParsedError, ...]:
    _, found, body = output.rpartition(f"HTTP error: {reason}\n")
    is_telling = found and status < 500 and status != 404  # else the body is not about the request
    return (ParsedError(f"HTTP {status}: {reason.strip()}" + (f"\n{body}" if is_telling else "")),)
