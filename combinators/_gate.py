"""Vetting a decision."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import field

from returns.maybe import Nothing, Some

from ._arguments import require_function
from ._decision import Answer, Decision, Option, action, as_option
from ._failure import TaskFailure
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._spelling import spell
from ._trace import Trace


class Gate(ABC):
    """A function from a decision to `Option[Decision]` that can say why it objects."""

    _usage = "gated_by(layer, {!r})"

    @abstractmethod
    def _objection(self, decision: Decision) -> str | None: ...

    def __call__(self, decision: Decision) -> Option[Decision]:
        return Nothing if self._objection(decision) else Some(decision)


class Gated(Wrapper):
    gate: Callable[[Decision], Answer] = field(hash=False)

    def _explain(self, failure: TaskFailure) -> Trace:
        step = self.layer.explain(failure)
        decision = step.decision.value_or(None)
        if decision is None:
            return self._relay(step)
        if passed := as_option(self.gate(decision)).value_or(None):
            return self._relay(step) if passed == decision else self._decide(passed, step)
        objection = self.gate._objection(decision) if isinstance(self.gate, Gate) else None
        return self._abstain("vetoed", objection or f"{spell(self.gate)} refused to {action(decision)}", step)

    def _spell(self, inner: str) -> str:
        return f"gated_by({inner}, {repr(self.gate) if isinstance(self.gate, Gate) else spell(self.gate)})"


def gated_by(layer: Liftable, gate: Callable[[Decision], Answer]) -> Layer:
    """Let `gate` veto the layer's decision, by returning `Nothing` for it."""
    if isinstance(gate, Layer):
        raise TypeError("the gate is a layer; write gated_by(layer, confidence_gate(...))")
    require_function(gate, "the gate", of="the decision")
    return Gated(lift(layer), gate)
