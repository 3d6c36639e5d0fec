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
        waits = {error.retry_after for error in (*failure._errors, *failure._diagnosis)} - {None}
        asked = max((wait.total_seconds() for wait in waits if wait is not None), default=None)
        if decision.delay is None and asked is None:
            return decision
        cap = min(self.cap, self.cap if failure.max_retry_delay is None else failure.max_retry_delay)
        # A server's wait is obeyed as it is. A delay of our own stops short of the cap, to leave room for jitter.
        own = 0 if decision.delay in {None, *waits} else self._grow(decision.delay or timedelta(0), failure.try_number)
        least = min(max(min(own, cap.total_seconds() / (1 + self.jitter)), asked or 0), cap.total_seconds())
        room = min(least * self.jitter, cap.total_seconds() - least)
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
