"""A task's tries on a timeline, with no sleeping."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import repeat
from math import inf
from typing import Any, Literal

from .._airflow import OwnDelays
from .._failure import ending_without_policy
from .._redaction import redact_line
from .._runtime import decide_and_save
from .._stand_ins import START, TaskState, task_context
from .._stores import MemoryStore
from .._support import Duration, duration, html_table, number
from .._task_failure import TaskFailure
from ..combinators import Cause, Decision, Liftable, Trace, verdict
from ._run import AnyFailure, as_failure, as_layer, run

_MOST_RESCHEDULES = 10_000
_CRASHES = (Cause.CRASHED, Cause.CALL_FAILED)


@dataclass(frozen=True)
class Try:
    number: int
    start: timedelta  # since the first try began
    action: Literal["success", "skip", "retry", "reschedule", "fail", "default"]  # or the task's own settings
    delay: timedelta | None = None  # None on the last try
    failure: TaskFailure | None = None
    trace: Trace | None = None


@dataclass(frozen=True)
class Timeline:
    tries: tuple[Try, ...]

    @property
    def succeeded(self) -> bool:
        return self.tries[-1].action == "success"

    @property
    def delays(self) -> list[timedelta]:
        return [one.delay for one in self.tries if one.delay is not None]

    def __str__(self) -> str:
        lines = (f"try {n} at {at}: {error}{error and ' -> '}{then}" for n, at, error, then in self._rows())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return html_table(("Try", "Starts at", "Error", "Then"), self._rows())

    def _rows(self) -> Iterator[tuple[str, str, str, str]]:
        for one in self.tries:
            error = one.failure and redact_line(f"{one.failure.exception_type}: {one.failure.message}", 60)
            has_crashed = one.trace and any(step._cause in _CRASHES for step in one.trace._walk())
            then = _what_follows(one) + (" (a rung crashed)" if has_crashed else "")
            yield str(one.number), _whole(one.start), error or "", then


def simulate(
    policy: Liftable,
    failures: AnyFailure | Iterable[AnyFailure | None],
    retries: int = 3,
    *,
    retry_delay: Duration = 300,
    retry_exponential_backoff: float = 0,
    max_retry_delay: Duration | None = None,
    context: Mapping[str, Any] | None = None,
) -> Timeline:
    """Play a task that meets `failures` in turn, and succeeds at a None or when they run out.

    A single failure happens on every try. The keywords are the task's own settings, as in Airflow, and
    `context` adds to its context.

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
    if not isinstance(failures, AnyFailure | Iterable):
        wanted = "an exception instance, its text or a TaskFailure, or a list of them"
        raise TypeError(f"failures must be {wanted}")
    coming = repeat(failures) if isinstance(failures, AnyFailure) else iter(failures)
    own = OwnDelays(base.total_seconds(), factor, cap.total_seconds() if cap else inf)
    tries: list[Try] = []
    now = timedelta(0)
    store, state = MemoryStore(lambda: now.total_seconds()), TaskState()
    n, rescheduled = 1, list[timedelta]()  # when each rescheduled run of this try began
    while True:
        if (error := next(coming, None)) is None:
            return Timeline((*tries, Try(n, now, "success")))
        first_ended = START + rescheduled[0] if rescheduled else None
        own_context = {
            **task_context(n, retries, start=START + now, first_ended=first_ended, **settings),
            "task_state_store": state,
            **(context or {}),
        }
        own_context["task_reschedule_count"] = len(rescheduled)
        facts: dict[str, Any] = {"try_number": n, "max_tries": retries, "max_retry_delay": cap}
        failure = replace(as_failure(error), **facts, failed_at=START + now, context=own_context)
        if ending := ending_without_policy(failure):
            return Timeline((*tries, Try(n, now, ending, None, failure)))
        outcome = run(layer, failure, store, decide=decide_and_save)
        end = now + timedelta(seconds=round(outcome.record.hung_for, 1))
        decision = _within_bounds(outcome.trace._applied(), rescheduled, end)
        is_free = verdict(decision) == "reschedule"
        delay = decision.delay if decision else None
        if delay is None:
            delay = base if is_free else timedelta(seconds=own.least(n))
        last = not is_free and (n > retries or verdict(decision) == "fail")
        tries.append(Try(n, now, verdict(decision), None if last else delay, outcome.failure, outcome.trace))
        if last:
            return Timeline(tuple(tries))
        n, rescheduled, now = (n, [*rescheduled, now], end + delay) if is_free else (n + 1, [], end + delay)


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


def _what_follows(one: Try) -> str:
    if one.delay is not None:
        whose = ", the task's own delay" if one.action == "default" else ""
        return f"{'reschedule' if one.action == 'reschedule' else 'retry'} in {_whole(one.delay)}{whose}"
    return "fail, with no retries left" if one.action in ("retry", "default") else one.action


def _whole(span: timedelta) -> str:
    return str(timedelta(seconds=round(span.total_seconds())))
