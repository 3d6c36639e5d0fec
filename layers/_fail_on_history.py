"""Ending a task whose earlier runs show that retries do not help it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._support import Frozen, builds
from .._task_failure import TaskFailure
from ..combinators import Abstention, Cause, Decision, Facts, Kind, Layer, memory

if TYPE_CHECKING:
    from datetime import datetime

    from .._failure.earlier_runs import EarlierRuns

_GROWTH = 4  # so the 4th, 16th and 64th run on one error get their retries
_FIRST_CHECK_ON_ANY_ERROR = 16
_RUNS_WITHOUT_INPUT = 3  # until then, input that is missing may only be late again


class FailOnHistory(Frozen, Layer):
    _kind = Kind.TASK_STATE

    def _decide(self, failure: TaskFailure) -> Decision | Abstention | None:
        memory().keeps_runs = True  # for where a function or another policy hides this layer
        if failure._runs is None or failure.try_number > failure.max_tries or failure._recovers_by_retry:
            return None
        if failure._sighting.may_pass:
            return None
        runs = failure.earlier_runs
        if trouble := failure._runs.trouble:
            return Abstention(Cause.NO_STORE, trouble)
        if (proof := _proof(failure, runs)) is None:
            return None
        if doubt := _doubt(failure, runs):
            return Abstention(Cause.VETOED, f"{proof}, but {doubt}")
        from .._failure.quotes import with_quote

        told = with_quote(failure.root_causes[0].exception_type, failure.root_causes[0])
        return Decision.fail(f"{proof} ({told}). A clear gets all its retries")

    def _facts(self) -> Facts:
        return Facts(0, (self,), keeps_runs=True)


def _proof(failure: TaskFailure, runs: EarlierRuns) -> str | None:
    if runs.retries_failed_on_it:
        ended = _last(runs.same_error, runs.same_error_since)
        return f"{ended} ended on this same error, and retries did not help"
    # A task that is being mended fails in a new way each time. What it lacks may yet arrive, though.
    is_broken = runs.failed >= (1 if runs.never_succeeded else 2)
    is_doubtful = failure._sighting.may_lack_input or runs._recovered_from_its_class
    if is_broken and failure._assessment.is_permanent and not is_doubtful:
        never = " it has never succeeded," * runs.never_succeeded
        return f"{_last(runs.failed, runs.failed_since)} failed too,{never} and this error looks permanent"
    return None


def _doubt(failure: TaskFailure, runs: EarlierRuns) -> str:
    if runs._why_this_run_is_retried:
        return runs._why_this_run_is_retried
    if runs.recovered_from_it:
        return "the task has recovered from this error before"
    if failure._sighting.may_lack_input and (
        runs.recovered_from_missing_input
        or not (runs.never_succeeded or runs.same_error >= _RUNS_WITHOUT_INPUT)
    ):
        return "its input may only be late"
    is_due = runs.same_error + 1 >= _GROWTH * max(runs._last_retried_on_it, 1)
    if is_due or runs.failed + 1 >= max(_GROWTH * runs._last_retried, _FIRST_CHECK_ON_ANY_ERROR):
        return "this run gets its retries, to see whether they help now"
    return ""


def _last(runs: int, since: datetime | None) -> str:
    when = f"{since:%Y-%m-%d %H:%M} UTC"
    return f"its last run, at {when}," if runs == 1 else f"its last {runs} runs, since {when},"


@builds(FailOnHistory)
def fail_on_history() -> Layer:
    """Fail at once if the task's last run used its retries on this same error, and it is not transient.

    So too for an error that looks permanent, in a task that has never succeeded or has failed twice in a row.
    A clear, an error that the task has recovered from, and an occasional run all keep their retries.
    """
    return FailOnHistory()
