"""What was saved and lost, added up in all and by week, cause and team."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, Self

from .._redaction import redact_line
from .effects import FIGURES, Effect, rounds_of
from .records import Instance, PastFailure, TaskHistory
from .root_cause import RootCause

BASES = ("live", "shadow", "replayed")
_COUNTS = ("tasks", "failed_tasks", "failed_tries")
_BY_BASIS = {(basis, name): f"{basis} {name}" for basis in BASES for name in ("retries_saved", "runs_lost")}
_MOST_LISTED = 20


class _Example(NamedTuple):
    cause: RootCause | None
    instance: Instance
    try_number: int
    link: str | None


class _Groups(NamedTuple):
    """Those that a failed try counts in."""

    week: date | None  # its Monday
    cause: object
    team: tuple[str | None, str | None]  # the owner, or else the DAG


def _counters() -> defaultdict[Any, Counter[str]]:
    return defaultdict(Counter)


@dataclass
class Payoff:
    """Live, shadow and replayed figures are of different tries. Only the first policy's are grouped."""

    totals: defaultdict[tuple[str, int], Counter[str]] = field(default_factory=_counters)
    weeks: defaultdict[date | None, Counter[str]] = field(default_factory=_counters)
    causes: defaultdict[object, Counter[str]] = field(default_factory=_counters)
    teams: defaultdict[tuple[str | None, str | None], Counter[str]] = field(default_factory=_counters)
    examples: dict[object, _Example] = field(default_factory=dict)
    span: tuple[datetime, ...] = ()  # the first failure and the last

    def add(
        self,
        history: TaskHistory,
        causes: Sequence[RootCause | None],
        real: Iterable[Effect],
        replayed: Sequence[Sequence[Effect]],
    ) -> None:
        times = [*map(_time_of, history.failures)]
        self._widen(filter(None, times))
        groups = [*map(_groups, [history.instance] * len(times), history.failures, causes, times)]
        for past, cause, group in zip(history.failures, causes, groups, strict=True):
            self.examples.setdefault(
                group.cause, _Example(cause, history.instance, past.try_number, past.link)
            )
            self._count([group], "failed_tries")
        self._count(groups, "tasks")
        endings = (some[-1] for some in rounds_of(history))
        self._count([groups[at] for at in endings if _ended_its_run(history.failures[at])], "failed_tasks")
        for policy, effects in enumerate([[*real, *replayed[0]], *replayed[1:]]):
            for basis, at, figures in (effect for effect in effects if effect.basis != "overlap"):
                self.totals[basis, policy].update(figures)
                for name, count in figures.items():
                    if count and policy == 0 and (basis, name) in _BY_BASIS:
                        self._count([groups[at]], _BY_BASIS[basis, name], count)

    def _count(self, groups: Sequence[_Groups], name: str, count: int = 1) -> None:
        """Once in each group, however many of these tries it has."""
        for counters, keys in zip(self._grouped(), zip(*groups, strict=True), strict=False):
            for key in dict.fromkeys(keys):
                counters[key][name] += count

    def _grouped(self) -> tuple[defaultdict[Any, Counter[str]], ...]:
        return self.weeks, self.causes, self.teams

    def _widen(self, times: Iterable[datetime]) -> None:
        if known := [*self.span, *times]:
            self.span = min(known), max(known)

    def absorb(self, other: Self) -> None:
        for ours, theirs in zip(
            (self.totals, *self._grouped()), (other.totals, *other._grouped()), strict=True
        ):
            for key, counts in theirs.items():
                ours[key].update(counts)
        for key, example in other.examples.items():
            self.examples.setdefault(key, example)
        self._widen(other.span)

    def summary(self, policies: Sequence[str]) -> dict[str, Any]:
        first, last = [moment.isoformat() for moment in self.span] or (None, None)
        in_order = sorted(self.totals.items(), key=lambda total: (BASES.index(total[0][0]), total[0][1]))
        return {
            "first_failure": first,
            "last_failure": last,
            "totals": [
                {"basis": basis, "policy": policies[policy] if basis == "replayed" else None}
                | {name: round(figures[name], 1) for name in FIGURES}
                for (basis, policy), figures in in_order
            ],
            "weeks": [
                {"week": week.isoformat(), **_figures(self.weeks[week])}
                for week in sorted(filter(None, self.weeks))
            ],
            "causes": [_named(self.examples[key]) | figures for key, figures in _top(self.causes)],
            "teams": [
                {"owner": owner, "dag_id": dag_id} | figures for (owner, dag_id), figures in _top(self.teams)
            ],
        }


def _time_of(past: PastFailure) -> datetime | None:
    moment = past.failed_at or next((attempt.end for attempt in past.tries[:1]), None)
    if (
        moment is None or not date.min.year < moment.year < date.max.year
    ):  # no zone may push it off the calendar
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def _groups(instance: Instance, past: PastFailure, cause: RootCause | None, time: datetime | None) -> _Groups:
    owner = _owner(str(past.facts.get("owner") or ""))
    team = (owner, None) if owner else (None, instance.dag_id)
    return _Groups(time and time.date() - timedelta(time.weekday()), cause and cause.key(instance), team)


@lru_cache
def _owner(name: str) -> str | None:
    """None for Airflow's default, and for one that is all masked, as an email address is."""
    shown = redact_line(name)
    return shown if shown != "airflow" and shown.strip("*, ") else None


def _ended_its_run(past: PastFailure) -> bool:
    """The last failure before a clear or the end, which may yet be waiting for its retry."""
    if not past.tries:
        return past.later_try_succeeded is False
    if later := past.tries[1:]:
        return later[0].follows_clear
    was_failed = past.logged is not None and past.logged.applied == "fail"
    return past.tries[0].is_last or was_failed or bool(past.failure and not past.is_shown_to_policies)


def _top(groups: Mapping[Any, Counter[str]]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Those that failed most tasks and the commonest, by turns, so that no outage is crowded out."""
    by_harm = sorted(groups, key=lambda key: (-groups[key]["failed_tasks"], -groups[key]["tasks"]))
    by_count = sorted(groups, key=lambda key: (-groups[key]["tasks"], -groups[key]["failed_tries"]))
    pairs = zip(by_harm[:_MOST_LISTED], by_count, strict=False)
    keys = list(dict.fromkeys(key for pair in pairs for key in pair))
    return ((key, _figures(groups[key])) for key in keys[:_MOST_LISTED])


def _figures(counts: Counter[str]) -> dict[str, Any]:
    return {name: counts[name] for name in _COUNTS} | {
        name: {basis: counts[_BY_BASIS[basis, name]] for basis in BASES}
        for name in ("retries_saved", "runs_lost")
    }


def _named(example: _Example) -> dict[str, Any]:
    error = example.cause.headline() if example.cause else None
    return {
        "error": error,
        **example.instance._asdict(),
        "try_number": example.try_number,
        "link": example.link,
    }
