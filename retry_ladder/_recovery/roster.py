"""The tasks that a rerun is about. Nothing here changes Airflow."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from .._history import Address, Filter
from .._support import utc_now
from .causes import Trouble
from .choices import below_any, blocked_by
from .deployment import Deployment
from .guards import NO_RETRIES, reason_to_leave
from .listing import Case, Track, grouped, read, troubled
from .members import Member, Role
from .notes import mark_in
from .tasks import UNFINISHED, Dag, Run, Task

PAUSED = "its DAG is paused or gone; unpause it, and run this again"
_RETRIED = range(2, 200)  # the API filters try numbers only by a list
_SLOW_COMMIT = timedelta(minutes=1)


class UnknownName(Exception):
    """A cause or a task that was asked for is not there."""


class Roster:
    def __init__(self, airflow: Deployment, only: Filter, cause_id: str, names: Iterable[str], track: Track):
        self.airflow, self.cause_id, self._only, self._names = airflow, cause_id, only, frozenset(names)
        self.members: dict[Address, Member] = {}
        self.dags: dict[str, Dag] = {}
        self.runs: dict[Run, list[Task]] = {}  # as last read
        tasks = [*troubled(airflow, only), *self._already_rerun()]
        self._cases = {case.task.address: case for case in read(airflow, tasks, track)}
        self.trouble = self._trouble()
        self._admit(track)
        if unknown := self._names - {_name(task) for tasks in self.runs.values() for task in tasks}:
            raise UnknownName(f"--include {min(unknown)} is no DAG.TASK in the runs of this cause")

    def having(self, *roles: Role, run: Run | None = None) -> list[Member]:
        return [m for m in self.members.values() if m.role in roles and run in (None, m.task.run)]

    def update(self, member: Member) -> None:
        self.members[member.task.address] = member

    def look_again(self) -> list[Member]:
        """Admits and gives the tasks that have met the cause since."""
        latest = max((case.task.end for case in self._cases.values() if case.task.end), default=None)
        recent = Filter(self._only.dags, latest - _SLOW_COMMIT if latest else self._only.since)
        known = {_version(case.task) for case in self._cases.values()}
        new = (task for task in troubled(self.airflow, recent) if _version(task) not in known)
        cases = read(self.airflow, [task for task in new if task.address not in self.members], _quietly)
        self._cases |= {case.task.address: case for case in cases}
        return self._admit(_quietly)

    def read_run(self, run: Run) -> list[Task]:
        if run[0] not in self.dags:
            self.dags[run[0]] = self.airflow.dag(run[0])
        self.runs[run] = self.airflow.tasks_of(run)
        return self.runs[run]

    def is_marked(self, task: Task) -> bool:
        mark = mark_in(task.note)
        return mark is not None and mark.cause_id == self.cause_id

    def guard(self, case: Case) -> str | None:
        return reason_to_leave(case, self.dags[case.task.dag_id], self.runs[case.task.run])

    def admit_failed_below(self, run: Run) -> None:
        """One that ran without its input is run again. One that failed since it had its input is not."""
        mended = self.having("succeeded", run=run)
        to_mend = self.having("waiting", "cleared", "retrying", run=run)
        is_below, lacks_input = (below_any((m.task for m in ms), self.dags) for ms in (mended, to_mend))
        began = min((m.task.start for m in mended if m.task.start), default=None)
        failed = (
            task for task in self.runs[run] if task.state == "failed" and task.address not in self.members
        )
        for case in read(
            self.airflow, [task for task in failed if is_below(task) or lacks_input(task)], _quietly
        ):
            is_new = not lacks_input(case.task) and bool(began and case.task.end and case.task.end > began)
            if not (is_new and case.failure.trouble.repeats(self.trouble)):  # look_again admits that one
                self.update(self._member(case, has_had_its_turn=is_new)._replace(is_downstream=True))

    def may_run(self, blocked: Iterable[Task]) -> list[Task]:
        """A task with no retries may have its first run, but no second."""
        allowed = []
        for task in blocked:
            settings = self.dags[task.dag_id].tasks.get(task.task_id)
            is_guarded = (
                task.try_number and not (settings and settings.retries) and _name(task) not in self._names
            )
            if is_guarded and self.airflow.has_run(task):
                self.update(Member(task, "left", NO_RETRIES))
            else:
                allowed.append(task)
        return allowed

    def blocked(self) -> list[Task]:
        """All that will get its turn as the members succeed."""
        found = []
        for run, tasks in self.runs.items():
            members = self.having("waiting", "cleared", "retrying", "succeeded", run=run)
            found += blocked_by([member.task for member in members], [], tasks, self.dags[run[0]])
        return self.may_run(found)

    def _already_rerun(self) -> list[Task]:
        """An interrupted rerun may have left work downstream of them."""
        since = self._only.since and self._only.since.isoformat()
        retried = self.airflow.tasks(
            self._only.dags, state="success", try_number=_RETRIED, end_date_gte=since
        )
        return [*filter(self.is_marked, retried)]

    def _trouble(self) -> Trouble:
        outages = grouped(self._cases.values())
        named = (outage.trouble for outage in outages if outage.cause.id == self.cause_id)
        marked = (case.failure.trouble for case in self._cases.values() if self.is_marked(case.task))
        if trouble := next(named, None) or next(marked, None):
            return trouble
        raise UnknownName(
            f"no task is failed or retrying on the cause {self.cause_id}; "
            "retry-ladder failed lists the causes, given the same --since and --dag"
        )

    def _admit(self, track: Track) -> list[Member]:
        outages = (outage for outage in grouped(self._cases.values()) if outage.cause.id == self.cause_id)
        on_it = {case.task.address for outage in outages for case in outage.cases}
        new: dict[Run, list[Case]] = {}
        for address, case in self._cases.items():
            if address not in self.members and (address in on_it or self.is_marked(case.task)):
                new.setdefault(case.task.run, []).append(case)
        for run in track(new, len(new)):
            self.read_run(run)
            for case in new[run]:
                is_on_it = case.failure.trouble.continues(self.trouble) or not case.failure.is_read
                self.update(self._member(case, has_had_its_turn=not is_on_it))
            self.admit_failed_below(run)
        return [self.members[case.task.address] for cases in new.values() for case in cases]

    def _member(self, case: Case, has_had_its_turn: bool) -> Member:
        task, failure = case
        has_place = failure.trouble.cause.place == self.trouble.cause.place
        member = Member(task, "waiting", is_named=_name(task) in self._names, names_the_place=has_place)
        if task.state == "success":
            return member.becomes("succeeded")
        if task.state in UNFINISHED and not self.is_marked(task):
            return member.becomes("retrying")
        if task.state in UNFINISHED:
            judged = task.ended_tries - (task.state == "up_for_retry")
            return member.cleared(utc_now(), not has_had_its_turn)._replace(
                judged_tries=judged, cleared_id=None
            )
        if has_had_its_turn:
            return member.becomes("failed", f"it failed on something else: {failure.trouble.error}")
        if (guard := self.guard(case)) and not member.is_named:
            return member.becomes("left", guard)
        return member.becomes("failed", PAUSED) if self.dags[task.dag_id].is_paused else member


def _name(task: Task) -> str:
    return f"{task.dag_id}.{task.task_id}"


def _version(task: Task) -> tuple[Address, int, bool]:
    return task.address, task.ended_tries, task.state == "failed"


def _quietly(steps: Iterable[object], _: int | None) -> Sequence[object]:
    return list(steps)
