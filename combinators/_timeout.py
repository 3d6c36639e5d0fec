"""A wall-clock limit on a layer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from ._arguments import Duration, positive_duration
from ._edges import clock
from ._failure import TaskFailure
from ._layer import Layer, Liftable, Wrapper, lift
from ._spelling import seconds
from ._trace import Trace


@dataclass(frozen=True, repr=False)
class Timeout(Wrapper):
    limit: timedelta

    def _explain(self, failure: TaskFailure) -> Trace:
        return within(self.limit, self, failure, lambda bounded: self._relay(self.layer.explain(bounded)))

    def _spell(self, inner: str) -> str:
        return f"with_timeout({inner}, {seconds(self.limit)})"


def within(
    limit: timedelta, layer: Layer, failure: TaskFailure, work: Callable[[TaskFailure], Trace]
) -> Trace:
    """Do a layer's work on its own thread, under the earlier of `limit` and any deadline from above."""
    deadline = clock.deadline_in(limit, no_later_than=failure._deadline)
    trace = clock.run_until(deadline, lambda: work(replace(failure, _deadline=deadline)))
    return trace or layer._abstain("timed out", f"no answer within {seconds(limit)}s")


def with_timeout(layer: Liftable, limit: Duration) -> Layer:
    """Stop waiting and abstain once `limit` passes.

    Model requests inside are cancelled. Other code is left running on a daemon thread.
    """
    return Timeout(lift(layer), positive_duration(limit, "limit"))
