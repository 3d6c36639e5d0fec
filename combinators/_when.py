"""A condition on a layer."""

from collections.abc import Callable
from dataclasses import field

from ._arguments import require_function
from ._failure import TaskFailure
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._spelling import spell
from ._trace import Trace


class When(Wrapper):
    predicate: Callable[[TaskFailure], object] = field(hash=False)

    def _explain(self, failure: TaskFailure) -> Trace:
        if self.predicate(failure._whole()):
            return self._relay(self.layer.explain(failure))
        return self._abstain("skipped", "the condition does not hold")

    def _spell(self, inner: str) -> str:
        return f"when({spell(self.predicate)}, {inner})"


def when(predicate: Callable[[TaskFailure], object], layer: Liftable) -> Layer:
    """Ask the layer only about failures for which `predicate` holds."""
    if isinstance(predicate, Layer | type):
        raise TypeError("when() takes a function of the failure first: when(lambda failure: ..., layer)")
    require_function(predicate, "the predicate", of="the failure")
    return When(lift(layer), predicate)
