"""How a try ended, from the events of its Airflow 3 log."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeAlias

from .._airflow import PRE_EXECUTE, RUN_MARKS, RunStarts
from .._runtime import EVENT
from .._support import lookup
from .._task_failure import TaskFailure
from .attempts import NO_FACTS, Logged, State, TaskFacts
from .logged import read_decision
from .moments import moment

Event: TypeAlias = Mapping[str, Any]

# How Airflow's lines begin. Only their text is relied on, as Elasticsearch drops most other fields.
_RAISED = "Task failed with exception"
_EXITED = "Task exited"
_TRIGGERED_RUN_FAILED = "DagRun finished with failed state"
_TRIGGERED_RUN_EXISTS = "Dag Run already exists, marking"
_RESCHEDULED = "Retry policy rescheduled the task"
_RETURNED = "Done. Returned value"
TOLD_TO_STOP = "Server indicated the task shouldn't be running"
POLICY_DECIDED = "Retry policy decision"  # by any policy, if it gave a reason
_DIED = (
    "Process terminated by signal",
    "Process exited abnormally",
    "Received SIGSEGV",
    TOLD_TO_STOP,
)
_STARTED, _WAITING = PRE_EXECUTE, "Waiting for dag run to complete"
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
# Before Airflow 3.2 a log has no groups, so a success shows only in what comes after the task's work.
_WORK_IS_DONE = (
    _RETURNED,
    "Pushing xcom",
    "Command exited with return code 0",
    "Success criteria met",
    "Task instance in success state",  # the example listener's
)
_FAILED = (_RAISED, _TRIGGERED_RUN_FAILED, _TRIGGERED_RUN_EXISTS)
MARKS = (*_FAILED, _EXITED, *_WORK_IS_DONE, *_DIED, *_STATE_SO_FAR, *RUN_MARKS, EVENT)
LAST_EVENTS = 2500  # of a failed try, from which its output is read
_MARK = re.compile(rf'"event": ?"(?:\\n\*+ )?(?:{"|".join(map(re.escape, MARKS))})')
_MAX_TRIES = re.compile(r"\bmax_tries=(\d{1,9})\b")  # "Pushing xcom" prints the task instance
_DECIDED_BY = re.compile(r'"decided_by": "(\w+)"')
_CLOCKS_APART = timedelta(seconds=5)  # the scheduler's and a worker's
_FAILURE = re.compile(rf'"event": ?"(?:{_RAISED}|{_EXITED})"')


class Ending(NamedTuple):
    state: State
    failure: TaskFailure | None = None
    runs_python: bool = False  # it failed inside PythonOperator.execute
    returned: bool = False  # and this is what that logs when it does not
    failed_at: datetime | None = None
    facts: TaskFacts = NO_FACTS
    logged: Logged | None = None
    trouble: str = ""
    restarted_at: datetime | None = None  # if an earlier run with the same ID wrote to this log too
    decided_by: str | None = None  # whose rule the logged decision was

    def is_older_than(self, began: datetime | None) -> bool:
        """So the try that began then wrote nothing to this log."""
        return bool(began and self.failed_at and began - self.failed_at > _CLOCKS_APART)


def may_matter(line: str) -> bool:
    """Most lines of a log need no parsing."""
    return _MARK.search(line) is not None


def is_failure(line: str) -> bool:
    return "Task " in line and _FAILURE.search(line) is not None


def ending(events: Iterable[Event]) -> Ending:
    """A log has no mark of success. Reschedules and re-created runs append, so the last stretch counts."""
    mark, has_died, returned, has_groups, is_done, decision = _STARTED, False, False, False, False, ""
    failed: Event | None = None
    before: deque[Event] = deque(maxlen=LAST_EVENTS)
    after: list[Event] = []
    runs, has_started, restarted_at, told = RunStarts(), False, None, NO_FACTS
    for event in events:
        text, logger = str(event.get("event")), "print" if event.get("chan") else str(event.get("logger"))
        if runs.is_start(text, logger, event.get("ti_id")):
            restarted_at, has_started = moment(event.get("timestamp")) if has_started else None, True
            mark, has_died, returned, is_done, decision = _STARTED, False, False, False, ""
            failed, after, told = None, [], NO_FACTS
            before.clear()
        if logger == "task" and (limit := _MAX_TRIES.search(str(event.get("ti", "")))):
            told = {"max_tries": int(limit[1])}
        if logger == "retry_ladder" and text.startswith(EVENT):
            decision = text
        if not (failed or has_groups) and text.startswith(_WORK_IS_DONE):
            is_done = returned = True
        if failed and not (logger == "task" and text.startswith(_RESCHEDULED)):
            after += [event] * (len(after) < LAST_EVENTS)
        elif failed:  # the try goes on
            failed, mark, after, decision = None, _RESCHEDULED, [], ""
            before.clear()
        elif logger != "task":
            returned = returned or text.startswith(_RETURNED)
        elif text.startswith(_STARTED):
            mark, has_died, has_groups = _STARTED, False, True
        elif has_died or text.lstrip("\n* ").startswith(_DIED):  # a segfault's line is a banner
            has_died = True
        elif text == _EXITED or text.startswith(_FAILED):
            failed = _with_exception(event)
        else:
            mark = next(filter(text.startswith, _STATE_SO_FAR), mark)
        if is_done and not has_groups and mark != _STARTED and _STATE_SO_FAR[mark] == "unfinished":
            # It paused or waits: only what is logged after that tells of its end.
            is_done, mark = (True, _STARTED) if text.startswith(_WORK_IS_DONE) else (False, mark)
        if not failed:
            before.append(event)
    if failed:
        is_known = failed.get("error_detail") or failed["event"] == _EXITED
        failure = TaskFailure._of_events([*before, failed, *after]) if is_known else None
        if is_known and failure is None:
            raise ValueError("its error_detail is not a list of exceptions")
        logged, facts, trouble = read_decision(decision)
        at = moment(failed.get("timestamp"))
        end = Ending("failed", failure, _ran_python(failed), False, at, facts, logged, trouble)
        end = end._replace(decided_by=whose[1] if (whose := _DECIDED_BY.search(decision)) else None)
    elif has_died:  # after its work, it depends on whether the outcome had been sent, which is not logged
        end = Ending("failed" if mark in (_STARTED, _WAITING) and not is_done else "unfinished")
    elif is_done and mark == _STARTED and not has_groups:
        end = Ending("success", returned=True)
    else:
        end = Ending(_STATE_SO_FAR[mark], returned=returned)
    return end._replace(restarted_at=restarted_at, facts={**told, **end.facts})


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
