"""Why a failed task must not be run again, unless it is asked for by name."""

from collections.abc import Sequence

from .endings import EndedBy
from .listing import Case
from .tasks import Dag, Task

NO_RETRIES = "it has retries=0, so it may not be safe to run twice"
_ENDINGS: dict[EndedBy, str] = {
    "author": "its author's rule ended it",
    "variable_rule": "a rule in the Variable retry_ladder_rules ended it",
    "policy": "a retry policy ended it",
    "exception": "it raised AirflowFailException, or another error that Airflow never retries",
    "outside": "a person, a timeout or a retry policy ended it before its retries did",
    "unknown": "its log does not show what ended it",
}


def reason_to_leave(case: Case, dag: Dag, in_its_run: Sequence[Task]) -> str | None:
    task, failure = case
    if task.task_id not in dag.tasks:
        return "it is no longer in its DAG, or this token may not read the DAG"
    # A clear raises max_tries, so only the DAG and the log still show that there were no retries.
    if 0 in (dag.tasks[task.task_id].retries, task.max_tries, failure.retries):
        return NO_RETRIES
    if failure.ended_by in _ENDINGS:
        return _ENDINGS[failure.ended_by]
    if _is_torn_down(task, dag, in_its_run):
        return "its teardown has run; clear it in Airflow, which runs its setup again"
    return None


def _is_torn_down(task: Task, dag: Dag, in_its_run: Sequence[Task]) -> bool:
    teardowns = {
        name for name in dag.below([task.task_id]) if name in dag.tasks and dag.tasks[name].is_teardown
    }
    if not teardowns:
        return False
    done = {other.task_id for other in in_its_run if other.state in ("success", "failed")} & teardowns
    setups = (name for name, settings in dag.tasks.items() if settings.children & done)
    return task.task_id in dag.below(setups)
