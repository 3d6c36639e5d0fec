"""Whether a policy's delays would have used up a task's retries before its trouble had passed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ..combinators import Layer, Trace, verdict
from .records import TaskHistory
from .replaying import Replayer

_MOST_UNUSED = 100  # retries that are played on, past those that the task needed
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
    history: TaskHistory, traces: Sequence[Trace | None], policy: Layer, replayer: Replayer
) -> Hurried | None:
    """None unless retries alone saved the task, and the policy's last try would have come before that."""
    tries = history.failures[0].tries if history.failures else ()
    times = [(attempt.start, attempt.end) for attempt in tries if attempt.start and attempt.end]
    if not (len(times) == len(tries) == len(traces) + 1 and tries[-1].state == "success"):
        return None
    if any(
        past.had_no_retry_left or (past.logged and past.logged.applied == "fail") for past in history.failures
    ):
        return None  # a person cleared it
    last = history.failures[-1]
    gaps = [_between(before[1], after[0]) for before, after in pairwise(times)]
    own = [min(gap, last.facts.get("retry_delay", gap)) for gap in gaps]
    if last.facts.get("retry_exponential_backoff"):
        own = gaps
    if (sooner := _sooner(traces, own)) <= _SLACK * sum(gaps) or _keeps_window(traces[-1]):
        return None
    unused = range(last.try_number + 1, last.facts.get("max_tries", 0) + 1)
    if len(unused) > _MOST_UNUSED:
        return None
    if unused:  # the same error is taken to come back
        longer = history._replace(
            failures=(*history.failures, *(last._replace(try_number=n) for n in unused))
        )
        more = list(replace(replayer).traces(policy, longer, Counter()))[len(traces) :]
        each = own[-1] + _between(*times[-2])
        sooner += _sooner(more, [own[-1]] * len(more)) - each * len(more)
    recovered = _between(times[0][1], times[-1][0])
    if sooner <= _SLACK * sum(gaps):
        return None
    return Hurried(max(recovered - sooner, 0), max(_between(times[0][1], times[-2][0]), 0), recovered)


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
