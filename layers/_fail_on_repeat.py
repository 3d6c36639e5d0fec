"""Giving up on a task that fails the same way each time."""

from .._support import Frozen, builds, positive_int
from .._task_failure import TaskFailure
from ..combinators import Abstention, Answer, Cause, Decision, Facts, Kind, Layer, count_repeats, memory


class FailOnRepeat(Frozen, Layer):
    _kind = Kind.TASK_STATE

    times: int

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        count = count_repeats(failure).tries
        if trouble := memory().trouble:
            return Abstention(Cause.TIMED_OUT if memory().is_slow else Cause.NO_STORE, trouble)
        if count < self.times:
            return Abstention(Cause.NO_MATCH, f"seen {count} of {self.times} times")
        return Decision.fail(f"the same {failure.exception_type}, {count} tries in a row")

    def _facts(self) -> Facts:
        return Facts(0, (self,), keeps_state=True)


@builds(FailOnRepeat)
def fail_on_repeat(times: int = 3) -> Layer:
    """Fail once look-alike failures have ended `times` tries in a row. It must be asked each time."""
    if positive_int(times, "times") < 2:
        raise ValueError("times must be at least 2; to fail at once, use always(Decision.fail())")
    return FailOnRepeat(times)
