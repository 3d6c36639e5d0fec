"""What each task is to a rerun, and how that changes with what Airflow shows of it."""

from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from .causes import Trouble
from .endings import LastFailure
from .tasks import UNFINISHED, Task

Role: TypeAlias = Literal[
    "waiting",  # to be cleared
    "cleared",
    "retrying",  # by itself. It waits if its retries run out
    "watched",  # someone else has changed it
    "succeeded",
    "left",
    "failed",
]
UNDER_WAY: tuple[Role, ...] = ("cleared", "retrying", "watched")
PROBES_A_TASK = 3  # then another has its turn, in case the fault is the task's own
CHANGED = "it changed after it was listed"


class Member(NamedTuple):
    task: Task
    role: Role
    why: str = ""  # it was left, or has failed
    is_named: bool = False
    is_downstream: bool = False  # it failed on something else, below a task of the cause
    names_the_place: bool = True
    is_probe: bool = False
    probes: int = 0
    judged_tries: int = 0
    cleared_id: str | None = None
    cleared_at: datetime | None = None

    def becomes(self, role: Role, why: str = "") -> "Member":
        return self._replace(role=role, why=why)

    def cleared(self, now: datetime, is_probe: bool) -> "Member":
        return self._replace(
            role="cleared",
            is_probe=is_probe,
            probes=self.probes + is_probe,
            judged_tries=self.task.ended_tries,
            cleared_id=self.task.id,
            cleared_at=now,
        )

    def has_new_failure(self, task: Task) -> bool:
        if self.role == "retrying":
            return task.state == "failed"
        is_new = task.ended_tries > self.judged_tries and task.state in ("failed", *UNFINISHED)
        return self.role == "cleared" and is_new

    def is_on(self, outage: Trouble, failure: LastFailure) -> bool:
        """While the service is not known to be back, any sign that it is not will do."""
        if self.role == "cleared" and not self.is_probe:
            return failure.trouble.repeats(outage)
        return failure.trouble.continues(outage) or not failure.is_read


def seen_as(member: Member, task: Task) -> Member:
    """For a task with no new failure."""
    before, member = member.task, member._replace(task=task)
    if task.state == "success":
        return member.becomes("succeeded")
    if task.state in ("skipped", "removed"):
        return member.becomes("left", f"it was {task.state}")
    if member.role == "waiting" and (task.id, task.state) != (before.id, before.state):
        member = member.becomes("retrying") if member.is_named else member.becomes("watched", CHANGED)
    if member.role == "cleared" and task.id == member.cleared_id:  # the request never arrived
        return member.becomes("waiting")
    is_lost = task.state == "upstream_failed" or (task.state == "failed" and member.role != "retrying")
    if is_lost and member.role in UNDER_WAY:
        return member.becomes("failed", f"{CHANGED}, and is {task.state.replace('_', ' ')} now")
    return member


def after_failure(
    member: Member, task: Task, failure: LastFailure, outage: Trouble, guard: str | None
) -> Member:
    """`guard` is a reason not to run it again."""
    is_on_it, is_ours = member.is_on(outage, failure), member.role == "cleared"
    member = member._replace(task=task, judged_tries=task.ended_tries)
    if task.state != "failed":
        return member
    had_bad_luck = member.is_probe and failure.trouble.is_transient and member.probes < PROBES_A_TASK
    if not (is_on_it or had_bad_luck):  # a probe's retries were taken from it, so it is owed another try
        return member.becomes("failed", f"it failed on something else: {failure.trouble.error}")
    if guard and is_ours:  # a name is good for one more run
        return member.becomes("failed", f"it failed again, and {guard}")
    return member.becomes("left", guard) if guard and not member.is_named else member.becomes("waiting")
