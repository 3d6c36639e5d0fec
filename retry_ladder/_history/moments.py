"""Times as logs and exports write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil.parser import parse  # type: ignore[import-untyped]

_EXCELS_DAY_0 = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_MONTH = re.compile(r"\D*(?P<first>\d\d?)(?P<separator>[/.-]) ?(?P<second>\d\d?)(?P=separator) ?\d")
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


def moment(text: object) -> datetime | None:
    """None for anything but ISO 8601. A time with no zone is taken as UTC."""
    try:
        found = datetime.fromisoformat(str(text).replace(", ", " ").removesuffix(" UTC"))
    except ValueError:
        return None
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """What the dates of one column show of their order, as 13/2/2026 does. None if nothing, or both."""
    dates = [date for cell in cells if (date := _DAY_AND_MONTH.match(cell))]
    orders = {part == "first" for date in dates for part in ("first", "second") if int(date[part]) > 12}
    return orders.pop() if len(orders) == 1 else None


def moment_in_cell(cell: str, day_first: bool | None) -> datetime:
    """Also as a spreadsheet writes one. Raises ValueError, which says what is wrong, and never guesses."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", cell):
        return _EXCELS_DAY_0 + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{10}(?:\.\d+|\d{3})?", cell):  # Unix seconds or milliseconds
        return datetime.fromtimestamp(float(cell) / (1000 if cell[10:].isdigit() else 1), UTC)
    if found := moment(cell):
        return found
    date = _DAY_AND_MONTH.match(cell)
    if date is None or date["separator"] == ".":  # those who write dots put the day first
        return _parsed(cell, day_first=bool(date))
    if day_first is None and _parsed(cell, day_first=True) != _parsed(cell, day_first=False):
        raise ValueError("whose day and month could be either way round")
    return _parsed(cell, bool(day_first))


def _parsed(cell: str, day_first: bool) -> datetime:
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", cell)  # dateutil would reverse that sign
    found: datetime
    try:
        # A part that is missing comes from the default, so two defaults show it.
        (found,) = {parse(text, default=day, dayfirst=day_first, tzinfos=_zone) for day in _DEFAULTS}
    except (ValueError, ArithmeticError):
        raise ValueError("which is no whole date, or names a zone with no offset") from None
    return found


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name and offset is None:
        raise ValueError(name)  # as CST, which is three zones
    return timezone(timedelta(seconds=offset or 0))
