"""One try of a task, as a source tells of it."""

from collections.abc import Mapping
from datetime import datetime
from math import inf
from typing import Any, Literal, NamedTuple, TypeAlias

from .._airflow import OwnDelays
from .._task_failure import TaskFailure

# "unfinished" is also a try whose log does not say how it ended.
State: TypeAlias = Literal["success", "failed", "skipped", "unfinished"]
# What is known of the task, named as in a logged decision, with `max_tries` and `logical_date`.
TaskFacts: TypeAlias = Mapping[str, Any]
NO_FACTS: TaskFacts = {}


class Logged(NamedTuple):
    """What a ladder really decided."""

    mode: str
    action: str
    applied: str
    delay_seconds: float | None
    rung: str | None
    reason: str | None
    applied_delay_seconds: float | None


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
    follows_clear: bool = False
    max_tries: int = 0  # as told, or else as the other tries suggest
    is_last: bool = False  # if it failed, no retry followed


def own_delays_in(facts: TaskFacts) -> OwnDelays | None:
    base, growth = facts.get("retry_delay"), facts.get("retry_exponential_backoff")
    factor = 2 if growth is True else growth or 0
    return None if base is None else OwnDelays(base, factor, facts.get("max_retry_delay") or inf)


def wait_between(before: Attempt, after: Attempt) -> float | None:
    """In seconds."""
    return max((after.start - before.end).total_seconds(), 0) if before.end and after.start else None
