"""Generated earlier runs."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Literal, TypeAlias

from hypothesis import strategies as st

from .._airflow.runs import ThisRun, this_run
from .._knowledge.sighting import Sighting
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
        when = failure.failed_at - timedelta(days)
        seen = Sighting("") if ending == "another error" else failure._sighting._replace(may_pass=False)
        a_try = partial(TaskRuns, ledger, ThisRun(f"earlier_{days}", when), partial(Sighting, *seen), when)
        if ending != "success":
            a_try().note_retry()
        if ending in ("same error", "another error"):
            a_try().note_ending(used_retries=True)
        ledger.set_state(f"earlier_{days}", "success" if ending in ("success", "recovered") else "failed")
    return failure._in_run(run and run._replace(started_at=failure.failed_at), ledger)
