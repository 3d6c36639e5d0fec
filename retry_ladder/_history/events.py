"""How a try ended, from the events of its log."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from .._failure import TaskFailure
from .._support import lookup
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
LAST_EVENTS = 2500  # of a failed try, from which its output is read
_MARK = re.compile(rf'"event": ?"(?:\\n\*+ )?(?:{"|".join(map(re.escape, _ALL))})'.encode())
_FAILURE = re.compile(rf'"event": ?"(?:{_RAISED}|{_EXITED})"'.encode())


class Ending(NamedTuple):
    state: State
    failure: TaskFailure | None = None
    runs_python: bool = False  # it failed inside PythonOperator.execute
    returned: bool = False  # and this is what that logs when it does not


def may_matter(line: bytes) -> bool:
    """Most lines of a log need no parsing."""
    return _MARK.search(line) is not None


def is_failure(line: bytes) -> bool:
    return _FAILURE.search(line) is not None


def ending(events: Iterable[Event]) -> Ending:
    """A log has no mark of success. Deferrals and reschedules append to it, so the last stretch counts."""
    mark, has_died, returned = _STARTED, False, False
    failed: Event | None = None
    before: deque[Event] = deque(maxlen=LAST_EVENTS)
    after: list[Event] = []
    for event in events:
        text, logger = str(event.get("event")), str(event.get("logger"))
        if failed and not (logger == "task" and text.startswith(_RESCHEDULED)):
            after += [event] * (len(after) < LAST_EVENTS)
        elif failed:  # the try goes on
            failed, mark, after = None, _RESCHEDULED, []
            before.clear()
        elif logger != "task":
            returned = returned or text.startswith(_RETURNED)
        elif text.startswith(_STARTED):
            mark, has_died = _STARTED, False
        elif has_died or text.lstrip("\n* ").startswith(_DIED):  # a segfault's line is a banner
            has_died = True
        elif text == _EXITED or text.startswith((_RAISED, _TRIGGERED_RUN_FAILED, _TRIGGERED_RUN_EXISTS)):
            failed = _with_exception(event)
        else:
            mark = next(filter(text.startswith, _STATE_SO_FAR), mark)
        if not failed:
            before.append(event)
    if failed:
        is_known = failed.get("error_detail") or failed["event"] == _EXITED
        failure = TaskFailure._of_events([*before, failed, *after]) if is_known else None
        if is_known and failure is None:
            raise ValueError("its error_detail is not a list of exceptions")
        return Ending("failed", failure, _ran_python(failed))
    if has_died:  # after its work, it depends on whether the outcome had been sent, which is not logged
        return Ending("failed" if mark in (_STARTED, _WAITING) else "unfinished")
    return Ending(_STATE_SO_FAR[mark], returned=returned)


def _with_exception(event: Event) -> Event:
    """A policy is given an exception for a triggered run that failed, which Airflow does not log."""
    if not event["event"].startswith(_TRIGGERED_RUN_FAILED):
        return event
    dag_id, state = event.get("dag_id", "the DAG"), str(event.get("state", "failed")).upper()
    raised = {
        "exc_type": "AirflowException",
        "exc_value": f"{dag_id} failed with failed state DagRunState.{state}",
    }
    return {**event, "event": _RAISED, "error_detail": [raised]}


def _ran_python(event: Event) -> bool:
    frames = lookup(event, "error_detail.0.frames") or ()
    return any(
        frame.get("name") == "execute" and frame.get("filename", "").endswith("operators/python.py")
        for frame in frames
    )
