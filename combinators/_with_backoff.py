"""Delays that grow with the try and differ between tasks."""

from datetime import timedelta

from .._support import Duration, builds, number, positive_duration, probability
from .._task_failure import TaskFailure
from ._decision import Answer, retimed
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._timing import instance_share, requested_waits


class Backoff(Wrapper):
    factor: float
    jitter: float
    cap: timedelta

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not decision.should_retry:
            return decision
        waits = requested_waits(failure)
        if decision.delay is None and not waits:
            return decision
        longest = self.cap if failure.max_retry_delay is None else min(self.cap, failure.max_retry_delay)
        cap, delay = longest.total_seconds(), decision.delay or timedelta(0)
        # A server's wait is obeyed as it is. Any other grows, and stops short of the cap, for the jitter.
        grown = 0 if delay.total_seconds() in waits else self._grow(delay, failure.try_number)
        least = min(max([min(grown, cap / (1 + self.jitter)), *waits]), cap)
        room = min(least * self.jitter, cap - least)
        return retimed(decision, least + room * instance_share(failure))

    def _grow(self, delay: timedelta, try_number: int) -> float:
        try:
            return delay.total_seconds() * float(self.factor ** max(try_number - 1, 0))
        except OverflowError:
            return self.cap.total_seconds() if delay else 0

    def _facts(self) -> Facts:
        inner, cap = self.layer._facts(), self.cap.total_seconds()
        return inner._replace(longest_delay=max(cap, inner.longest_delay * inner.keeps_schedule))


@builds(Backoff)
def with_backoff(layer: Liftable, factor: float = 2, jitter: float = 0.25, cap: Duration = 3600) -> Layer:
    """Multiply a decided delay by `factor` for each earlier try, add up to `jitter` of it, and cap it.

    The task's `max_retry_delay` caps it too. Within the cap a Retry-After is obeyed: it gets jitter alone.
    """
    checked = number(factor, "factor", 1), probability(jitter, "jitter"), positive_duration(cap, "cap")
    return Backoff(lift(layer), *checked)
