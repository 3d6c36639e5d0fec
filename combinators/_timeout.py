"""A wall-clock limit on a layer."""

from dataclasses import replace
from datetime import timedelta

from ._arguments import Duration, positive_duration
from ._edges import clock
from ._failure import TaskFailure
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._spelling import seconds
from ._trace import Trace

# A model inside gives up at the deadline too. This is time enough to learn which rung it was.
_GRACE_SECONDS = 0.05


class Timeout(Wrapper):
    limit: timedelta

    def _explain(self, failure: TaskFailure) -> Trace:
        deadline = clock.Deadline(self.limit, within=failure._deadline)
        bounded = replace(failure, _deadline=deadline)
        step, on_time = clock.run_until(deadline, lambda: self.layer.explain(bounded), _GRACE_SECONDS)
        if step and on_time:
            return self._relay(step)
        return self._abstain("timed out", f"no answer within {seconds(self.limit)}s", *filter(None, [step]))

    def _spell(self, inner: str) -> str:
        return f"with_timeout({inner}, {seconds(self.limit)})"


def with_timeout(layer: Liftable, limit: Duration) -> Layer:
    """Stop waiting and abstain once `limit` passes.

    Model requests inside are cancelled. Other code is left running on a daemon thread.
    """
    return Timeout(lift(layer), positive_duration(limit, "limit"))
