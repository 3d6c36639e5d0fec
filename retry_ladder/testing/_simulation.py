"""A task's tries on a timeline, with no sleeping."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import repeat
from math import ceil
from typing import Any, Literal

from .._stand_ins import START, MemoryStore, TaskState, task_context
from ..combinators import TaskFailure, Trace
from ..combinators._arguments import Duration, duration, number
from ..combinators._decision import verdict
from ..combinators._layer import Liftable
from ..combinators._sharing.shared import outcomes
from ..combinators._text import clip, tidy
from ..combinators._tree import html_table
from ._run import AnyFailure, as_failure, as_layer, run

_AIRFLOWS_LONGEST = timedelta(hours=24)  # the default of [core] max_task_retry_delay
_NEVER_ASKED: dict[str, Literal["fail", "skip"]] = {
    "AirflowFailException": "fail",
    "AirflowSensorTimeout": "fail",
    "AirflowSkipException": "skip",
}


@dataclass(frozen=True)
class Try:
    number: int
    start: timedelta  # since the first try began
    action: Literal["success", "skip", "retry", "fail", "default"]  # "default": the task's own settings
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
        return "\n".join(
            f"try {n} at {start}: {error}{error and ' -> '}{then}" for n, start, error, then in self._rows()
        )

    def _repr_html_(self) -> str:
        return html_table(("Try", "Starts at", "Error", "Then"), self._rows())

    def _rows(self) -> Iterator[tuple[str, str, str, str]]:
        for one in self.tries:
            error = one.failure and clip(tidy(f"{one.failure.exception_type}: {one.failure.message}"), 60)
            if one.delay is not None:
                then = f"retry in {_whole(one.delay)}" + (
                    ", the task's own delay" if one.action == "default" else ""
                )
            else:
                then = (
                    one.action if one.action in ("success", "skip", "fail") else "fail, with no retries left"
                )
            then += " (a rung crashed)" if one.trace and "crashed" in outcomes(one.trace) else ""
            yield str(one.number), _whole(one.start), error or "", then


def simulate(
    policy: Liftable,
    failures: AnyFailure | Iterable[AnyFailure | None],
    retries: int = 3,
    *,
    retry_delay: Duration = 300,
    retry_exponential_backoff: float = 0,
    max_retry_delay: Duration | None = None,
) -> Timeline:
    """Play a task that meets `failures` in turn, and succeeds at a None or when they run out.

    A single failure happens on every try. The keywords are the task's own settings, as in Airflow.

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
    factor = (
        2
        if retry_exponential_backoff is True
        else number(retry_exponential_backoff or 0, "retry_exponential_backoff", 0)
    )
    settings: dict[str, Any] = {
        "retry_delay": base,
        "max_retry_delay": cap,
        "retry_exponential_backoff": factor,
    }
    if not isinstance(failures, AnyFailure | Iterable):
        raise TypeError(
            "failures must be an exception instance, its text or a TaskFailure, or a list of them"
        )
    coming = repeat(failures) if isinstance(failures, AnyFailure) else iter(failures)
    tries: list[Try] = []
    now = timedelta(0)
    store, state = MemoryStore(lambda: now.total_seconds()), TaskState()
    for n in range(1, retries + 2):
        if (error := next(coming, None)) is None:
            return Timeline((*tries, Try(n, now, "success")))
        context = {**task_context(n, retries, **settings), "task_state_store": state}
        failure = replace(
            as_failure(error),
            try_number=n,
            max_tries=retries,
            failed_at=START + now,
            max_retry_delay=cap,
            context=context,
        )
        if ending := _NEVER_ASKED.get(failure.exception_type):
            return Timeline((*tries, Try(n, now, ending, None, failure)))
        outcome = run(layer, failure, store)
        decision = outcome.decision
        last = n > retries or (decision is not None and not decision.should_retry)
        delay = (
            _tasks_own(base, factor, cap, n) if decision is None or decision.delay is None else decision.delay
        )
        action = verdict(decision)
        tries.append(Try(n, now, action, None if last else delay, outcome.failure, outcome.trace))
        if last:
            break
        now += timedelta(seconds=round(outcome.record.hung_for, 1)) + delay
    return Timeline(tuple(tries))


def _tasks_own(base: timedelta, factor: float, cap: timedelta | None, try_number: int) -> timedelta:
    """With exponential backoff, the least that Airflow waits: it adds up to as much again, by a hash."""
    if factor in (0, 1):
        return base
    grown = base.total_seconds() * min(factor ** min(try_number - 1, 100), 1e12)
    return timedelta(
        seconds=min(max(ceil(grown), 1), min(cap or _AIRFLOWS_LONGEST, _AIRFLOWS_LONGEST).total_seconds())
    )


def _whole(span: timedelta) -> str:
    return str(timedelta(seconds=round(span.total_seconds())))
