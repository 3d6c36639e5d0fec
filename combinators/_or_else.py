"""`|`: the first decision wins. `abstain` is its identity, and `always` ends it."""

from .._support import Call, Frozen, builds
from .._task_failure import TaskFailure
from ._decision import Answer, Decision
from ._facts import Facts, longest
from ._layer import Layer, Liftable
from ._lift import lift
from ._scope import scope
from ._trace import Abstention, Cause, Kind


class OrElse(Frozen, Layer):
    _kind = Kind.COMBINATOR

    rungs: tuple[Layer, ...]

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        for rung in self.rungs:
            if decision := rung(failure):
                return decision
            if (deadline := scope().deadline) and deadline.has_passed():
                return Abstention(Cause.TIMED_OUT)
        return Abstention(Cause.NO_MATCH)

    def _facts(self) -> Facts:
        each = [rung._facts() for rung in self.rungs]
        return Facts(
            longest_delay=max((facts.longest_delay for facts in each), default=0),
            without_confidence=tuple(rung for facts in each for rung in facts.without_confidence),
            longest_wait=sum(facts.longest_wait for facts in each),
            takes_all_its_time=any(facts.takes_all_its_time for facts in each),
            untimed=tuple(rung for facts in each for rung in facts.untimed),
            keeps_state=any(facts.keeps_state for facts in each),
            keeps_window=any(facts.keeps_window for facts in each),
            keeps_schedule=any(facts.keeps_schedule for facts in each),
            keeps_runs=any(facts.keeps_runs for facts in each),
            counts_time=any(facts.counts_time for facts in each),
        )

    def _call(self) -> Call:
        return Call(or_else, *self.rungs)

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return self.rungs

    @property
    def _label(self) -> str:
        return "or_else" if self.rungs else "abstain"

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.rungs)) or "abstain"


class Always(Frozen, Layer):
    decision: Decision

    def _decide(self, failure: TaskFailure) -> Answer:
        return self.decision

    def _facts(self) -> Facts:
        unsure = (self,) * (self.decision.confidence is None)
        return Facts(longest([self.decision.delay]), unsure)


abstain: Layer = OrElse(())
"""The layer that never decides: the identity of `|`."""


def or_else(*layers: Liftable) -> Layer:
    """Ask each layer in turn; the first decision wins. The same as `a | b | ...`.

    >>> abstain | always(Decision.retry(5)) | abstain
    always(Decision.retry(delay=5))
    """
    rungs = tuple(rung for layer in layers for rung in rungs_of(lift(layer)))
    return rungs[0] if len(rungs) == 1 else OrElse(rungs)


def rungs_of(layer: Layer) -> tuple[Layer, ...]:
    return layer.rungs if isinstance(layer, OrElse) else (layer,)


@builds(Always)
def always(decision: Decision) -> Layer:
    """The layer that gives this decision for every failure: a fallback."""
    if not isinstance(decision, Decision):
        raise TypeError(f"always() takes a decision, like Decision.retry(), not {type(decision).__name__}")
    return Always(decision)
