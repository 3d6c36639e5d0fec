"""Running a task again without using its retries."""

from dataclasses import replace
from datetime import timedelta

from .._failure import TaskFailure
from .._support import Duration, builds
from ._decision import Answer, Decision
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift


class Rescheduling(Wrapper):
    max_reschedules: int | None
    reschedule_timeout: timedelta | None

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not decision.should_retry or decision._bounds:
            return decision
        bounds = _reschedule(self.max_reschedules, self.reschedule_timeout)._bounds
        return replace(decision, _bounds=bounds)

    def _facts(self) -> Facts:
        return self.layer._facts()


def _reschedule(most: int | None, timeout: Duration | None) -> Decision:
    return Decision.reschedule(max_reschedules=most, reschedule_timeout=timeout)


@builds(Rescheduling)
def without_using_retries(
    layer: Liftable, *, max_reschedules: int | None = None, reschedule_timeout: Duration | None = None
) -> Layer:
    """Turn the layer's retries into reschedules, within these bounds or else for 24 hours.

    Before Airflow 3.4 they stay retries.
    """
    checked = _reschedule(max_reschedules, reschedule_timeout)
    timeout = None if reschedule_timeout is None else checked.reschedule_timeout
    return Rescheduling(lift(layer), checked.max_reschedules, timeout)
