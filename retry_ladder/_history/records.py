"""What every source of history yields."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from .._failure import ending_without_policy
from .._task_failure import TaskFailure
from ..layers._categories import should_retry

# "unfinished" is also a try whose log does not say how it ended.
State: TypeAlias = Literal["success", "failed", "skipped", "unfinished"]
# What is known of the task, named as in a logged decision, with `max_tries` and `logical_date`.
TaskFacts: TypeAlias = Mapping[str, Any]
NO_FACTS: TaskFacts = {}


class SourceError(Exception):
    """The source cannot be read at all. The message says what to fix."""


class Instance(NamedTuple):
    dag_id: str | None
    run_id: str | None
    task_id: str | None
    map_index: int = -1
    loop_pass: int | None = None  # from 1, in a loop of Airflow 3.4


class Logged(NamedTuple):
    """What a ladder really decided."""

    mode: str
    action: str
    applied: str
    delay_seconds: float | None
    rung: str | None
    reason: str | None


class Attempt(NamedTuple):
    number: int
    state: State
    failure: TaskFailure | None = None  # None if it left no exception, as when killed
    start: datetime | None = None
    end: datetime | None = None
    is_unread: bool = False  # it failed, but its log does not say how
    failed_at: datetime | None = None
    facts: TaskFacts = NO_FACTS
    logged: Logged | None = None
    link: str | None = None  # where a person can read it


class Waste(NamedTuple):
    retries: int = 0
    task_seconds: float = 0
    waiting_seconds: float = 0


class PastFailure(NamedTuple):
    try_number: int
    failure: TaskFailure | None
    later_try_succeeded: bool | None
    waste: Waste  # the tries after it, if they all failed too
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
    def is_shown_to_policies(self) -> bool:
        return self.failure is not None and ending_without_policy(self.failure) is None

    @property
    def would_pass(self) -> bool | None:
        """By what happened, else by what its label says."""
        opinions = self.later_try_succeeded, self.should_retry, should_retry(self.label or "")
        return next((said for said in opinions if said is not None), None)


class TaskHistory(NamedTuple):
    """One task instance's failed tries, in order."""

    instance: Instance
    failures: tuple[PastFailure, ...]
    max_tries: int  # for a try whose facts do not say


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


# A share of a source, not yet read, that another process can be given.
Part: TypeAlias = Callable[[Problems], Iterable[TaskHistory]]


def histories_of(parts: Iterable[Part], problems: Problems) -> Iterator[TaskHistory]:
    return (history for part in parts for history in part(problems))


def task_history(instance: Instance, attempts: Sequence[Attempt]) -> TaskHistory:
    # A try that was killed says little of its task, so the others speak for it. A clear raises max_tries.
    shared = {
        name: value for attempt in attempts for name, value in attempt.facts.items() if name != "max_tries"
    }
    tries = tuple(attempt._replace(facts={**shared, **attempt.facts}) for attempt in attempts)
    failures = tuple(_past(tries[at:]) for at, attempt in enumerate(tries) if attempt.state == "failed")
    # Some logs do not say how many retries the task had, only how many it used.
    return TaskHistory(instance, failures, attempts[-1].number - 1)


def _past(tries: tuple[Attempt, ...]) -> PastFailure:
    """The first of these, in the light of the rest."""
    failed, *later = tries
    states = {attempt.state for attempt in later}
    is_over = bool(later) and later[-1].state != "unfinished"
    succeeded = True if "success" in states else False if is_over else None
    waste = _waste(tries) if is_over and states <= {"failed", "unfinished"} else Waste()
    same = {name: getattr(failed, name) for name in ("is_unread", "failed_at", "facts", "logged", "link")}
    return PastFailure(failed.number, failed.failure, succeeded, waste, **same, tries=tries)


def _waste(attempts: Sequence[Attempt]) -> Waste:
    def seconds(start: datetime | None, end: datetime | None) -> float:
        return max((end - start).total_seconds(), 0) if start and end else 0

    running = sum(seconds(attempt.start, attempt.end) for attempt in attempts[1:])
    waiting = sum(seconds(before.end, after.start) for before, after in pairwise(attempts))
    return Waste(len(attempts) - 1, running, waiting)
