"""Leaving a task to wait for its input."""

from .._support import builds
from .._task_failure import TaskFailure
from ._decision import Answer, may_be_overruled
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._trace import Abstention, Cause


class UnlessLate(Wrapper):
    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        decision = self.layer(failure).value_or(None)
        if decision and may_be_overruled(decision) and failure._assessment.may_be_late:
            return Abstention(Cause.VETOED, "the input may only be late, and retries are how a task waits")
        return decision


@builds(UnlessLate)
def unless_late(layer: Liftable) -> Layer:
    """Drop the layer's FAIL where an input file, object, partition or dated table is missing."""
    return UnlessLate(lift(layer))
