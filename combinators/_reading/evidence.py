"""The HTTP status, requested wait and exit code that an error carries, in its attributes or its text."""

import re
from collections.abc import Iterator
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from .attributes import attribute, lookup
from .bounds import excerpt
from .recovery import body
from .waits import requested_wait

if TYPE_CHECKING:
    from .error import Error

_PHRASES = {status.value: status.phrase.lower() for status in HTTPStatus}
_ANY_STATUS = re.compile(r"\b[45]\d\d\b|invalid status")
_STATUS_THEN_PHRASE = r"(?i)(?<![\w./-])([45]\d\d)[ :,(\])-]{1,3}(?=([a-z][a-z -]{0,40}))"
_PRINTED_STATUS = (
    r"(?i)(?:\bHTTP(?: ?Error| status| code|/[\d.]{1,3})?|(?<!exit )\bstatus"
    r"""|(?:status|response)[ _]?code|http_status|['"]code(?=['"])|URL returned error)"""
    r"""['"]?[ :=]{1,3}['"(]?([45]\d\d)\b(?![.-]\d)""",
    r"\bError code: ([45]\d\d)(?= - |$)",  # OpenAI, Anthropic
    r"\(([45]\d\d)\)(?=\s+Reason: | when calling the )",  # Kubernetes, S3
    r"\btoo many ([45]\d\d) error responses",  # urllib3
    r"^AirflowException: ([45]\d\d):(?!\d)",  # HttpHook
    r"<Response \[([45]\d\d)",
    r"\b([45]\d\d), message=.{0,200}, url=",  # aiohttp
    r"\b([45]\d\d) status code\b",
    r"\b([45]\d\d) (?:GET|POST|PUT|PATCH|DELETE) http",  # Google
    r"\b(?:BadRequest|InvalidArgument|Unauthorized|Unauthenticated|Forbidden|PermissionDenied|NotFound"
    r"|TooManyRequests|ResourceExhausted|InternalServerError|BadGateway|ServiceUnavailable|GatewayTimeout"
    r"|DeadlineExceeded): ([45]\d\d) ",  # Google
)
_EXIT_CODE = re.compile(
    r"(?:exit (?:code|status)|exited with (?:code|status)|^SystemExit|container failed: .'StatusCode')"
    r"(?::| =)? (-?\d{1,10})\b|died with <Signals\.\w+: (\d+)",
    re.I,
)


def live_evidence(error: "Error") -> dict[str, Any]:
    assert error.exception is not None
    assert error._seen_at is not None
    held = vars(error)["_body"] if "_body" in vars(error) else body(error.exception)
    text = f"{error.message}\n{error._output}" if error._output else error.message
    return {**evidence(error.exception_type, text, error._seen_at, error.exception, held), "_body": held}


def evidence(
    type_name: str, message: str, now: datetime, exception: object = None, body: str = ""
) -> dict[str, Any]:
    text = f"{type_name}: {excerpt(message)}"
    status = next(_statuses(exception, text), None)
    return {
        "http_status": status,
        "retry_after": requested_wait(exception, f"{text}\n{body}", status, now),
        "exit_code": next(_exit_codes(exception, text), None),
    }


def _statuses(exception: object, text: str) -> Iterator[int]:
    paths = ["status", "http_status", "response.status_code", "response.status", "resp.status"]
    if not _is_airflows_constant(exception):
        paths.insert(0, "status_code")
    if "HTTP" in type(exception).__name__.upper():  # other libraries have codes of their own in this range
        paths.append("code")
    for code in (lookup(exception, path) for path in paths if exception is not None):
        if isinstance(code, int | str) and re.fullmatch(r"[45]\d\d", str(code)):
            yield int(code)
    if not _ANY_STATUS.search(text):
        return
    printed = [int(code) for form in _PRINTED_STATUS for code in re.findall(form, text)]
    for digits, words in re.findall(_STATUS_THEN_PHRASE, text):
        code = int(digits)
        if words.lower().startswith(("client error", "server error", _PHRASES.get(code, "client error"))):
            printed.append(code)
    named = re.findall(r"returned an invalid status '([\w ]+)'", text)  # Azure prints no number
    printed += (code for code, phrase in _PHRASES.items() if code >= 400 and phrase in map(str.lower, named))
    # Of several, as in a batch's summary, one that can pass by itself matters most.
    yield from sorted(printed, key=lambda code: code not in (408, 425, 429) and code < 500)


def _is_airflows_constant(exception: object) -> bool:
    """Every AirflowException has a `status_code`, mostly 500. It is for Airflow's API, and says nothing."""
    owner = next((cls for cls in type(exception).__mro__ if "status_code" in vars(cls)), object)
    return owner.__module__.startswith("airflow.") and lookup(exception, "__dict__.status_code") is None


def _exit_codes(exception: object, text: str) -> Iterator[int]:
    codes = (attribute(exception, name, int) for name in ("returncode", "exit_code"))
    yield from (code for code in codes if code is not None)
    yield from (int(found[1] or f"-{found[2]}") for found in _EXIT_CODE.finditer(text))
