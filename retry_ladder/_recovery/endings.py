"""A task's last failed try: what went wrong, and what made it the last."""

import threading
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from .._failure import ending_without_policy
from .._history import BAD_ANSWER, POLICY_DECIDED, TOLD_TO_STOP, Ending, Event, brief, ending, status_of
from .causes import Cause, Trouble, trouble_of
from .deployment import Deployment
from .notes import mark_in
from .tasks import Task

EndedBy: TypeAlias = Literal[
    "retries",  # they were used up
    "default_ladder",
    "variable_rule",
    "author",
    "policy",  # not a ladder, or one that does not say whose rule it was
    "exception",  # one that Airflow never retries
    "outside",  # a person, a timeout of the run, or a policy that gave no reason
    "rerun",
    "unknown",
]

_KILLED = Trouble(Cause("killed"), "The task's process was killed, or exited with no error.")
_UNREAD = Cause("unread")
_NO_ERROR = "The log shows no error: the task was marked failed, its worker was lost, or the log is gone."
_PARSING = threading.Lock()  # readers load on first use, and threads that import at once can deadlock


class LastFailure(NamedTuple):
    trouble: Trouble
    try_number: int
    ended_by: EndedBy = "unknown"  # of meaning only for a task that is failed
    failed_at: datetime | None = None
    retries: int | None = None  # as a ladder logged them

    @property
    def is_read(self) -> bool:
        return self.trouble.cause != _UNREAD

    @property
    def is_unreadable(self) -> bool:
        """Unlike a log with no error in it."""
        return not self.is_read and self.trouble.error != _NO_ERROR


def last_failure(airflow: Deployment, task: Task) -> LastFailure:
    mark, newest = mark_in(task.note), task.ended_tries - (task.state == "success")
    if (
        mark
        and task.state == "failed"
        and mark.of_tries == task.max_tries + 1
        and newest <= mark.stopped_after + 1
    ):
        return _read(airflow, task, mark.stopped_after)._replace(ended_by="rerun")
    last = _read(airflow, task, newest)
    # The try that a rerun stopped may have a number, though it never ran.
    may_follow_a_stop = mark and task.state != "failed" and newest > 1
    return _read(airflow, task, newest - 1) if may_follow_a_stop and not last.is_read else last


def _read(airflow: Deployment, task: Task, number: int, may_ask_again: bool = True) -> LastFailure:
    why = _NO_ERROR
    try:
        events = list(airflow.log(task.address, number)) if number else []
        with _PARSING:
            end = ending(events)
            is_this_try = task.state == "failed" and number == task.try_number
            if end.state == "failed" and not (is_this_try and end.is_older_than(task.start)):
                trouble = trouble_of(end.failure, task) if end.failure else _KILLED
                told = _ended_by(end, events, task), end.failed_at or task.end, end.facts.get("retries")
                return LastFailure(trouble, number, *told)
    except BAD_ANSWER as error:
        if may_ask_again and status_of(error) not in (403, 404):
            return _read(airflow, task, number, may_ask_again=False)
        trouble_told = "this token may not read it" if status_of(error) == 403 else brief(error)
        why = f"The log could not be read: {trouble_told}."
    return LastFailure(Trouble(_UNREAD, why), number, "unknown", task.end)


def _ended_by(end: Ending, events: Sequence[Event], task: Task) -> EndedBy:
    if end.failure and ending_without_policy(end.failure):
        return "exception"
    if end.logged and end.logged.applied == "fail":
        known: tuple[EndedBy, ...] = ("default_ladder", "variable_rule", "author")
        return next((name for name in known if name == end.decided_by), "policy")
    if any(event.get("event") == POLICY_DECIDED and event.get("action") == "fail" for event in events):
        return "policy"
    was_stopped = any(str(event.get("event")).startswith(TOLD_TO_STOP) for event in events)
    return "outside" if was_stopped or task.try_number <= task.max_tries else "retries"
