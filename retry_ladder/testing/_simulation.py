"""A task's tries on a timeline, with no sleeping."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import repeat
from math import inf
from typing import Any, TypeAlias

from .._airflow import OwnDelays
from .._airflow.runs import this_run
from .._failure import ending_without_policy
from .._runtime import decide_and_save
from .._stand_ins import START, MemoryLedger, TaskState, task_context
from .._stores.store import MemoryStore
from .._support import Duration, duration, number
from ..combinators import Decision, Layer, Liftable, verdict
from ._run import AnyFailure, as_failure, as_layer, run
from ._timeline import Timeline, Try

_MOST_RESCHEDULES = 10_000
_STATES = {"success": "success", "skip": "skipped"}
_BETWEEN_RUNS = timedelta(days=1)

Failures: TypeAlias = AnyFailure | Iterable[AnyFailure | None]


def simulate(
    policy: Liftable,
    failures: Failures,
    retries: int = 3,
    *,
    retry_delay: Duration = 300,
    retry_exponential_backoff: float = 0,
    max_retry_delay: Duration | None = None,
    context: Mapping[str, Any] | None = None,
    earlier_runs: Iterable[Failures | None] = (),
) -> Timeline:
    """Play a task that meets `failures` in turn, and succeeds at a None or when they run out.

    A single failure happens on every try. The keywords are the task's own settings, as in Airflow, and
    `context` adds to its context. `earlier_runs` are played first, a day apart: each is given as `failures`
    is, and None is a success.

    >>> from retry_ladder import retry_on
    >>> print(simulate(retry_on(OSError, delay=10), [OSError("down"), KeyError("id")]))
    try 1 at 0:00:00: OSError: down -> retry in 0:00:10
    try 2 at 0:00:10: KeyError: 'id' -> retry in 0:05:00, the task's own delay
    try 3 at 0:05:10: success
    """
    if not isinstance(retries, int) or retries < 0:
        raise ValueError(f"retries must be a whole number, 0 or more, not {retries!r}")
    layer, base = as_layer(policy), duration(retry_delay, "retry_delay")
    cap = None if max_retry_delay is None else duration(max_retry_delay, "max_retry_delay")
    growth = 2 if retry_exponential_backoff is True else retry_exponential_backoff or 0
    factor = number(growth, "retry_exponential_backoff", 0)
    settings: dict[str, Any] = {
        "retry_delay": base,
        "max_retry_delay": cap,
        "retry_exponential_backoff": factor,
    }
    if isinstance(earlier_runs, AnyFailure) or not isinstance(earlier_runs, Iterable):
        raise TypeError("earlier_runs must be a list, with the failures of each run")
    own = OwnDelays(base.total_seconds(), factor, cap.total_seconds() if cap else inf, retries)
    task = _Task(layer, retries, own, settings, context or {}, MemoryLedger())
    runs = [*(() if earlier is None else earlier for earlier in earlier_runs), failures]
    start, played = START, list[Timeline]()
    for coming in map(_in_turn, runs):
        played.append(task.play(f"test_{len(played)}" if played else "test", start, coming))
        start += played[-1].tries[-1].start + _BETWEEN_RUNS
    return replace(played[-1], earlier=tuple(played[:-1]))


def _in_turn(failures: Failures) -> Iterator[AnyFailure | None]:
    if not isinstance(failures, AnyFailure | Iterable):
        wanted = "an exception instance, its text or a TaskFailure, or a list of them"
        raise TypeError(f"failures must be {wanted}")
    return repeat(failures) if isinstance(failures, AnyFailure) else iter(failures)


@dataclass(frozen=True)
class _Task:
    layer: Layer
    retries: int
    own: OwnDelays
    settings: Mapping[str, Any]
    context: Mapping[str, Any]
    ledger: MemoryLedger

    def play(self, run_id: str, start: datetime, coming: Iterator[AnyFailure | None]) -> Timeline:
        tries = tuple(self._tries(run_id, start, coming))
        self.ledger.set_state(run_id, _STATES.get(tries[-1].action, "failed"))
        return Timeline(tries)

    def _tries(self, run_id: str, start: datetime, coming: Iterator[AnyFailure | None]) -> Iterator[Try]:
        now, retries = timedelta(0), self.retries
        store, state = MemoryStore(lambda: now.total_seconds()), TaskState()
        n, rescheduled = 1, list[timedelta]()  # when each rescheduled run of this try began
        while (error := next(coming, None)) is not None:
            first_ended = start + rescheduled[0] if rescheduled else None
            times: dict[str, Any] = {"run_start": start, "start": start + now, "first_ended": first_ended}
            context = {
                **task_context(n, retries, run_id=run_id, **times, **self.settings),
                "task_state_store": state,
                **self.context,
                "task_reschedule_count": len(rescheduled),
            }
            facts: dict[str, Any] = {
                "max_tries": retries,
                "max_retry_delay": self.settings["max_retry_delay"],
            }
            failure = replace(
                as_failure(error), **facts, try_number=n, failed_at=start + now, context=context
            )
            if ending := ending_without_policy(failure):
                yield Try(n, now, ending, None, failure)
                return
            failure = failure._in_run(this_run(context, n, retries), self.ledger)
            outcome = run(self.layer, failure, store, decide=decide_and_save)
            end = now + timedelta(seconds=round(outcome.observed.hung_for, 1))
            decision = _within_bounds(outcome.trace._applied(), rescheduled, end)
            is_free = verdict(decision) == "reschedule"
            delay = decision.delay if decision else None
            if delay is None:
                delay = timedelta(seconds=self.own.base if is_free else self.own.least(n))
            is_last = not is_free and (n > retries or verdict(decision) == "fail")
            yield Try(n, now, verdict(decision), None if is_last else delay, outcome.failure, outcome.trace)
            if is_last:
                return
            n, rescheduled, now = (
                (n, [*rescheduled, now], end + delay) if is_free else (n + 1, [], end + delay)
            )
        yield Try(n, now, "success")


def _within_bounds(decision: Decision | None, earlier: list[timedelta], now: timedelta) -> Decision | None:
    """Past a reschedule's bound, Airflow applies the task's own settings."""
    if not (decision and decision._bounds and earlier):
        return decision
    if len(earlier) >= _MOST_RESCHEDULES:
        advice = "bound it more tightly"
        raise ValueError(f"one try was rescheduled {len(earlier):,} times; {advice}")
    count, timeout = decision._bounds
    is_spent = (count and len(earlier) >= count) or (timeout and now - earlier[0] >= timeout)
    return None if is_spent else decision
