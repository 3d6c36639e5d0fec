"""What every source of history yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from .._failure import TaskFailure, ending_without_policy
from ..layers import should_retry

State: TypeAlias = Literal["success", "failed", "skipped", "unfinished"]


class SourceError(Exception):
    """The source cannot be read at all. The message says what to fix."""


class Instance(NamedTuple):
    dag_id: str | None
    run_id: str | None
    task_id: str | None
    map_index: int = -1


class Attempt(NamedTuple):
    number: int
    state: State
    failure: TaskFailure | None = None  # None if it left no exception, as when killed
    start: datetime | None = None
    end: datetime | None = None
    is_unread: bool = False  # it failed, but its log does not say how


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

    @property
    def is_shown_to_policies(self) -> bool:
        return self.failure is not None and ending_without_policy(self.failure) is None

    @property
    def would_pass(self) -> bool | None:
        """By what happened, else by what its label says."""
        opinions = self.later_try_succeeded, self.should_retry, should_retry(self.label or "")
        return next((said for said in opinions if said is not None), None)


class Story(NamedTuple):
    """One task instance's failed tries, in order."""

    instance: Instance
    failures: tuple[PastFailure, ...]
    max_tries: int


@dataclass(frozen=True)
class Filter:
    dags: frozenset[str] = frozenset()
    since: datetime | None = None
    until: datetime | None = None

    def admits(self, dag_id: str | None, last_start: datetime | None = None) -> bool:
        too_early = last_start and self.since and last_start < self.since
        too_late = last_start and self.until and last_start >= self.until
        return (not self.dags or dag_id in self.dags) and not (too_early or too_late)


@dataclass
class Problems:
    """What could not be read: how much, and the first of it by name."""

    count: int = 0
    named: list[str] = field(default_factory=list)

    def add(self, where: object, why: object) -> None:
        self.absorb(Problems(1, [f"{where}: {why}"]))

    def absorb(self, other: "Problems") -> None:
        self.count += other.count
        self.named += other.named[: 1000 - len(self.named)]


# A share of a source, not yet read, that another process can be given.
Part: TypeAlias = Callable[[Problems], Iterable[Story]]


def stories_of(parts: Iterable[Part], problems: Problems) -> Iterator[Story]:
    return (story for part in parts for story in part(problems))


def story(instance: Instance, attempts: Sequence[Attempt], max_tries: int | None = None) -> Story:
    failures = tuple(_past(attempts[at:]) for at, one in enumerate(attempts) if one.state == "failed")
    # A log does not say how many retries the task had, only how many it used.
    return Story(instance, failures, attempts[-1].number - 1 if max_tries is None else max_tries)


def _past(attempts: Sequence[Attempt]) -> PastFailure:
    """The first of these, in the light of the rest."""
    failed, *later = attempts
    states = {one.state for one in later}
    is_over = bool(later) and later[-1].state != "unfinished"
    succeeded = True if "success" in states else False if is_over else None
    waste = _waste(attempts) if is_over and states <= {"failed", "unfinished"} else Waste()
    return PastFailure(failed.number, failed.failure, succeeded, waste, is_unread=failed.is_unread)


def _waste(attempts: Sequence[Attempt]) -> Waste:
    def seconds(start: datetime | None, end: datetime | None) -> float:
        return max((end - start).total_seconds(), 0) if start and end else 0

    running = sum(seconds(one.start, one.end) for one in attempts[1:])
    waiting = sum(seconds(before.end, after.start) for before, after in pairwise(attempts))
    return Waste(len(attempts) - 1, running, waiting)
