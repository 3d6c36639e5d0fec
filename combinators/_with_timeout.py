"""A wall-clock limit on a layer."""

from datetime import timedelta

from .._support import Deadline, Duration, builds, positive_duration, run_until, seconds
from .._task_failure import TaskFailure
from ._decision import Answer
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._scope import scope, within
from ._trace import Abstention, Cause

# A model inside gives up at the deadline too. This is time enough to learn which rung it was.
_GRACE_SECONDS = 0.05


class Timeout(Wrapper):
    limit: timedelta

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        deadline = Deadline(self.limit, within=scope().latest)
        with within(scope()._replace(deadline=deadline)):
            answer, on_time = run_until(deadline, lambda: self.layer(failure), _GRACE_SECONDS)
        return answer if on_time else Abstention(Cause.TIMED_OUT, f"no answer within {seconds(self.limit)}s")

    @property
    def _time_granted(self) -> timedelta:
        return self.limit

    def _facts(self) -> Facts:
        inner, limit = self.layer._facts(), self.limit.total_seconds()
        wait = min(limit, inner.longest_timed_wait)
        return inner._replace(longest_wait=wait, takes_all_its_time=False, untimed=())


@builds(Timeout)
def with_timeout(layer: Liftable, limit: Duration) -> Layer:
    """Stop waiting and abstain once `limit` passes.

    Model requests inside are cancelled. Other code is left running on a daemon thread.
    """
    return Timeout(lift(layer), positive_duration(limit, "limit"))
