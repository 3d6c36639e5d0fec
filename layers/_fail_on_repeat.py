"""Giving up on a task that fails the same way each time."""

from datetime import timedelta
from functools import partial

from .._airflow import task_state
from .._failure import TaskFailure, fingerprint, message_of
from .._stores import count_repeats
from .._support import Deadline, Frozen, builds, positive_int, run_until
from ..combinators import Abstention, Answer, Cause, Decision, Facts, Kind, Layer, scope

_LONGEST_WAIT = timedelta(seconds=5)


class FailOnRepeat(Frozen, Layer):
    _kind = Kind.TASK_STATE

    times: int

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        failure = failure if failure.context else scope().unprepared or failure
        if (state := task_state(failure.context)) is None:
            return Abstention(Cause.NO_STORE, "there is no task state store here")
        counting = partial(count_repeats, state, fingerprint(failure), failure.try_number, failure.max_tries)
        try:
            count, _ = run_until(Deadline(_LONGEST_WAIT, within=scope().deadline), counting)
        except Exception as error:
            return Abstention(Cause.NO_STORE, f"the task state store failed: {message_of(error)}")
        if count is None:
            return Abstention(Cause.TIMED_OUT, "the task state store gave no answer in time")
        if count < self.times:
            return Abstention(Cause.NO_MATCH, f"seen {count} of {self.times} times")
        return Decision.fail(f"the same {failure.exception_type}, {count} tries in a row")

    def _facts(self) -> Facts:
        return Facts(0, (self,), _LONGEST_WAIT.total_seconds(), keeps_state=True)


@builds(FailOnRepeat)
def fail_on_repeat(times: int = 3) -> Layer:
    """Fail once look-alike failures have ended `times` tries in a row. It must be asked each time."""
    if positive_int(times, "times") < 2:
        raise ValueError("times must be at least 2; to fail at once, use always(Decision.fail())")
    return FailOnRepeat(times)
