"""Trying a layer out."""

from .._support import builds, log
from .._task_failure import TaskFailure
from ._decision import action
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._report import summarize
from ._trace import Abstention, Cause


def in_shadow(layer: Layer, failure: TaskFailure, because: str = "") -> Abstention:
    step = layer.explain(failure)
    would = "would " + step.decision.map(action).value_or("abstain")
    log.info("In shadow, the ladder %s: %s", would, summarize(step))
    cause = Cause.IN_SHADOW if step.decision else Cause.IDLE_IN_SHADOW
    return Abstention(cause, f"{would}, but is in shadow{because}")


class Shadow(Wrapper):
    def _decide(self, failure: TaskFailure) -> Abstention:
        return in_shadow(self.layer, failure)

    def _facts(self) -> Facts:
        return self.layer._facts()._replace(longest_delay=0, keeps_window=False, claims=())


@builds(Shadow)
def shadow(layer: Liftable) -> Layer:
    """Ask the layer, log what it would decide, and abstain."""
    return Shadow(lift(layer))
