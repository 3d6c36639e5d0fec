"""The HTTP status, Retry-After and exit code that an error carries, in its attributes or its text."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any

SEARCHED = 8192  # codes are printed near the start, and a message can be enormous
_LONGEST_WAIT = timedelta(days=365)

_PHRASES = {status.value: status.phrase.lower() for status in HTTPStatus}
_STATUS_THEN_PHRASE = re.compile(r"(?<![\w./-])([45]\d\d)[ :,-]{1,3}(?=([a-z][a-z -]{0,40}))", re.IGNORECASE)
_LABELLED_STATUS = re.compile(
    r"(?:\bHTTP(?: ?Error| status|/[\d.]{1,3})?|\bstatus[ _]code|(?-i:Error code))"
    r"[ :=]{1,3}([45]\d\d)\b(?![.-]\d)",
    re.IGNORECASE,
)
_RETRY_AFTER = re.compile(
    r"""Retry-After['"]?[:=] ?['"]?(\d+(?:\.\d+)?|\w{3}, [\w :]{20} GMT)""", re.IGNORECASE
)
_EXIT_CODE = re.compile(
    r"(?:exit (?:code|status)|exited with (?:code|status)|^SystemExit):? (-?\d{1,10})\b", re.I
)


def attribute(source: object, name: str, kind: type = object) -> Any:
    """An attribute if it is of that kind, else None. A property that raises counts as absent."""
    try:
        value = getattr(source, name, None)
    except Exception:
        return None
    return value if isinstance(value, kind) else None


def evidence(type_name: str, message: str, now: datetime, exception: object = None) -> dict[str, Any]:
    text = f"{type_name}: {message[:SEARCHED]}"
    carriers = (exception, attribute(exception, "response"))
    return {
        "http_status": next(_statuses(carriers, text), None),
        "retry_after": _wait(next(_retry_afters(carriers, text), ""), now),
        "exit_code": next(_exit_codes(exception, text), None),
    }


def _statuses(carriers: tuple[object, ...], text: str) -> Iterator[int]:
    codes = (attribute(carrier, name, int) for carrier in carriers for name in ("status_code", "status"))
    yield from (int(code) for code in codes if code is not None and 400 <= code <= 599)
    printed = [int(found[1]) for found in _LABELLED_STATUS.finditer(text)]
    for found in _STATUS_THEN_PHRASE.finditer(text):
        code = int(found[1])
        if found[2].lower().startswith(("client error", "server error", _PHRASES.get(code, "client error"))):
            printed.append(code)
    # Of several, as in a batch's summary, one that can pass by itself matters most.
    yield from sorted(printed, key=lambda code: code not in (408, 425, 429) and code < 500)


def _retry_afters(carriers: tuple[object, ...], text: str) -> Iterator[str]:
    for carrier in carriers:
        try:
            headers = attribute(carrier, "headers")
            values = [str(value) for name, value in headers.items() if name.lower() == "retry-after"]
        except Exception:  # no headers, or not a mapping of them
            continue
        yield from values
    yield from (found[1] for found in _RETRY_AFTER.finditer(text))


def _wait(value: str, now: datetime) -> timedelta | None:
    """Retry-After is seconds or an HTTP date."""
    if not value:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", value.strip(), re.ASCII):
        return timedelta(seconds=min(float(value), _LONGEST_WAIT.total_seconds()))
    from email.utils import parsedate_to_datetime  # slow to import, and seldom needed

    try:
        date = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return min(max(date.replace(tzinfo=date.tzinfo or UTC) - now, timedelta(0)), _LONGEST_WAIT)


def _exit_codes(exception: object, text: str) -> Iterator[int]:
    codes = (attribute(exception, name, int) for name in ("returncode", "exit_code"))
    yield from (code for code in codes if code is not None)
    yield from (int(found[1]) for found in _EXIT_CODE.finditer(text))
