"""Trying a layer out."""

from ._decision import action
from ._failure import TaskFailure
from ._layer import Layer, Liftable, Wrapper, log
from ._lift import lift
from ._reason import summarize
from ._trace import Trace


class Shadow(Wrapper):
    def _explain(self, failure: TaskFailure) -> Trace:
        step = self.layer.explain(failure)
        would = "would " + step.decision.map(action).value_or("abstain")
        log.info("In shadow, the ladder %s: %s", would, summarize(step))
        return self._abstain("vetoed" if step.decision else "no match", f"{would}, but is in shadow", step)

    def _spell(self, inner: str) -> str:
        return f"shadow({inner})"


def shadow(layer: Liftable) -> Layer:
    """Ask the layer, log what it would decide, and abstain."""
    return Shadow(lift(layer))
