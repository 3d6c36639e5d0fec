"""Delays that grow with the try and differ between tasks."""

import hashlib
from dataclasses import replace
from datetime import timedelta

from .._failure import TaskFailure
from .._support import Duration, builds, number, positive_duration, probability
from ._decision import Answer
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift


class Backoff(Wrapper):
    factor: float
    jitter: float
    cap: timedelta

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not decision.should_retry:
            return decision
        errors = (*failure._errors, *failure._diagnosis)
        waits = [error.retry_after.total_seconds() for error in errors if error.retry_after is not None]
        if decision.delay is None and not waits:
            return decision
        longest = self.cap if failure.max_retry_delay is None else min(self.cap, failure.max_retry_delay)
        cap, delay = longest.total_seconds(), decision.delay or timedelta(0)
        # A server's wait is obeyed as it is. Any other grows, and stops short of the cap, for the jitter.
        grown = 0 if delay.total_seconds() in waits else self._grow(delay, failure.try_number)
        least = min(max([min(grown, cap / (1 + self.jitter)), *waits]), cap)
        room = min(least * self.jitter, cap - least)
        return replace(decision, delay=timedelta(seconds=least + room * instance_share(failure)))

    def _grow(self, delay: timedelta, try_number: int) -> float:
        try:
            return delay.total_seconds() * float(self.factor ** max(try_number - 1, 0))
        except OverflowError:
            return self.cap.total_seconds() if delay else 0

    def _facts(self) -> Facts:
        return self.layer._facts()._replace(longest_delay=self.cap.total_seconds())


def instance_share(failure: TaskFailure, salt: bytes = b"") -> float:
    """A number in [0, 1) that is the same for one task instance in every process."""
    identity = ascii((failure.dag_id, failure.task_id, failure.run_id, failure.map_index))
    return int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=4, salt=salt).digest()) / 2**32


@builds(Backoff)
def with_backoff(layer: Liftable, factor: float = 2, jitter: float = 0.25, cap: Duration = 3600) -> Layer:
    """Multiply a decided delay by `factor` for each earlier try, add up to `jitter` of it, and cap it.

    The task's `max_retry_delay` caps it too. Within the cap a Retry-After is obeyed: it gets jitter alone.
    """
    checked = number(factor, "factor", 1), probability(jitter, "jitter"), positive_duration(cap, "cap")
    return Backoff(lift(layer), *checked)
