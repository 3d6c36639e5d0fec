"""A time as a person types one."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}
_AMOUNT = rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})(?![a-z]) ?"
_CLOCKS = [clock + zone for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f") for zone in ("", "%z", " %z")]
_DATES = ["%Y-%m-%d", *(f"%Y-%m-%d{gap}{clock}" for gap in "T " for clock in _CLOCKS)]


def typed_time(text: str, now: datetime) -> datetime | None:
    """In UTC, unless it names a zone. None if it is no time, or none that a calendar has."""
    text = re.sub(r"(?i) ?UTC$", "", text.strip())
    with suppress(OverflowError):
        found = _ago(text, now) or _parsed(text, _DATES) or _last_on_the_clock(text, now)
        return found and found.astimezone(UTC)
    return None


def _ago(text: str, now: datetime) -> datetime | None:
    """`1M` is refused, as it could mean a month."""
    text = text.lower().removesuffix(" ago") if not re.search(r"M(?![a-zA-Z])", text) else ""
    if not re.fullmatch(f"(?:{_AMOUNT})+", text):
        return None
    return now - timedelta(seconds=sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_AMOUNT, text)))


def _last_on_the_clock(text: str, now: datetime) -> datetime | None:
    if (clock := _parsed(text, _CLOCKS)) is None:
        return None
    today = datetime.combine(now.astimezone(clock.tzinfo), clock.timetz())
    return today if today <= now else today - timedelta(days=1)


def _parsed(text: str, formats: list[str]) -> datetime | None:
    for form in formats:
        with suppress(ValueError):
            found = datetime.strptime(text, form)
            return found.replace(tzinfo=found.tzinfo or UTC)
    return None
