"""One more try, soon after the first, where it costs the task nothing.

It needs no stored state: only try 1 gets it, and Airflow tells the run that follows when the first one ended.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from .._airflow import can_reschedule, first_rescheduled_at, own_delays, reschedules
from .._support import attribute, builds, lookup
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, verdict, with_terms
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import with_its_context
from ._timing import instance_share, obeyed_wait, requested_waits
from ._trace import Abstention, Kind

# A tenth of the task's own delay, within these seconds. If the task is queued again before the scheduler has
# heard that its last run ended, Airflow takes that news for a death.
_SOONEST, _LATEST, _JITTER = 15, 30, 0.25
_START_UP_DELAY = 60  # after which Airflow reschedules a task whose DAG a worker could not load
_SHORT_TRY = 60
_ONCE = Decision.reschedule(max_reschedules=1)._bounds


class _Slot(NamedTuple):
    """The place of an early try within the task's first delay, in seconds."""

    delay: float
    left: float  # of the task's own delay, once a run as long as this one has failed there


class EarlyTry(Wrapper):
    _kind = Kind.TASK_STATE

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        step, context = self.layer.explain(failure), with_its_context(failure).context
        decision, slot, runs = step.decision.value_or(None), _slot(failure), reschedules(context)
        if slot is None or runs > 1 or verdict(decision) in ("fail", "reschedule"):
            return decision
        asked = obeyed_wait(failure)
        if decision is None:
            return Abstention(step._cause, own_delay=timedelta(seconds=slot.left)) if runs else None
        if decision.delay is not None:
            return decision
        if runs:
            return _exactly_after(decision, min(max(slot.left, asked), decision._terms.latest))
        is_allowed = max(requested_waits(failure), default=0) <= slot.delay <= decision._terms.latest
        if not is_allowed or failure._recovers_by_retry or not failure._assessment.left_nothing_running:
            return decision
        return replace(_exactly_after(decision, slot.delay), _bounds=_ONCE)


def _exactly_after(decision: Decision, delay: float) -> Decision:
    return with_terms(replace(decision, delay=timedelta(seconds=delay)), is_pinned=True)


def _slot(failure: TaskFailure) -> _Slot | None:
    """None unless a run as long as this one fits into the first half of the task's own delay."""
    context = with_its_context(failure).context
    own, start = own_delays(context), attribute(lookup(context, "ti"), "start_date", datetime)
    # Airflow counts a sensor's pokes as reschedules too.
    if not (own and own.is_fixed and start and start.tzinfo) or lookup(context, "task.reschedule") is True:
        return None
    if not (failure.try_number == 1 <= failure.max_tries and can_reschedule()):
        return None
    delay = round(min(max(own.base / 10, _SOONEST), _LATEST) * (1 + _JITTER * instance_share(failure)))
    took = (failure.failed_at - start).total_seconds()
    waited = (start - first).total_seconds() if (first := first_rescheduled_at(context)) else delay
    fits = 0 <= took <= _SHORT_TRY and delay + took <= own.base / 2 and 0 <= waited < _START_UP_DELAY
    return _Slot(delay, max(own.base - waited - took, 1)) if fits else None


def without_early_try(decision: Decision) -> Decision:
    """The retry that it was made from."""
    if not (decision._terms.is_pinned and decision._bounds):
        return decision
    return with_terms(replace(decision, delay=None, _bounds=None), is_pinned=False)


@builds(EarlyTry)
def with_early_try(layer: Liftable) -> Layer:
    """On Airflow 3.4, run the task once more within a minute, without using or moving a retry.

    That is only where the layer retries a short first try with the task's own delay, and the error shows that
    nothing is still running: a refused connection, a deadlock, an evicted pod.
    """
    return EarlyTry(lift(layer))
