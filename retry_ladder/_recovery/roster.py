"""The tasks that a rerun is about. Nothing here changes Airflow."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from .._history import Address, Filter, moment
from .._support import utc_now
from .causes import Trouble
from .choices import below_any, blocked_by
from .deployment import Deployment
from .guards import NO_RETRIES, reason_to_leave
from .listing import Case, Track, grouped, read, troubled
from .members import Member, Role
from .notes import Mark, mark_in
from .tasks import UNFINISHED, Dag, Run, Task

PAUSED = "its DAG is paused or gone; unpause it, and run this again"
_SPENT = "it failed again after --include; to run it once more, clear it in Airflow"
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
        self.since = given = f"{only.since:%Y-%m-%dT%H:%MZ}" if only.since else ""
        tasks = self._candidates(only)
        # `--since 1h` has moved on since an interrupted rerun began. What that leaves out must not go unsaid.
        earlier = (mark.since for task in tasks if (mark := self._mark_of(task)) and mark.since)
        if (earliest := min(earlier, default=self.since)) < self.since and (start := moment(earliest)):
            self.since, tasks = earliest, self._candidates(Filter(only.dags, start))
        self._cases = {case.task.address: case for case in read(airflow, tasks, track)}
        self.trouble = self._trouble()
        if not any(
            self._is_too_early(member.task) for member in self._admit(track) if member.role == "failed"
        ):
            self.since = given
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
        return self._mark_of(task) is not None

    def mark_for(self, task: Task) -> Mark:
        return Mark(self.cause_id, since=self.since, was_named=_name(task) in self._names)

    def _mark_of(self, task: Task) -> Mark | None:
        mark = mark_in(task.note)
        return mark if mark and mark.cause_id == self.cause_id else None

    def loose_ends(self) -> list[Member]:
        """The tasks that are no members, but that whoever reads the outcome would miss."""
        found = {}
        for run, tasks in self.runs.items():
            mended, dag = [member.task for member in self.having("succeeded", run=run)], self.dags[run[0]]
            blockers = {name: dag.below([name]) for name in {t.task_id for t in tasks if t.state == "failed"}}
            for task in blocked_by(mended, [], tasks, dag):
                above = ", ".join(sorted(name for name, below in blockers.items() if task.task_id in below))
                found[task.address] = Member(task, "left", f"it is blocked by {above or 'another task'}")
        for address, (task, failure) in self._cases.items():
            if failure.is_unreadable:
                role: Role = "failed" if task.run in self.runs else "left"
                found[address] = Member(task, role, f"it may have this cause too. {failure.trouble.error}")
        return [member for address, member in found.items() if address not in self.members]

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

    def _candidates(self, only: Filter) -> list[Task]:
        """With those that an interrupted rerun has mended, as it may have left work downstream of them."""
        tasks, since = troubled(self.airflow, only), only.since and only.since.isoformat()
        retried = self.airflow.tasks(only.dags, state="success", try_number=_RETRIED, end_date_gte=since)
        return [*tasks, *filter(self.is_marked, retried)]

    def _on_the_cause(self) -> list[Case]:
        """Errors that name no host may have joined another cause since their own ID was shown."""
        joined = (
            case
            for outage in grouped(self._cases.values())
            if outage.cause.id == self.cause_id
            for case in outage.cases
        )
        return [*joined] or [
            case for case in self._cases.values() if case.failure.trouble.cause.id == self.cause_id
        ]

    def _trouble(self) -> Trouble:
        named = (outage.trouble for outage in grouped(self._on_the_cause()))
        marked = (case.failure.trouble for case in self._cases.values() if self.is_marked(case.task))
        if trouble := next(named, None) or next(marked, None):
            return trouble
        raise UnknownName(
            f"no task is failed or retrying on the cause {self.cause_id}; "
            "retry-ladder failed lists the causes, given the same --since and --dag"
        )

    def _admit(self, track: Track) -> list[Member]:
        on_it = {case.task.address for case in self._on_the_cause()}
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

    def _is_too_early(self, task: Task) -> bool:
        """For --since. A failure downstream of the cause may have any date."""
        is_listed = task.address in self._cases
        return bool(is_listed and self._only.since and task.end and task.end < self._only.since)

    def _member(self, case: Case, has_had_its_turn: bool) -> Member:
        task, failure = case
        has_place = failure.trouble.cause.place == self.trouble.cause.place
        was_run_by_name = (self._mark_of(task) or Mark("")).was_named  # a name is good for one more run
        is_named = _name(task) in self._names and not was_run_by_name
        member = Member(task, "waiting", is_named=is_named, names_the_place=has_place)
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
            is_spent = was_run_by_name and _name(task) in self._names
            return member.becomes("failed", _SPENT) if is_spent else member.becomes("left", guard)
        if self._is_too_early(task):
            return member.becomes("failed", f"an earlier rerun covered it; for it, give --since {self.since}")
        return member.becomes("failed", PAUSED) if self.dags[task.dag_id].is_paused else member


def _name(task: Task) -> str:
    return f"{task.dag_id}.{task.task_id}"


def _version(task: Task) -> tuple[Address, int, bool]:
    return task.address, task.ended_tries, task.state == "failed"


def _quietly(steps: Iterable[object], _: int | None) -> Sequence[object]:
    return list(steps)
