"""`|`: the first decision wins. `abstain` is its identity, and `always` ends it."""

from functools import cached_property

from ._decision import Decision
from ._failure import TaskFailure
from ._frozen import Frozen
from ._layer import Layer, Liftable
from ._lift import lift
from ._spelling import call
from ._trace import Trace


class OrElse(Frozen, Layer):
    rungs: tuple[Layer, ...]

    def _explain(self, failure: TaskFailure) -> Trace:
        steps: list[Trace] = []
        for rung in self.rungs:
            steps.append(rung.explain(failure))
            if steps[-1].decision:
                return self._relay(*steps)
            # Work that a timeout left behind starts nothing new.
            if failure._deadline and failure._deadline.has_passed():
                return self._abstain("timed out", "", *steps)
        return self._abstain("no match", "", *steps)

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return self.rungs

    @cached_property
    def _label(self) -> str:
        return "or_else" if self.rungs else "abstain"

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.rungs)) or "abstain"


class Always(Frozen, Layer):
    decision: Decision

    def _explain(self, failure: TaskFailure) -> Trace:
        return self._decide(self.decision)

    def __repr__(self) -> str:
        return call("always", self.decision)


abstain: Layer = OrElse(())
"""The layer that never decides: the identity of `|`."""


def or_else(*layers: Liftable) -> Layer:
    """Ask each layer in turn; the first decision wins. The same as `a | b | ...`.

    >>> abstain | always(Decision.retry(5)) | abstain
    always(Decision.retry(delay=5))
    """
    rungs: list[Layer] = []
    for layer in layers:
        rungs += rungs_of(lift(layer))
    return rungs[0] if len(rungs) == 1 else OrElse(tuple(rungs))


def rungs_of(layer: Layer) -> tuple[Layer, ...]:
    return layer.rungs if isinstance(layer, OrElse) else (layer,)


def always(decision: Decision) -> Layer:
    """The layer that gives this decision for every failure: a floor."""
    if not isinstance(decision, Decision):
        raise TypeError(
            f"always() takes Decision.retry(...) or Decision.fail(...), not {type(decision).__name__}"
        )
    return Always(decision)
