"""How a try ended, from the events of its log."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from .._failure import TaskFailure
from .error_detail import failure_of, ran_python
from .records import State

Event: TypeAlias = Mapping[str, Any]

# How Airflow's lines begin. Only their text is relied on, as Elasticsearch drops most other fields.
_RAISED = "Task failed with exception"
_EXITED = "Task exited"
_TRIGGERED_RUN_FAILED = "DagRun finished with failed state"
_TRIGGERED_RUN_EXISTS = "Dag Run already exists, marking"
_RESCHEDULED = "Retry policy rescheduled the task"
_RETURNED = "Done. Returned value"
_DIED = (
    "Process terminated by signal",
    "Process exited abnormally",
    "Received SIGSEGV",
    "Server indicated the task shouldn't be running",
)
_STARTED, _WAITING = "::group::Pre Execute", "Waiting for dag run to complete"
_STATE_SO_FAR: dict[str, State] = {
    _STARTED: "unfinished",
    "::group::Post Execute": "success",
    "Pausing task": "unfinished",
    "Rescheduling task": "unfinished",
    _RESCHEDULED: "unfinished",
    "Skipping task": "skipped",
    "Dag Run already exists, skipping": "skipped",
    _WAITING: "unfinished",
    "DagRun finished with allowed state": "success",
}
_ALL = (_RAISED, _EXITED, _TRIGGERED_RUN_FAILED, _TRIGGERED_RUN_EXISTS, _RETURNED, *_DIED, *_STATE_SO_FAR)
_MARK = re.compile(rf'"event": ?"(?:\\n\*+ )?(?:{"|".join(map(re.escape, _ALL))})'.encode())


class Ending(NamedTuple):
    state: State
    failure: TaskFailure | None = None
    runs_python: bool = False  # it failed inside PythonOperator.execute
    returned: bool = False  # and this is what that logs when it does not


def may_matter(line: bytes) -> bool:
    """Most lines of a log need no parsing."""
    return b"SubprocessHook" in line or _MARK.search(line) is not None


def ending(events: Iterable[Event]) -> Ending:
    """A log has no mark of success. Deferrals and reschedules append to it, so the last stretch counts."""
    mark, has_died, output, returned = _STARTED, False, "", False
    failed: Ending | None = None
    for event in events:
        text, logger = str(event.get("event")), str(event.get("logger"))
        if failed:
            if logger == "task" and text.startswith(_RESCHEDULED):  # the try goes on
                failed, mark, output = None, _RESCHEDULED, ""
        elif logger != "task":
            returned = returned or text.startswith(_RETURNED)
            if logger.endswith("SubprocessHook") and not text.startswith("Command exited with"):
                output = "" if text == "Output:" else text
        elif text.startswith(_STARTED):
            mark, has_died = _STARTED, False
        elif has_died or text.lstrip("\n* ").startswith(_DIED):  # a segfault's line is a banner
            has_died = True
        elif chain := _exceptions(text, event):
            failed = Ending("failed", failure_of(chain, output), ran_python(chain))
        elif text.startswith((_RAISED, _TRIGGERED_RUN_EXISTS)):
            failed = Ending("failed")
        else:
            mark = next(filter(text.startswith, _STATE_SO_FAR), mark)
    if failed:
        return failed
    if has_died:  # after its work, it depends on whether the outcome had been sent, which is not logged
        return Ending("failed" if mark in (_STARTED, _WAITING) else "unfinished")
    return Ending(_STATE_SO_FAR[mark], returned=returned)


def _exceptions(text: str, event: Event) -> list[Any] | None:
    """The event's `error_detail`, rebuilt where a policy gets an exception that Airflow does not log."""
    if text == _RAISED:
        return event.get("error_detail")
    if text == _EXITED:
        code = event.get("exit_code")
        return [{"exc_type": "SystemExit", "exc_value": "" if code is None else code}]
    if text.startswith(_TRIGGERED_RUN_FAILED):
        dag_id, state = event.get("dag_id", "the DAG"), str(event.get("state", "failed")).upper()
        message = f"{dag_id} failed with failed state DagRunState.{state}"
        return [{"exc_type": "AirflowException", "exc_value": message}]
    return None
