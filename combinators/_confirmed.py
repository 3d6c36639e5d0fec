"""Seeing a failure again before giving up on the task."""

from collections.abc import Callable
from dataclasses import field, replace

from .._support import builds, positive_int, require_function
from .._task_failure import TaskFailure
from ._decision import Answer, annotated, may_be_overruled
from ._facts import Facts
from ._layer import Layer, Liftable
from ._lift import lift
from ._remembering import Remembering, count_repeats, memory
from ._scope import call_with_scope


class Confirmed(Remembering):
    times: int
    unless: Callable[[TaskFailure], object] | None = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not may_be_overruled(decision) or self.times == 1:
            return decision
        if self.unless and call_with_scope(self.unless, failure):
            return decision
        seen = count_repeats(failure).runs
        if seen >= self.times:
            return annotated(decision, f"the same failure {seen} times in a row")
        retry, more = replace(decision, should_retry=True), self.times - seen
        if memory().trouble:
            return annotated(
                retry, f"this may be temporary, and repeats cannot be counted: {memory().trouble}"
            )
        again = "comes back" if more == 1 else f"comes back {more} more times"
        return annotated(retry, f"this may be temporary, so the task is failed only if it {again}")

    def _facts(self) -> Facts:
        inner = super()._facts()
        return inner._replace(mentions=(*inner.mentions, *filter(None, [self.unless])))


def is_certain(failure: TaskFailure) -> bool:
    """Whether it says in so many words what no retry mends: a bug, bad SQL, a refused password, no credit.

    >>> [is_certain(TaskFailure.from_text(text)) for text in ("NameError: rows", "KeyError: 'rows'")]
    [True, False]
    """
    return failure._assessment.is_certain


@builds(Confirmed)
def confirmed(
    layer: Liftable, times: int = 2, *, unless: Callable[[TaskFailure], object] | None = None
) -> Layer:
    """Let the layer's FAIL stand once look-alike failures have ended `times` tries in a row.

    Until then the task is retried, with its own delay. A failure for which `unless` holds is failed at once.
    """
    if unless is not None:
        require_function(unless, "unless", of="the failure")
    return Confirmed(lift(layer), positive_int(times, "times"), unless)
