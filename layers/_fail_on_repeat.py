"""Giving up on a task that fails the same way each time."""

from datetime import timedelta
from typing import Any

from ..combinators import Decision, Layer, TaskFailure, Trace
from ..combinators._arguments import positive_int
from ..combinators._edges import clock
from ..combinators._frozen import Frozen
from ..combinators._reading.attributes import lookup
from ..combinators._reading.exceptions import message_of
from ..combinators._sharing.likeness import likeness
from ..combinators._spelling import call, seconds

_KEY = "retry_ladder.repeats.1"  # format 1: the fields of `now` below, and a count
LONGEST_WAIT = timedelta(seconds=5)


class FailOnRepeat(Frozen, Layer):
    times: int

    def _explain(self, failure: TaskFailure) -> Trace:
        state = lookup(failure.context, "task_state_store")
        if state is None:
            return self._abstain("skipped", "there is no task state store here, as beneath a redactor")
        deadline = clock.Deadline(LONGEST_WAIT, within=failure._deadline)
        try:
            count, _ = clock.run_until(deadline, lambda: _count(state, failure))
        except Exception as error:
            return self._warn("skipped", f"the task state store failed: {message_of(error)}")
        if count is None:
            return self._warn("timed out", f"the task state store gave no answer in {seconds(LONGEST_WAIT)}s")
        if count < self.times:
            return self._abstain("no match", f"seen {count} of {self.times} times")
        return self._decide(Decision.fail(f"the same {failure.exception_type}, {count} tries in a row"))

    def __repr__(self) -> str:
        return call("fail_on_repeat", times=None if self.times == 3 else self.times)


def _count(state: Any, failure: TaskFailure) -> int:
    """The state outlives a manual clear, but Airflow then raises max_tries, which starts the count again."""
    now = {"likeness": likeness(failure), "max_tries": failure.max_tries, "try_number": failure.try_number}
    last = state.get(_KEY)
    before = last.get("count") if isinstance(last, dict) else None
    if isinstance(before, int) and last == now | {"count": before}:
        return before  # asked twice about one try
    follows = isinstance(before, int) and last == now | {
        "count": before,
        "try_number": failure.try_number - 1,
    }
    count: int = last["count"] + 1 if follows else 1
    state.set(_KEY, now | {"count": count})
    return count


def fail_on_repeat(times: int = 3) -> Layer:
    """Fail once look-alike failures have ended `times` tries in a row. It must be asked each time."""
    if positive_int(times, "times") < 2:
        raise ValueError("times must be at least 2; to fail at once, use always(Decision.fail())")
    return FailOnRepeat(times)
