"""Each change that a rerun makes in Airflow, with the checks that come just before it."""

from collections.abc import Callable, Sequence

from .._history import Address
from .._support import utc_now
from .choices import blocked_by
from .members import Member, seen_as
from .notes import with_mark
from .roster import PAUSED, Roster
from .tasks import Run, Task

_BEFORE_A_RETRY = ("up_for_retry", "scheduled", "queued")


class Changes:
    def __init__(self, roster: Roster, say: Callable[[str], None]) -> None:
        self._roster, self._airflow, self._say = roster, roster.airflow, say
        # Each repair is made once, so that a task that Airflow will not run keeps nobody waiting.
        self._freed: set[Address] = set()
        self._unstranded: set[str] = set()

    def release(self, run: Run, chosen: Sequence[Member], is_probe: bool) -> None:
        roster, is_paused = self._roster, self._airflow.is_paused(run[0])
        in_run = self._airflow.tasks_of(run, state="upstream_failed")
        latest = [seen_as(member, self._airflow.now(member.task)) for member in chosen]
        for member in latest:
            roster.update(
                member.becomes("failed", PAUSED) if is_paused and member.role == "waiting" else member
            )
        members = [member for member in latest if member.role == "waiting" and not is_paused]
        tasks = [member.task for member in members]
        waiting = [member.task for member in roster.having("waiting", run=run) if member.task not in tasks]
        blocked = roster.may_run(blocked_by(tasks, waiting, in_run, roster.dags[run[0]]))
        for member in members:  # first, as a request that gets no answer may still have arrived
            roster.update(member.cleared(utc_now(), is_probe))
            self._say(f"{'Probing with' if is_probe else 'Clearing'} {member.task.name}.")
        self._clear([*tasks, *blocked])

    def without_retries(self, task: Task) -> Task:
        """A clear gave it all its retries anew, and each would call the service."""
        if task.state not in _BEFORE_A_RETRY:
            return task
        if self._roster.dags[task.dag_id].below([task.task_id]):
            ran = [other for other in self._airflow.cleared_by_marking(task) if other.state == "failed"]
            if ran:
                self._say(f"{task.name} keeps its retries: to stop them would run {ran[0].name} again.")
                return task
            latest = self._airflow.now(task)
            if latest.state not in _BEFORE_A_RETRY or latest.ended_tries != task.ended_tries:
                return task
        mark = self._roster.mark_for(task)._replace(
            stopped_after=task.ended_tries, of_tries=task.max_tries + 1
        )
        self._airflow.mark_failed(task, with_mark(task.note, mark))
        return self._airflow.now(task)

    def still_blocked(self, run: Run) -> list[Task]:
        """What an interrupted rerun missed, or the scheduler blocked again as it was cleared."""
        tasks, dag = self._roster.runs[run], self._roster.dags[run[0]]
        mended = [member.task for member in self._roster.having("succeeded", run=run)]
        blocked = blocked_by(mended, [task for task in tasks if task.state == "failed"], tasks, dag)
        return self._roster.may_run(task for task in blocked if task.address not in self._freed)

    def free(self, blocked: Sequence[Task]) -> None:
        self._clear(blocked)
        self._freed.update(task.address for task in blocked)

    def reopen_if_stranded(self, run: Run) -> bool:
        """The scheduler may end a run at the moment that a task of it is cleared, and never start that."""
        unscheduled = (task for task in self._roster.runs[run] if task.state == "none")
        stranded = {task.id for task in unscheduled if self._roster.is_marked(task)} - self._unstranded
        if stranded:
            self._airflow.reopen(run)
            self._unstranded |= stranded
        return bool(stranded)

    def _clear(self, tasks: Sequence[Task]) -> None:
        """One request writes one note."""
        by_note: dict[str, list[Task]] = {}
        for task in tasks:
            by_note.setdefault(with_mark(task.note, self._roster.mark_for(task)), []).append(task)
        for note, alike in by_note.items():
            self._airflow.clear(alike, note)
