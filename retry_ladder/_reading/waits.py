"""How long a server asked its client to wait."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice

from .._support import lookup
from .libraries import HEADER_ATTRIBUTES, MILLISECOND_HEADERS, WAIT_HEADERS

_LONGEST = timedelta(days=365).total_seconds()
_MOST_HEADERS = 200
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_YEAR_2001 = 1e9  # a reset above this is a moment, and below it a duration

_MENTION = re.compile("retry|try again|rate-?limit")
_UNIT = "ms|millis(?:econd)?s?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?"
_AMOUNT = rf"([0-9]+(?:\.[0-9]+)?) ?({_UNIT})(?![a-z])"
_DURATION = rf"(?:(?: |, | and )?{_AMOUNT}){{1,3}}"
_PRINTED_HEADER = (
    rf"""\b({WAIT_HEADERS})['"]?[:=,] ?['"]?"""
    rf"(\w{{3}}, [\w :]{{20}} gmt|{_DURATION}|\d[\w.:+-]{{0,40}})"
)
_IN_WORDS = rf"""(?:(?<!will )\b(?:retry|try again) (?:in|after)|retrydelay['"]?:) ['"]?({_DURATION})"""


def requested_wait(exception: object, text: str, status: int | None, now: datetime) -> timedelta | None:
    lowered = text.lower()
    printed = lowered if _MENTION.search(lowered) else ""
    headers = {found[1]: found[2] for found in re.finditer(_PRINTED_HEADER, printed)} if printed else {}
    headers |= live_headers(exception)
    if isinstance(held := lookup(exception, "retry_after"), int | float):
        headers.setdefault("retry-after", str(held))
    if not (headers or printed):
        return None
    wait = next((wait for wait in _waits(headers, printed, status, now) if wait is not None), None)
    return None if wait is None else timedelta(seconds=min(max(wait, 0), _LONGEST))


def live_headers(exception: object) -> dict[str, str]:
    """In lower case."""
    found: dict[str, str] = {}
    for path in HEADER_ATTRIBUTES:
        if (headers := lookup(exception, path)) is not None:
            with suppress(Exception):  # not a mapping of headers
                pairs = islice(headers.items(), _MOST_HEADERS)
                found |= {_plain(name): _plain(value) for name, value in pairs}
    return found


def _plain(value: object) -> str:
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip().lower()


def _waits(headers: dict[str, str], text: str, status: int | None, now: datetime) -> Iterator[float | None]:
    for name in MILLISECOND_HEADERS:
        yield _duration(headers.get(name, "") + "ms")
    yield _seconds(headers.get("retry-after", ""), now)
    yield _until_reset(headers, status, now)
    yield from (_duration(found[1]) for found in re.finditer(_IN_WORDS, text))


def _until_reset(headers: dict[str, str], status: int | None, now: datetime) -> float | None:
    """Servers send these headers with every answer, so they count only when a limit was the trouble."""
    resets = {
        name: max(wait, 1)  # the two clocks may differ
        for name, value in headers.items()
        if re.search("rate-?limit.*-reset", name) and (wait := _reset(value, now)) is not None
    }
    spent = [wait for name, wait in resets.items() if headers.get(name.replace("reset", "remaining")) == "0"]
    if spent and status in (403, 429):
        return max(spent)
    if status != 429:
        return None
    # A limit on tokens is met with some remaining, so wait out those by the minute, but not those by the day.
    return max((wait for wait in resets.values() if wait <= 60), default=min(resets.values(), default=None))


def _reset(value: str, now: datetime) -> float | None:
    seconds = _seconds(value, now)
    if seconds is None or seconds < _YEAR_2001:
        return seconds
    return (seconds / 1000 if seconds > _YEAR_2001 * 1000 else seconds) - now.timestamp()


def _seconds(value: str, now: datetime) -> float | None:
    """From a number of seconds, a duration such as 6m0s, an HTTP date or an ISO one."""
    value = value.rstrip(".")
    if not value:
        return None
    if (duration := _duration(value + "s" if value[-1].isdigit() else value)) is not None:
        return duration
    from email.utils import parsedate_to_datetime  # slow to import, and seldom needed

    try:
        date = datetime.fromisoformat(value.upper()) if value[0].isdigit() else parsedate_to_datetime(value)
        return (date.replace(tzinfo=date.tzinfo or UTC) - now).total_seconds()
    except (ValueError, OverflowError):
        return None


def _duration(value: str) -> float | None:
    if not (value[:1].isdigit() and re.fullmatch(_DURATION, value)):
        return None
    amounts = re.findall(_AMOUNT, value)
    return sum(float(n) * _UNITS["ms" if unit.startswith(("ms", "mil")) else unit[0]] for n, unit in amounts)
