"""Trying a layer out."""

from .._support import builds
from .._task_failure import TaskFailure
from ._decision import action
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._trace import Abstention, Cause


def in_shadow(layer: Layer, failure: TaskFailure, because: str = "") -> Abstention:
    step = layer.explain(failure)
    would = "would " + step.decision.map(action).value_or("abstain")
    cause = Cause.IN_SHADOW if step.decision else Cause.IDLE_IN_SHADOW
    return Abstention(cause, f"{would}, but is in shadow{because}")


class Shadow(Wrapper):
    def _decide(self, failure: TaskFailure) -> Abstention:
        return in_shadow(self.layer, failure)

    def _facts(self) -> Facts:
        return self.layer._facts()._replace(longest_delay=0, keeps_window=False, claims=())


@builds(Shadow)
def shadow(layer: Liftable) -> Layer:
    """Ask the layer, and abstain. The task's log tells what it would have decided."""
    return Shadow(lift(layer))
