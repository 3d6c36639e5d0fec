"""The HTTP status, requested wait and exit code that an error carries, in its attributes or its text."""

import re
from datetime import datetime
from http import HTTPStatus

from .._failure import Evidence
from .._redaction import excerpt
from .._support import attribute, lookup
from .libraries import PRINTED_EXIT_CODE, PRINTED_STATUS, PRINTED_STATUS_NAME, STATUS_ATTRIBUTES
from .waits import live_headers, requested_wait

_PHRASES = {status.value: status.phrase.lower() for status in HTTPStatus}
_ANY_STATUS = r"\b[45]\d\d\b|invalid status"
_STATUS_THEN_PHRASE = r"(?i)(?<![\w./-])([45]\d\d)[ :,(\])-]{1,3}(?=([a-z][a-z -]{0,40}))"


def printed_evidence(type_name: str, message: str, now: datetime, known_status: int | None) -> Evidence:
    text = f"{type_name}: {excerpt(message)}"
    status, code = _printed_status(text), re.search(PRINTED_EXIT_CODE, text)
    wait = requested_wait(None, text, known_status or status, now)
    return Evidence(status, wait, int(code[1] or f"-{code[2]}") if code else None)


def held_evidence(exception: BaseException, message: str, body: str, now: datetime) -> Evidence:
    status, wait = _held_status(exception), None
    if body or live_headers(exception) or lookup(exception, "retry_after") is not None:
        text = f"{type(exception).__name__}: {excerpt(message)}"  # a wait may be told in both, so all is read
        wait = requested_wait(exception, f"{text}\n{body}", status or _printed_status(text), now)
    codes = (attribute(exception, name, int) for name in ("returncode", "exit_code"))
    return Evidence(status, wait, next((code for code in codes if code is not None), None))


def _held_status(exception: BaseException) -> int | None:
    paths = [*["status_code"] * (not _is_airflows_constant(exception)), *STATUS_ATTRIBUTES]
    if "HTTP" in type(exception).__name__.upper():  # other libraries have codes of their own in this range
        paths.append("code")
    for code in (lookup(exception, path) for path in paths):
        if isinstance(code, int | str) and re.fullmatch(r"[45]\d\d", str(code)):
            return int(code)
    return None


def _printed_status(text: str) -> int | None:
    if not re.search(_ANY_STATUS, text):  # the patterns are slow to compile
        return None
    printed = [int(code) for form in PRINTED_STATUS for code in re.findall(form, text)]
    for digits, words in re.findall(_STATUS_THEN_PHRASE, text):
        code = int(digits)
        if words.lower().startswith(("client error", "server error", _PHRASES.get(code, "client error"))):
            printed.append(code)
    named = re.findall(PRINTED_STATUS_NAME, text)
    printed += (code for code, phrase in _PHRASES.items() if code >= 400 and phrase in map(str.lower, named))
    # Of several, as in a batch's summary, a retryable one matters most.
    return min(printed, key=lambda code: code not in (408, 425, 429) and code < 500, default=None)


def _is_airflows_constant(exception: object) -> bool:
    """Every AirflowException has a `status_code`, mostly 500. It is for Airflow's API, and says nothing."""
    owner = next((cls for cls in type(exception).__mro__ if "status_code" in vars(cls)), object)
    return owner.__module__.startswith("airflow.") and lookup(exception, "__dict__.status_code") is None
