"""Taking a try away only on proof."""

from .._support import builds
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, annotated, may_be_overruled
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._plain_words import evidence
from ._trace import Abstention, Cause, Kind


class NeedsProof(Wrapper):
    _kind = Kind.TASK_STATE  # failures that look alike may differ in what is known of them

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        decision = self.layer(failure).value_or(None)
        if decision and not may_be_overruled(decision):
            return decision
        if failure._recovers_by_retry:  # decided, so that no later rung fails it either
            return Decision.retry(reason=failure._recovers_by_retry, category="transient")
        if decision is None:
            return None
        if proof := failure._assessment.proof:
            return annotated(decision, f"{proof}, so the same code cannot pass")
        return Abstention(Cause.VETOED, f"it may pass, though it looks like {evidence(decision)}")


@builds(NeedsProof)
def needs_proof(layer: Liftable) -> Layer:
    """Let the layer's FAIL stand only if the error that ended the job proves that no retry can pass."""
    return NeedsProof(lift(layer))
