"""The page's bars by week, as shares of the tallest."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil
from typing import Any, NamedTuple

from .payoff import BASES

_MOST_WEEKS, _MOST_LABELS = 52, 7


class Bar(NamedTuple):
    series: str  # "failed", or a basis
    tries: int
    bottom: float
    height: float


class Week(NamedTuple):
    monday: date
    is_labelled: bool
    failed: Bar
    saved: list[Bar]  # stacked
    runs_lost: int


def weeks_to_draw(weeks: Sequence[dict[str, Any]]) -> list[Week]:
    """The latest, with those between them in which nothing failed."""
    if not weeks:
        return []
    known = {date.fromisoformat(week["week"]): week for week in weeks}
    last = max(known)
    first = min(monday for monday in known if (last - monday).days < 7 * _MOST_WEEKS)
    mondays = [first + timedelta(days) for days in range(0, (last - first).days + 1, 7)]
    shown = [known[monday] for monday in mondays if monday in known]
    tallest = max(max(week["failed_tries"], sum(week["retries_saved"].values())) for week in shown)
    step = ceil(len(mondays) / _MOST_LABELS)
    return [_week(monday, at % step == 0, known.get(monday), tallest) for at, monday in enumerate(mondays)]


def _week(monday: date, is_labelled: bool, week: dict[str, Any] | None, tallest: int) -> Week:
    if week is None:
        return Week(monday, is_labelled, Bar("failed", 0, 0, 0), [], 0)
    counts = [week["retries_saved"][basis] for basis in BASES]
    saved = [
        Bar(basis, count, sum(counts[:at]) / tallest, count / tallest)
        for at, (basis, count) in enumerate(zip(BASES, counts, strict=True))
        if count
    ]
    failed = Bar("failed", week["failed_tries"], 0, week["failed_tries"] / tallest)
    return Week(monday, is_labelled, failed, saved, sum(week["runs_lost"].values()))
