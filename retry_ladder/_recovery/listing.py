"""The tasks that are failed now, or are retrying, grouped by cause."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from .._history import Filter
from .causes import Cause, Trouble
from .deployment import Deployment
from .endings import LastFailure, last_failure
from .tasks import UNFINISHED, Dag, Task

# Shows progress. It is given the steps and their number.
Track: TypeAlias = Callable[[Iterable[Any], int | None], Iterable[Any]]

_READERS = 4
_SAME_TIME = timedelta(minutes=15)


class Case(NamedTuple):
    task: Task
    failure: LastFailure


class Outage(NamedTuple):
    cause: Cause
    cases: Sequence[Case]

    @property
    def failed(self) -> list[Case]:
        return [case for case in self.cases if case.task.state == "failed"]

    @property
    def retrying(self) -> list[Case]:
        return [case for case in self.cases if case.task.state in UNFINISHED]

    @property
    def trouble(self) -> Trouble:
        """The fullest account of it, as many an error names no host."""
        told = [case.failure.trouble for case in self.cases if case.failure.trouble.cause == self.cause]
        host = (self.cause.place or "").partition(":")[0]
        return next((trouble for trouble in told if host in trouble.error), told[0])

    @property
    def times(self) -> list[datetime]:
        return sorted(case.failure.failed_at for case in self.cases if case.failure.failed_at)


class Listing(NamedTuple):
    outages: Sequence[Outage]
    dags: Mapping[str, Dag]


def listed(airflow: Deployment, only: Filter, track: Track) -> Listing:
    cases = read(airflow, troubled(airflow, only), track)
    return Listing(grouped(cases), {name: airflow.dag(name) for name in {case.task.dag_id for case in cases}})


def troubled(airflow: Deployment, only: Filter) -> list[Task]:
    """The failed are asked for last, so that a task whose last try ends meanwhile is not missed."""
    since = only.since and only.since.isoformat()
    unfinished = airflow.tasks(only.dags, state=UNFINISHED, updated_at_gte=since)
    failed = airflow.tasks(only.dags, state="failed", end_date_gte=since)
    return list({task.address: task for task in (*unfinished, *failed)}.values())


def read(airflow: Deployment, tasks: Sequence[Task], track: Track) -> list[Case]:
    """Those that are failed, or have a failed try behind them."""
    tried = [task for task in tasks if task.state == "failed" or task.ended_tries]
    with ThreadPoolExecutor(_READERS) as pool:
        try:
            failures = list(track(pool.map(partial(last_failure, airflow), tried), len(tried)))
        finally:
            pool.shutdown(cancel_futures=True)
    cases = map(Case, tried, failures)
    return [case for case in cases if case.task.state == "failed" or case.failure.is_read]


def grouped(cases: Iterable[Case]) -> list[Outage]:
    """The largest first. An error that names no host joins the only outage of its kind at that time."""
    exact = _by_cause((case.failure.trouble.cause, case) for case in cases)
    spans: dict[str, dict[Cause, tuple[datetime, datetime]]] = {}
    for outage in exact:
        if outage.cause.place and (times := outage.times):
            span = times[0] - _SAME_TIME, times[-1] + _SAME_TIME
            spans.setdefault(outage.cause.kind, {})[outage.cause] = span

    def home(cause: Cause, at: datetime | None) -> Cause:
        named = {} if cause.place else spans.get(cause.kind, {})
        near = [other for other, (start, end) in named.items() if at and start <= at <= end]
        return near[0] if len(near) == 1 else cause

    joined = _by_cause(
        (home(cause, case.failure.failed_at), case) for cause, alike in exact for case in alike
    )
    return sorted(joined, key=lambda outage: (-len(outage.failed), -len(outage.retrying), outage.cause.id))


def _by_cause(pairs: Iterable[tuple[Cause, Case]]) -> list[Outage]:
    found: dict[Cause, list[Case]] = {}
    for cause, case in pairs:
        found.setdefault(cause, []).append(case)
    return [Outage(cause, sorted(cases, key=lambda case: case.task.name)) for cause, cases in found.items()]
