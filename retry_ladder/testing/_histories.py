"""Generated earlier runs."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, TypeAlias

from hypothesis import strategies as st

from .._airflow.runs import ThisRun, this_run
from .._stand_ins import MemoryLedger
from .._stores.task_runs import TaskRuns
from .._task_failure import TaskFailure

# "recovered" met this failure's error, and a retry succeeded.
Ending: TypeAlias = Literal["same error", "another error", "success", "recovered"]
_ENDINGS: list[Ending] = ["same error", "another error", "success", "recovered"]

CHOSEN: list[list[Ending]] = [["same error"], ["success", "another error", "another error"], ["recovered"]]


def with_histories(failures: st.SearchStrategy[TaskFailure]) -> st.SearchStrategy[TaskFailure]:
    return st.builds(after, failures, st.lists(st.sampled_from(_ENDINGS), max_size=5))


def after(failure: TaskFailure, endings: Iterable[Ending]) -> TaskFailure:
    """The failure, in a task whose earlier runs ended so, a day apart."""
    ledger, endings = MemoryLedger(), list(endings)
    run = this_run(failure.context or {}, failure.try_number, failure.max_tries)
    for days, ending in zip(range(len(endings), 0, -1), endings, strict=True):
        when, signature = (
            failure.failed_at - timedelta(days),
            "" if ending == "another error" else failure._signature,
        )
        runs = TaskRuns(ledger, ThisRun(f"earlier_{days}", when), signature.__str__, when)
        if ending == "recovered":
            runs.note_retry(is_missing_input=False)
        elif ending != "success":
            runs.note_ending(used_retries=True, is_transient=False)
        ledger.set_state(f"earlier_{days}", "success" if ending in ("success", "recovered") else "failed")
    return failure._in_run(run and run._replace(started_at=failure.failed_at), ledger)
