"""Whether a policy's delays would have used up a task's retries before its trouble had passed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from .._stand_ins import TaskState
from ..combinators import Layer, Trace, verdict
from .attempts import own_delays_in
from .clears import Habits
from .records import PastFailure, TaskHistory
from .replaying import Replayer

_MOST_UNUSED = 100  # retries that are played on, past those that the task needed
_MOST_GROWTH = 4  # from one of Airflow's exponential delays to the next, with its jitter
_SLACK = 0.1  # of the real waiting, which includes the scheduler's own


class Hurried(NamedTuple):
    """In seconds from the task's first failure."""

    last_try: float  # when the policy's last would have begun
    still_failing: float  # when the last try that really failed began
    recovered: float

    @property
    def is_lost(self) -> bool:
        return self.last_try < self.still_failing


def hurried(
    history: TaskHistory, traces: Sequence[Trace | None], habits: Habits, policy: Layer, replayer: Replayer
) -> Hurried | None:
    """None unless retries alone saved the task, and the policy's last try would have come before that."""
    if not (times := _times_until_recovery(history)):
        return None
    last = history.failures[-1]
    gaps = [_between(before[1], after[0]) for before, after in pairwise(times)]
    own = _own_delays(history.failures, gaps, habits)
    if (sooner := _sooner(traces, own)) <= _SLACK * sum(gaps) or _keeps_window(traces[-1]):
        return None
    unused = range(last.try_number + 1, last.facts.get("max_tries", 0) + 1)
    if len(unused) > _MOST_UNUSED:
        return None
    if unused:  # the same error is taken to come back
        again = [last._replace(try_number=number) for number in unused]
        more = list(_traces(history, again, policy, replace(replayer)))[len(traces) :]
        each = own[-1] + _between(*times[-2])
        sooner += _sooner(more, [own[-1]] * len(more)) - each * len(more)
    recovered = _between(times[0][1], times[-1][0])
    if sooner <= _SLACK * sum(gaps):
        return None
    return Hurried(max(recovered - sooner, 0), max(_between(times[0][1], times[-2][0]), 0), recovered)


def is_lost_to(history: TaskHistory, delays: Sequence[float | None], habits: Habits) -> bool:
    """To delays that were logged in shadow. With retries to spare, no log says what it would have chosen."""
    if not any(delay is not None for delay in delays) or not (times := _times_until_recovery(history)):
        return False
    last = history.failures[-1]
    gaps = [_between(before[1], after[0]) for before, after in pairwise(times)]
    own = _own_delays(history.failures, gaps, habits)
    sooner = sum(usual - delay for delay, usual in zip(delays, own, strict=True) if delay is not None)
    return last.facts.get("max_tries") == last.try_number and sooner > _between(times[-2][0], times[-1][0])


def _times_until_recovery(history: TaskHistory) -> list[tuple[datetime, datetime]]:
    """Each try's start and end, if they are all known and retries alone saved the task."""
    tries = history.failures[0].tries if history.failures else ()
    times = [(attempt.start, attempt.end) for attempt in tries if attempt.start and attempt.end]
    is_whole = len(times) == len(tries) == len(history.failures) + 1 and tries[-1].state == "success"
    return times if is_whole and not any(attempt.follows_clear for attempt in tries[1:]) else []


def _own_delays(failures: Sequence[PastFailure], gaps: Sequence[float], habits: Habits) -> list[float]:
    """The part of each gap that was the task's delay. The rest is the scheduler's, under any policy."""
    numbers = [past.try_number for past in failures]
    if delays := own_delays_in(failures[-1].facts):
        return [min(gap, delays.most(number)) for gap, number in zip(gaps, numbers, strict=True)]
    usual = [min(gap, habits.waits.get(number, gap)) for gap, number in zip(gaps, numbers, strict=True)]
    is_backoff = all(before < after <= _MOST_GROWTH * before for before, after in pairwise(usual))
    return usual if is_backoff else [min(usual)] * len(usual)


def _traces(
    history: TaskHistory, again: Sequence[PastFailure], policy: Layer, replayer: Replayer
) -> Iterator[Trace | None]:
    state, max_tries = TaskState(), again[-1].try_number
    for past in (*history.failures, *again):
        asked = past, history.instance, max_tries, state
        yield replayer.trace(policy, *asked, Counter()) if past.is_shown_to_policies else None


def _sooner(traces: Sequence[Trace | None], own: Sequence[float]) -> float:
    """A FAIL is counted elsewhere, and a reschedule uses no retry."""
    decisions = [trace.decision.value_or(None) if trace else None for trace in traces]
    if any(verdict(decision) in ("fail", "reschedule") for decision in decisions):
        return float("-inf")
    delays = (decision.delay if decision else None for decision in decisions)
    return sum(
        usual - delay.total_seconds() for delay, usual in zip(delays, own, strict=True) if delay is not None
    )


def _keeps_window(trace: Trace | None) -> bool:
    """Then the last try is never sooner, though a history without the task's delay cannot show that."""
    facts = (step._maker()._facts() for step in trace._walk() if step.decision) if trace else ()
    return any(each.keeps_window or each.keeps_schedule for each in facts)


def _between(start: datetime, end: datetime) -> float:
    return (end - start).total_seconds()
