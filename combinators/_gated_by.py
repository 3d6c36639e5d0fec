"""Vetting a decision."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import field, replace
from functools import partial

from returns.maybe import Nothing, Some

from .._support import Built, builds, require_function, spell
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, Option, action, as_option
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._scope import in_time
from ._trace import Abstention, Cause


class Gate(Built):
    """A function from a decision to `Option[Decision]` that can say why it objects."""

    _usage = "gated_by(layer, {!r})"

    @abstractmethod
    def _objection(self, decision: Decision) -> str | None: ...

    def __call__(self, decision: Decision) -> Option[Decision]:
        return Nothing if self._objection(decision) else Some(decision)


class Gated(Wrapper):
    gate: Callable[[Decision], Answer] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        decision = self.layer(failure).value_or(None)
        if decision is None:
            return Nothing
        if isinstance(self.gate, Gate):
            # A limit's FAIL is no guess, so what is vetted is the retry that it stopped.
            guess = replace(decision, should_retry=True) if decision._terms.is_final else decision
            objection = self.gate._objection(guess)
            return Abstention(Cause.VETOED, objection) if objection else decision
        passed = as_option(in_time(partial(self.gate, decision)))
        return passed or Abstention(Cause.VETOED, f"{spell(self.gate)} refused to {action(decision)}")

    def _facts(self) -> Facts:
        inner = self.layer._facts()._replace(without_confidence=())  # a function may add one
        return inner if isinstance(self.gate, Gate) else inner._replace(longest_delay=math.inf)


@builds(Gated)
def gated_by(layer: Liftable, gate: Callable[[Decision], Answer]) -> Layer:
    """Let `gate` veto the layer's decision, by returning `Nothing` for it."""
    if isinstance(gate, Layer):
        raise TypeError("the gate is a layer; write gated_by(layer, confidence_gate(...))")
    require_function(gate, "the gate", of="the decision")
    return Gated(lift(layer), gate)
