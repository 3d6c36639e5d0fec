"""What the layers above have put in force. It is no fact about the failure, so it travels apart from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from .._failure import Preparation, TaskFailure
from .._stores import Session, Store
from .._support import Deadline
from ._trace import Kind, Trace


class StandIn(Protocol):
    """The outside world, in a test or a replay."""

    @property
    def store(self) -> Store:
        """Used in place of every other."""

    def ask(self, model: Any, failure: TaskFailure, deadline: Deadline) -> Any:
        """Reply in a remote model's place."""

    def report(self, trace: Trace, crash: BaseException) -> None:
        """Learn what a rung raised, of which the trace has only the text."""


class Scope(NamedTuple):
    steps: dict[object, Callable[[], Trace]]  # each layer that the running one asks adds its trace so far
    deadline: Deadline | None = None
    preparation: Preparation | None = None
    unprepared: TaskFailure | None = None  # for a rung that needs the context, and sends nothing
    sessions: tuple[Session, ...] = ()
    is_metered: bool = False  # a breaker or a budget counts the calls
    stand_in: StandIn | None = None

    def traces(self) -> tuple[Trace, ...]:
        so_far = (read() for read in list(self.steps.values()))
        return tuple(sorted(so_far, key=lambda step: step._kind is not Kind.STORE))


_current: ContextVar[Scope] = ContextVar("retry_ladder")
_by_failure: dict[int, Scope] = {}


def scope(failure: TaskFailure | None = None) -> Scope:
    return _current.get(None) or (failure and _by_failure.get(id(failure.failed_at))) or Scope({})


@contextmanager
def within(inner: Scope) -> Iterator[None]:
    token = _current.set(inner)
    try:
        yield
    finally:
        _current.reset(token)


def call_with_scope(function: Callable[[TaskFailure], object], failure: TaskFailure) -> object:
    """Call the author's function, which may ask layers from threads of its own.

    Those start with no context, so the scope is also filed under an object that only this call's
    failure holds, and that `replace` keeps.
    """
    moment = failure.failed_at.replace()
    _by_failure[id(moment)] = scope()
    try:
        return function(replace(failure, failed_at=moment))
    finally:
        del _by_failure[id(moment)]
