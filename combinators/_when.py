"""A condition on a layer."""

from collections.abc import Callable
from dataclasses import field

from .._support import builds, require_function
from .._task_failure import TaskFailure
from ._decision import Answer
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._scope import call_with_scope
from ._trace import Abstention, Cause


class When(Wrapper):
    predicate: Callable[[TaskFailure], object] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        if call_with_scope(self.predicate, failure):
            return self.layer(failure)
        return Abstention(Cause.CONDITION_UNMET, "the condition does not hold")


@builds(When)
def when(predicate: Callable[[TaskFailure], object], layer: Liftable) -> Layer:
    """Ask the layer only about failures for which `predicate` holds."""
    if isinstance(predicate, Layer | type):
        raise TypeError("when() takes a function of the failure first: when(lambda failure: ..., layer)")
    require_function(predicate, "the predicate", of="the failure")
    return When(lift(layer), predicate)
