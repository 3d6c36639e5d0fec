"""Whether it paid, in the words that the terminal and the page's first screen share."""

from datetime import datetime
from typing import Any, NamedTuple

from .._redaction import redact_line
from .effects import FIGURES
from .payoff import BASES
from .tables import Row, Section, counted, link_to, span, without_zero_columns

HEADER = ("Retries saved", "Task time saved", "Runs lost", "Waiting added")
_NO_ERROR = "No error in the log, as when a task is killed"
_ABOUT = {
    "live": ("Really", "the ladder was live"),
    "shadow": ("In shadow", "would have, spot checks too"),
    "replayed": ("Replayed", "would have, where no ladder ran"),
}
_IN_A_HEADER = {"live": "really", "shadow": "in shadow", "replayed": "replayed"}


class Figure(NamedTuple):
    text: str
    note: str = ""
    is_bad: bool = False


class Total(NamedTuple):
    basis: str
    title: str
    note: str
    figures: tuple[Figure, ...]  # as in HEADER


def extent(summary: dict[str, Any]) -> str:
    """The dates, and how much failed in them."""
    if not summary["failed_tries"]:
        return "No try failed, so there was nothing to save or to lose."
    tries = counted(summary["failed_tries"], "failed try", "failed tries")
    found = f"{tries} in {counted(summary['task_instances'], 'task instance')}"
    first, last = (summary["payoff"][name] for name in ("first_failure", "last_failure"))
    if first is None:
        return f"{found}, with no dates."
    start, end = map(datetime.fromisoformat, (first, last))
    if start.date() == end.date():
        return f"{start:%Y-%m-%d, %H:%M} to {end:%H:%M} UTC: {found}."
    return f"{start:%Y-%m-%d} to {end:%Y-%m-%d} (UTC): {found}."


def totals(summary: dict[str, Any]) -> list[Total]:
    """A policy that changed nothing is shown only beside one that did."""
    every, is_compared = summary["payoff"]["totals"], len(summary["policies"]) > 1
    bases = {total["basis"] for total in every if any(round(total[name]) for name in FIGURES)}
    return [_total(total, is_compared) for total in every if total["basis"] in bases]


def unchanged(summary: dict[str, Any]) -> str:
    """In place of the totals, when all are zero."""
    if not summary["failed_tries"] or totals(summary):
        return ""
    if any(total["basis"] == "live" for total in summary["payoff"]["totals"]):
        return "The ladder skipped no retry, lost no run and added no waiting."
    return "The ladder would have skipped no retry, lost no run and added no waiting."


def _total(total: dict[str, Any], is_compared: bool) -> Total:
    basis, retries = total["basis"], total["retries_saved"]
    title, note = _ABOUT[basis]
    about = "about " * (basis == "live")
    waiting = total["waiting_seconds_saved"]
    figures = (
        Figure(f"{retries:,}"),
        _task_time(total["task_seconds_saved"], retries, about),
        _runs_lost(total["runs_lost"], total["runs_maybe_lost"]),
        Figure(
            span(total["waiting_seconds_added"]), f"{about}{span(waiting)} of waiting saved" * (waiting >= 1)
        ),
    )
    return Total(basis, title, total["policy"] if is_compared and total["policy"] else note, figures)


def _task_time(seconds: float, retries: int, about: str) -> Figure:
    if retries and not seconds:
        return Figure("unknown", "the tries have no durations")
    text = "under 1 s" if 0 < seconds < 1 else about * bool(seconds) + span(seconds)
    return Figure(text, "an estimate, as they never ran" * bool(about and seconds))


def _runs_lost(surely: int, maybe: int) -> Figure:
    if not maybe:
        return Figure(f"{surely:,}", is_bad=surely > 0)
    return Figure(
        f"{surely:,} to {surely + maybe:,}", f"{maybe:,} passed once cleared, perhaps after a fix", True
    )


def causes(summary: dict[str, Any], most: int | None = None) -> Section:
    rows = [
        Row([cause["error"] or _NO_ERROR, *_counts(cause)], (link_to(cause),))
        for cause in _commonest_first(summary["payoff"]["causes"][:most])
    ]
    return without_zero_columns(Section("Top causes", ["Cause", *_COUNTED], rows))


def teams(summary: dict[str, Any], most: int | None = None) -> Section:
    """A DAG stands for its team where no owner is known."""
    named = [team for team in summary["payoff"]["teams"] if team["owner"] or team["dag_id"]]
    rows = [
        Row([team["owner"] or f"DAG {redact_line(team['dag_id'])}", *_counts(team)])
        for team in _commonest_first(named[:most])
    ]
    return without_zero_columns(Section("Top teams", ["Owner", *_COUNTED], rows))


_COUNTED = ["Tasks", "Ended failed", *(f"Retries saved {_IN_A_HEADER[basis]}" for basis in BASES)]


def _counts(group: dict[str, Any]) -> list[int]:
    return [group["tasks"], group["failed_tasks"], *(group["retries_saved"][basis] for basis in BASES)]


def _commonest_first(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(groups, key=lambda group: (-group["tasks"], -group["failed_tasks"]))
