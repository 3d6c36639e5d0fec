"""Retrying when the task's own settings would."""

from dataclasses import replace

from .._airflow import own_delays
from .._support import builds
from .._task_failure import DEFAULT_DELAY_CAP, TaskFailure
from ._decision import Answer, retimed, verdict, with_terms
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import with_its_context
from ._timing import obeyed_wait
from ._trace import Kind


class KeepSchedule(Wrapper):
    _kind = Kind.TASK_STATE

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or verdict(decision) != "retry":
            return decision
        own, number = own_delays(with_its_context(failure).context), failure.try_number
        # Airflow adds to an exponential delay by a hash, so only its range is known.
        least, most = (own.least(number), own.most(number)) if own else (0, 0)
        asked = obeyed_wait(failure)
        on_time = replace(decision, delay=None)
        on_time = with_terms(on_time, earliest=max(asked, most), unstretched=None, is_pinned=False)
        is_moved = asked > least or most > decision._terms.latest
        return retimed(on_time, max(asked, most)) if is_moved else on_time

    def _facts(self) -> Facts:
        longest = DEFAULT_DELAY_CAP.total_seconds()
        return self.layer._facts()._replace(longest_delay=longest, keeps_window=False, keeps_schedule=True)


@builds(KeepSchedule)
def keep_schedule(layer: Liftable) -> Layer:
    """Give the layer's retries the task's own delay. Only a Retry-After moves one, and only later."""
    return KeepSchedule(lift(layer))
