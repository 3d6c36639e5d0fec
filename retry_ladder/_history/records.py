"""What every source of history yields."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

from .._failure import ending_without_policy
from .._task_failure import TaskFailure
from ..layers._categories import should_retry
from .attempts import NO_FACTS, Attempt, Logged, TaskFacts
from .clears import NO_HABITS, Habits, rounds, with_clears

T = TypeVar("T")


class SourceError(Exception):
    """The source cannot be read at all. The message says what to fix."""


class Instance(NamedTuple):
    dag_id: str | None
    run_id: str | None
    task_id: str | None
    map_index: int = -1
    loop_pass: int | None = None  # from 1, in a loop of Airflow 3.4

    @property
    def task(self) -> tuple[str | None, str] | None:
        """None if its runs cannot be compared: a map index or a pass may be other work in each."""
        is_single = self.map_index < 0 and self.loop_pass is None
        return (self.dag_id, self.task_id) if self.task_id and self.run_id and is_single else None


class Waste(NamedTuple):
    retries: int = 0
    task_seconds: float = 0
    waiting_seconds: float = 0


class PastFailure(NamedTuple):
    try_number: int
    failure: TaskFailure | None
    later_try_succeeded: bool | None
    waste: Waste  # the retries after it, up to any clear, if they all failed too
    label: str | None = None
    should_retry: bool | None = None  # as the label's author says
    is_unread: bool = False
    failed_at: datetime | None = None
    facts: TaskFacts = NO_FACTS
    logged: Logged | None = None
    link: str | None = None
    tries: tuple[Attempt, ...] = ()  # this one and the later ones, where the source has them

    @property
    def operator(self) -> str | None:
        return self.facts.get("operator") or (self.failure.operator if self.failure else None)

    @property
    def is_followed_by_an_unread_try(self) -> bool:
        return self.later_try_succeeded is None and len(self.tries) > 1

    @property
    def had_no_retry_left(self) -> bool:
        return bool(self.try_number > self.facts.get("max_tries", self.try_number))

    @property
    def recovered_after_clear(self) -> bool:
        """So a person may have mended it, and its retries did not."""
        later = self.tries[1:]
        success = next((at for at, attempt in enumerate(later) if attempt.state == "success"), -1)
        return any(attempt.follows_clear for attempt in later[: success + 1])

    @property
    def is_shown_to_policies(self) -> bool:
        return self.failure is not None and ending_without_policy(self.failure) is None

    @property
    def would_pass(self) -> bool | None:
        """By what happened, else by what its label says."""
        opinions = self.later_try_succeeded, self.should_retry, should_retry(self.label or "")
        return next((said for said in opinions if said is not None), None)


class TaskHistory(NamedTuple):
    """One task instance's tries, in order."""

    instance: Instance
    failures: tuple[PastFailure, ...]  # one for each failed try, unless the filter leaves the instance out
    tries: tuple[Attempt, ...]
    position: int = 0  # in the source's own order, which the report keeps
    is_deleted: bool = (
        False  # another run has taken its ID. Only its last tries are left, so it has no history
    )

    def in_light_of(self, habits: Habits) -> "TaskHistory":
        """With the clears that only the task's other runs show."""
        if not (habits.tries and self.failures and self.failures[0].tries):
            return self
        tries = with_clears(self.tries, habits)
        return self._replace(failures=_failures(tries), tries=tries)

    def left_out(self) -> "TaskHistory":
        """No policy is asked about it, but Airflow still counts how it ended."""
        return self._replace(failures=(), tries=tuple(each._replace(failure=None) for each in self.tries))


@dataclass(frozen=True)
class Filter:
    dags: frozenset[str] = frozenset()
    since: datetime | None = None
    until: datetime | None = None

    def admits(self, dag_id: str | None, last_start: datetime | None = None) -> bool:
        too_early = last_start and self.since and last_start < self.since
        too_late = last_start and self.until and last_start >= self.until
        return (not self.dags or dag_id in self.dags) and not (too_early or too_late)


class Layout(NamedTuple):
    """What the user says of a file of errors."""

    columns: Mapping[str, str] = {}  # our name for a column, and its header there
    encoding: str | None = None


@dataclass
class Problems:
    """What could not be read: how much, and the first of it by name."""

    count: int = 0
    named: list[str] = field(default_factory=list)
    logs: int = 0
    foreign_logs: int = 0  # of those, the ones of which nothing was understood

    def add(self, where: object, why: object) -> None:
        self.absorb(Problems(1, [f"{where}: {why}"]))

    def absorb(self, other: "Problems") -> None:
        self.count += other.count
        self.named += other.named[: 1000 - len(self.named)]
        self.logs += other.logs
        self.foreign_logs += other.foreign_logs

    def require_something_read(self) -> None:
        if self.logs and self.foreign_logs == self.logs:
            raise SourceError(f"none of its {self.logs:,} task logs could be read; {self.named[0]}")


# A share of a source, not yet read, that another process can be given. It has whole tasks, one by one.
Part: TypeAlias = Callable[[Problems], Iterable[TaskHistory]]


def histories_of(parts: Iterable[Part], problems: Problems) -> Iterator[TaskHistory]:
    return (history for part in parts for history in part(problems))


def by_task(found: Iterable[T], instance_of: Callable[[T], Instance]) -> list[list[tuple[int, T]]]:
    """Each with its position. An instance that shares no history stands alone."""
    tasks: dict[object, list[tuple[int, T]]] = {}
    for position, each in enumerate(found):
        tasks.setdefault(instance_of(each).task or position, []).append((position, each))
    return list(tasks.values())


def task_history(instance: Instance, attempts: Sequence[Attempt], position: int) -> TaskHistory:
    # A try that was killed says little of its task, so the others speak for it. A clear raises max_tries.
    shared = {
        name: value for attempt in attempts for name, value in attempt.facts.items() if name != "max_tries"
    }
    told = [attempt._replace(facts={**shared, **attempt.facts}) for attempt in attempts]
    tries = with_clears(told, NO_HABITS)
    return TaskHistory(instance, _failures(tries), tries, position)


def _failures(tries: tuple[Attempt, ...]) -> tuple[PastFailure, ...]:
    return tuple(_past(tries[at:]) for at, attempt in enumerate(tries) if attempt.state == "failed")


def _past(tries: tuple[Attempt, ...]) -> PastFailure:
    """The first of these, in the light of the rest."""
    failed, *later = tries
    states = {attempt.state for attempt in later}
    is_over = bool(later) and later[-1].state != "unfinished"
    succeeded = True if "success" in states else False if is_over else None
    in_round = next(rounds(tries))
    has_ended = is_over or len(in_round) < len(tries)
    is_futile = has_ended and all(attempt.state in ("failed", "unfinished") for attempt in in_round)
    waste = _waste(in_round) if is_futile else Waste()
    same = {name: getattr(failed, name) for name in ("is_unread", "failed_at", "facts", "logged", "link")}
    return PastFailure(failed.number, failed.failure, succeeded, waste, **same, tries=tries)


def _waste(attempts: Sequence[Attempt]) -> Waste:
    def seconds(start: datetime | None, end: datetime | None) -> float:
        return max((end - start).total_seconds(), 0) if start and end else 0

    running = sum(seconds(attempt.start, attempt.end) for attempt in attempts[1:])
    waiting = sum(seconds(before.end, after.start) for before, after in pairwise(attempts))
    return Waste(len(attempts) - 1, running, waiting)
