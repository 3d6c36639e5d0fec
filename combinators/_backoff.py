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
        waits = [error.retry_after for error in failure._errors if error.retry_after is not None]
        if decision is None or not decision.should_retry or (decision.delay is None and not waits):
            return decision
        grown = self._grow(decision.delay or timedelta(0), failure.try_number)
        # Jitter only ever adds, so the server's Retry-After stays a floor.
        spread = max([grown, *(wait.total_seconds() for wait in waits)]) * (1 + self.jitter * _share(failure))
        cap = self.cap if failure.max_retry_delay is None else min(self.cap, failure.max_retry_delay)
        return replace(decision, delay=timedelta(seconds=min(spread, cap.total_seconds())))

    def _grow(self, delay: timedelta, try_number: int) -> float:
        try:
            return delay.total_seconds() * float(self.factor ** max(try_number - 1, 0))
        except OverflowError:
            return self.cap.total_seconds() if delay else 0

    def _facts(self) -> Facts:
        return self.layer._facts()._replace(longest_delay=self.cap.total_seconds())


def _share(failure: TaskFailure) -> float:
    """A number in [0, 1) that is the same for one task instance in every process."""
    identity = ascii((failure.dag_id, failure.task_id, failure.run_id, failure.map_index))
    return int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=4).digest()) / 2**32


@builds(Backoff)
def with_backoff(layer: Liftable, factor: float = 2, jitter: float = 0.25, cap: Duration = 3600) -> Layer:
    """Multiply a decided delay by `factor` for each earlier try, add up to `jitter` of it, and cap it.

    The task's `max_retry_delay` caps it too. Within the cap, it is never shorter than a Retry-After.
    """
    checked = number(factor, "factor", 1), probability(jitter, "jitter"), positive_duration(cap, "cap")
    return Backoff(lift(layer), *checked)
