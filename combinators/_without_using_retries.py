"""Running a task again without using its retries."""

from dataclasses import replace
from datetime import timedelta

from .._airflow import first_rescheduled_at, own_delays, reschedules
from .._support import Duration, builds
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, retimed, with_terms
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import with_its_context


class Rescheduling(Wrapper):
    max_reschedules: int | None
    reschedule_timeout: timedelta | None

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not decision.should_retry or decision._bounds:
            return decision
        bounds = _reschedule(self.max_reschedules, self.reschedule_timeout)._bounds
        return within_limit(with_terms(replace(decision, _bounds=bounds), is_pinned=False), failure)


def within_limit(decision: Decision, failure: TaskFailure) -> Decision:
    """Past its bound, a reschedule gets the task's own delay. If that breaks a time limit, it is a retry."""
    context = with_its_context(failure).context
    own, first = own_delays(context), first_rescheduled_at(context)
    if not (decision._bounds and own and own.least(failure.try_number) > decision._terms.latest):
        return decision
    most, timeout = decision._bounds
    is_spent = (most and reschedules(context) >= most) or (
        timeout and first and failure.failed_at - first >= timeout
    )
    delay = own.base if decision.delay is None else decision.delay.total_seconds()
    return retimed(replace(decision, _bounds=None), delay) if is_spent else decision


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
