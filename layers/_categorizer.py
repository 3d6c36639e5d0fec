"""What the remote and the built-in classifier share: the author's table turns a name into a decision."""

from ..combinators import Layer, Trace
from ._categories import ErrorCategory, decide
from ._confidence_gate import confidence_gate


class Categorizer(Layer):
    categories: tuple[tuple[str, ErrorCategory], ...]

    def _answer(self, name: str, confidence: float | None) -> Trace:
        category = dict(self.categories)[name]
        decision = decide(name, category, f"category={name} confidence={two_places(confidence)}", confidence)
        bar = category.min_confidence
        objection = None if bar is None else confidence_gate(bar)._objection(decision)
        return self._abstain("vetoed", f"{name}: {objection}") if objection else self._decide(decision)


def two_places(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}"
