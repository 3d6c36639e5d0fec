"""Vetoes decisions that a model was not sure of."""

from collections.abc import Mapping

from .._support import Call, Frozen, probability
from ..combinators import Decision
from ..combinators._gated_by import Gate


class ConfidenceGate(Frozen, Gate):
    bar: float
    fail: float | None
    per_category: tuple[tuple[str, float], ...]

    def _bar_for(self, decision: Decision) -> float:
        general = self.bar if decision.should_retry or self.fail is None else self.fail
        return next((bar for name, bar in self.per_category if name == decision.category), general)

    def _objection(self, decision: Decision) -> str | None:
        bar = self._bar_for(decision)
        if decision.confidence is None:
            return f"no confidence was reported, and the bar is {bar:g}"
        if decision.confidence < bar:
            return f"confidence {decision.confidence:g} is under the bar of {bar:g}"
        return None

    def _call(self) -> Call:
        return Call(confidence_gate, self.bar, fail=self.fail, per_category=dict(self.per_category) or None)


def confidence_gate(
    bar: float, fail: float | None = None, per_category: Mapping[str, float] | None = None
) -> Gate:
    """Pass a decision whose confidence reaches its bar; veto one that reports none.

    The bar is its category's, else `fail` for a decision to fail, else `bar`.

    >>> confidence_gate(0.8, fail=0.95)(Decision.fail(confidence=0.9))
    <Nothing>
    """
    bars = {} if per_category is None else per_category
    if not (isinstance(bars, Mapping) and all(isinstance(name, str) for name in bars)):
        raise TypeError("per_category must map category names to bars, such as {'auth': 0.9}")
    return ConfidenceGate(
        probability(bar, "bar"),
        None if fail is None else probability(fail, "fail"),
        tuple(sorted((name, probability(value, f"per_category[{name!r}]")) for name, value in bars.items())),
    )
