"""Trying a layer out."""

from .._failure import TaskFailure
from .._support import builds, log
from ._decision import action
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._report import summarize
from ._trace import Abstention, Cause, Kind


class Shadow(Wrapper):
    _kind = Kind.SHADOW

    def _decide(self, failure: TaskFailure) -> Abstention:
        step = self.layer.explain(failure)
        would = "would " + step.decision.map(action).value_or("abstain")
        log.info("In shadow, the ladder %s: %s", would, summarize(step))
        return Abstention(Cause.VETOED if step.decision else Cause.NO_MATCH, f"{would}, but is in shadow")

    def _facts(self) -> Facts:
        return self.layer._facts()._replace(longest_delay=0, claims=())


@builds(Shadow)
def shadow(layer: Liftable) -> Layer:
    """Ask the layer, log what it would decide, and abstain."""
    return Shadow(lift(layer))
