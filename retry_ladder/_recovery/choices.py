"""Which tasks a rerun clears next, and when."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from .members import PROBES_A_TASK, UNDER_WAY, Member
from .tasks import FINISHED, NOT_STARTED, Dag, Run, Task

_LONGEST_WAIT = timedelta(minutes=5)
_STUCK_AFTER = timedelta(minutes=3)  # as behind a full pool, or depends_on_past
_SCHEDULED_WITHIN = timedelta(seconds=10)
_UNMAPPED = (-1, None)


class Pace(NamedTuple):
    wait: timedelta = timedelta(seconds=20)
    at_once: int = 5
    give_up_after: timedelta = timedelta(hours=2)

    def wait_after(self, failed_probes: int) -> timedelta:
        """
        >>> [Pace().wait_after(count).seconds for count in (1, 2, 3, 8, 5000)]
        [20, 30, 45, 300, 300]
        """
        return min(self.wait * 1.5 ** min(failed_probes - 1, 30), max(self.wait, _LONGEST_WAIT))


def below_any(tasks: Iterable[Task], dags: Mapping[str, Dag]) -> Callable[[Task], bool]:
    """Whether a task is downstream of one of these, in the same run, and the same index of a mapped group."""
    positions: dict[tuple[Run, str], set[object]] = {}
    for task in tasks:
        positions.setdefault((task.run, task.task_id), set()).add(task.position)
    above: dict[tuple[Run, str], set[object]] = {}
    for (run, task_id), found in positions.items():
        for child in dags[run[0]].below([task_id]):
            above.setdefault((run, child), set()).update(found)

    def is_below(task: Task) -> bool:
        found = above.get((task.run, task.task_id), set())
        return bool(found) and (
            task.position == _UNMAPPED or not found.isdisjoint((_UNMAPPED, task.position))
        )

    return is_below


def ready(members: Sequence[Member], dags: Mapping[str, Dag]) -> list[Member]:
    """Those that wait for nothing upstream, from the oldest run on, which depends_on_past needs."""
    is_held = below_any((m.task for m in members if m.role in ("waiting", "failed", *UNDER_WAY)), dags)
    is_mended = below_any((m.task for m in members if m.role == "succeeded"), dags)
    free = (m for m in members if m.role == "waiting" and not is_held(m.task))
    return sorted((m for m in free if is_mended(m.task) or not m.is_downstream), key=_age)


def best_probe(members: Sequence[Member], dags: Mapping[str, Dag]) -> Member | None:
    """Best is one whose retries can be stopped, and that fails soon."""
    oldest = {(m.task.dag_id, m.task.task_id): m.task.run for m in reversed(ready(members, dags))}
    failed: dict[Run, set[str]] = {}
    for task in (m.task for m in members if m.task.state == "failed"):
        failed.setdefault(task.run, set()).add(task.task_id)

    def cost(member: Member) -> tuple[object, ...]:
        task, dag = member.task, dags[member.task.dag_id]
        has_failed_below = not dag.below([task.task_id]).isdisjoint(failed[task.run])
        retries_at_once = (
            task.task_id in dag.tasks and dag.tasks[task.task_id].retry_delay.total_seconds() < 3
        )
        is_later = oldest[task.dag_id, task.task_id] != task.run
        took = task.end - task.start if task.start and task.end else timedelta()
        turn, is_unsure = member.probes // PROBES_A_TASK, not member.names_the_place
        return (
            member.is_named,
            has_failed_below,
            turn,
            is_later,
            is_unsure,
            retries_at_once,
            -member.probes,
            took,
        )

    return min((m for m in ready(members, dags) if not m.is_downstream), key=cost, default=None)


def in_flight(members: Iterable[Member]) -> list[Member]:
    return [member for member in members if member.role == "cleared" and member.task.state != "up_for_retry"]


def is_stuck(member: Member, now: datetime) -> bool:
    return member.task.state in NOT_STARTED and now - (member.cleared_at or now) > _STUCK_AFTER


def is_unscheduled(member: Member, now: datetime) -> bool:
    return member.task.state == "none" and now - (member.cleared_at or now) > _SCHEDULED_WITHIN


def blocked_by(
    tasks: Sequence[Task], waiting: Sequence[Task], in_run: Sequence[Task], dag: Dag
) -> list[Task]:
    """What did not run because of these. What a waiting task also blocks is cleared with that one."""
    names = dag.below(task.task_id for task in tasks) - dag.below(task.task_id for task in waiting)
    return [task for task in in_run if task.state == "upstream_failed" and task.task_id in names]


def still_to_run(members: Sequence[Member], in_run: Sequence[Task], dags: Mapping[str, Dag]) -> list[Task]:
    """Downstream of what has succeeded, unless it also waits for a task that was left to its retries."""
    is_mended = below_any((m.task for m in members if m.role == "succeeded"), dags)
    is_later = below_any((m.task for m in members if m.role == "left" and m.task.state not in FINISHED), dags)
    return [task for task in in_run if task.state not in FINISHED and is_mended(task) and not is_later(task)]


def _age(member: Member) -> tuple[datetime, str]:
    return member.task.run_after or datetime.min.replace(tzinfo=UTC), member.task.name
