"""HttpHook and the many hooks built on it, and HttpOperator when it defers or checks a response."""

import re
from functools import partial

from ..._failure import Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError
from ..reported import without_cause

_DEFERRED = "Unexpected error in the operation: "
_STATUS = r"([45]\d\d):(?!\d)"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message.removeprefix(_DEFERRED)
    is_deferred = raised.message.startswith(_DEFERRED.rstrip())
    if message == "Response check returned False.":
        return without_cause(message)
    if not (is_deferred or raised.exception_type in ("AirflowException", "HttpErrorException")):
        return None
    if not (answer := re.match(_STATUS, message)):
        return FailedJob(error=message) if is_deferred else None
    # The client's own error is behind this one, with the headers and the body. A log lacks the headers.
    status = int(answer[1])
    return FailedJob(
        _http_status=status, _behind="cause", _logged=partial(_answer, status, message[answer.end() :])
    )


def _answer(status: int, reason: str, output: str) -> tuple[ParsedError, ...]:
    _, found, body = output.rpartition(f"HTTP error: {reason}\n")
    is_telling = found and status < 500 and status != 404  # else the body is not about the request
    return (ParsedError(f"HTTP {status}: {reason.strip()}" + (f"\n{body}" if is_telling else "")),)
