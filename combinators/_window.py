"""Never giving up sooner than the task's own settings would."""

from datetime import timedelta
from typing import NamedTuple

from .._airflow import OwnDelays, own_delays
from .._support import builds, lookup
from .._task_failure import TaskFailure
from ._decision import Answer, annotated, as_applied, retimed, verdict, with_terms
from ._facts import Facts
from ._layer import Layer, Liftable
from ._lift import lift
from ._remembering import Remembering, memory, recall, with_its_context
from ._timing import instance_share
from ._trace import Abstention

_JITTER = 0.1
_HORIZON = 200  # tries that are counted, back and ahead. Some tasks have a million retries
_WHY = "it waits longer, so that the last try comes no sooner than the task's own settings would put it"


def emphasis(place: int) -> float:
    """The weight of a retry, by its place from 0. Its share of the window is this times its own delay.

    Of the spreads that were compared (even, doubling, all in the last), it left the shortest mean wait.
    """
    return place


class Window(NamedTuple):
    """A task's retries since its last clear. Its shortfall is how much less it has waited than they would."""

    own: OwnDelays
    first: int  # the numbers of the tries that a retry follows
    last: int

    def least(self, number: int, shortfall: float) -> float:
        """The shortest delay after this try."""
        later = range(number + 1, min(self.last, number + _HORIZON) + 1)
        rest = shortfall + self.own.most(number) + sum(map(self.own.most, later))
        if not later:
            return min(rest, self.own.cap)
        mine, *theirs = (self.own.most(n) * emphasis(n - self.first) for n in (number, *later))
        spread = rest * mine / (mine + sum(theirs) or 1)
        # What later delays cannot make up, beneath max_retry_delay, has to be waited now.
        return min(max(spread, rest - self.own.cap * len(later), 0), self.own.cap)

    def worst_shortfall(self, tries: range, shortfall: float) -> float:
        """The shortfall if each of these unrecorded tries waited as little as it could."""
        for number in tries[-_HORIZON:]:
            shortfall += max(self.own.most(number) - self.least(number, shortfall), 0)
        return shortfall


class KeepWindow(Remembering):
    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        step, number = self.layer.explain(failure), failure.try_number
        decision = step.decision.value_or(None)
        own = own_delays(with_its_context(failure).context)
        if (
            own is None
            or number > failure.max_tries
            or verdict(as_applied(decision)) in ("fail", "reschedule")
        ):
            return decision
        window = Window(own, max(min(own.first_try(failure.max_tries), number), 1), failure.max_tries)
        asked = None if decision is None or decision.delay is None else decision.delay.total_seconds()
        shortfall = _shortfall(window, number, has_delay=asked is not None)
        least, waited = window.least(number, shortfall), own.most(number) if asked is None else asked
        if is_stretched := least > waited + 1e-6:
            waited = min(least * (1 + _JITTER * instance_share(failure)), own.cap)
        if number < failure.max_tries:  # the last try has no delay to work out
            memory().note("window", try_number=number, shortfall=shortfall, delay=waited)
        if decision is None:  # later rungs are still asked, and this is for a retry that none of them times
            return Abstention(step._cause, own_delay=timedelta(seconds=waited)) if is_stretched else None
        if is_stretched:
            decision = with_terms(decision, unstretched=own.least(number) if asked is None else asked)
            decision = annotated(retimed(decision, waited), _WHY)
        return with_terms(decision, earliest=max(least, decision._terms.earliest))

    def _facts(self) -> Facts:
        return super()._facts()._replace(keeps_window=True)


def _shortfall(window: Window, number: int, has_delay: bool) -> float:
    """How much less the task has waited so far than its own delays would have.

    A try with no note either skipped this layer or lost its note, and then its delay may have been short.
    That is assumed if the layer gave a delay now, or if the state store is known to be failing.
    """
    known, shortfall = window.first, 0.0
    if last := recall("window", try_number=int, shortfall=int | float, delay=int | float):
        known, shortfall = last["try_number"], last["shortfall"]
        if known < number:
            own = window.own.most(known)
            known, shortfall = known + 1, shortfall + own - _applied(known, last["delay"], own)
    unknown = range(known, number) if has_delay or memory().trouble else range(0)
    return window.worst_shortfall(unknown, shortfall)


def _applied(number: int, planned: float, own: float) -> float:
    """The delay after that try. A shadow, a gate or a later rung may have had the last word on it."""
    final = recall("decision", try_number=int)
    if not final or final["try_number"] != number:
        return planned
    return delay if isinstance(delay := lookup(final, "decision.delay"), int | float) else own


@builds(KeepWindow)
def keep_window(layer: Liftable) -> Layer:
    """Lengthen later delays, so that the last try comes no sooner than the task's own settings would put it.

    A first retry may still be quick. Only a FAIL, or the task's `max_retry_delay`, ends things earlier.
    """
    return KeepWindow(lift(layer))
