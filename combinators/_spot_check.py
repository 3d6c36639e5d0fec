"""Finding out whether FAILs are right, by letting a few of them go."""

from .._support import builds, probability
from .._task_failure import TaskFailure
from ._decision import Answer, may_be_overruled
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._timing import instance_share
from ._trace import Abstention, Cause, Kind


class SpotCheck(Wrapper):
    _kind = Kind.TASK_STATE

    share: float

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        decision = self.layer(failure).value_or(None)
        is_chosen = instance_share(failure, salt=b"spot check") < self.share
        if decision and may_be_overruled(decision) and is_chosen:
            return Abstention(Cause.SPOT_CHECK, "would fail, but this task is a spot check")
        return decision


@builds(SpotCheck)
def spot_check(layer: Liftable, share: float = 0.05) -> Layer:
    """For that share of task instances, chosen by a hash, log the layer's FAIL and do not apply it.

    Those that then recover show how often a FAIL is wrong, which `retry-ladder replay` reports.
    """
    return SpotCheck(lift(layer), probability(share, "share"))
