"""What the layers above have put in force. It is no fact about the failure, so it travels apart from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from .._airflow import own_delays, reschedules, task_state
from .._stores.task_memory import Execution, TaskMemory
from .._support import Deadline, run_until
from .._task_failure import TaskFailure
from ._trace import Kind, Trace

if TYPE_CHECKING:
    from .._stores.session import Session
    from .._stores.store import Store
    from ._preparation import Preparation

T = TypeVar("T")


class StandIn(Protocol):
    """The outside world, in a test or a replay."""

    @property
    def store(self) -> Store | None:
        """Used in place of every other, if there is one."""

    @property
    def is_live(self) -> bool:
        """Whether a switchable ladder is live, whatever its Variable says."""

    def ask(self, model: Any, failure: TaskFailure, deadline: Deadline) -> Any:
        """Reply in a remote model's place."""

    def report(self, trace: Trace, crash: BaseException) -> None:
        """Learn what a rung raised, of which the trace has only the text."""


class Scope(NamedTuple):
    steps: dict[object, Callable[[], Trace]]  # each layer that the running one asks adds its trace so far
    deadline: Deadline | None = None  # of a timeout
    end: Deadline | None = None  # of the whole decision. After it, only rungs that need no wait can answer
    preparation: Preparation | None = None
    unprepared: TaskFailure | None = None  # for a rung that needs the context, and sends nothing
    sessions: tuple[Session, ...] = ()
    is_metered: bool = False  # a breaker or a budget counts the calls
    is_switched: bool = False  # a switch has been read
    variables: Mapping[str, str] = {}  # in place of Airflow's, to try them out
    stand_in: StandIn | None = None
    memory: TaskMemory | None = None
    ladder: Any = None  # the outermost layer, or the one that opened that memory

    @property
    def latest(self) -> Deadline | None:
        """When any waiting has to stop."""
        return self.deadline or self.end

    def traces(self) -> tuple[Trace, ...]:
        so_far = (read() for read in list(self.steps.values()))
        return tuple(sorted(so_far, key=lambda step: step._kind is not Kind.STORE))


_current: ContextVar[Scope] = ContextVar("retry_ladder")
_GRACE_SECONDS = 0.25


def scope(failure: TaskFailure | None = None) -> Scope:
    lent: list[Scope] = failure._lent_scope if failure else []
    return _current.get(None) or next(iter(lent), None) or Scope({})


def is_asked_by_a_layer() -> bool:
    return _current.get(None) is not None


def with_memory(outer: Scope, ladder: object, failure: TaskFailure) -> Scope:
    """Opened for the outermost layer. What layers note in it is lost, unless `evaluate` saves it."""
    if outer.memory or (state := task_state(failure.context)) is None:
        return outer if outer.ladder else outer._replace(ladder=ladder)
    execution = Execution(failure.max_tries, failure.try_number, reschedules(failure.context))
    own = own_delays(failure.context)
    is_first = not execution.reschedules and failure.try_number == (
        own.first_try(failure.max_tries) if own else 1
    )
    failed_at = failure.failed_at.timestamp()
    memory = TaskMemory(state, execution, failed_at, is_first=is_first, can_hang=outer.stand_in is None)
    return outer._replace(memory=memory, ladder=ladder)


@contextmanager
def within(inner: Scope) -> Iterator[None]:
    token = _current.set(inner)
    try:
        yield
    finally:
        _current.reset(token)


class OutOfTime(Exception):
    """The time for the whole decision passed while the author's code was running."""


def in_time(authors_code: Callable[[], T]) -> T:
    """Unlike our own, it cannot be trusted to watch the clock."""
    outer = scope()
    if outer.deadline or outer.end is None:  # a timeout has put it on a thread already
        return authors_code()
    # The grace is for a quick function that stands behind a rung which used up the time.
    limit = timedelta(seconds=max(outer.end.seconds_left(), _GRACE_SECONDS))
    result, on_time = run_until(Deadline(limit), authors_code)
    if not on_time:
        raise OutOfTime
    return cast(T, result)


def call_with_scope(function: Callable[[TaskFailure], object], failure: TaskFailure) -> object:
    """Call the author's function, which may ask layers from threads of its own.

    Those start with no context variables, so its failure carries the scope too, while the call lasts.
    """
    lent = [scope()]
    try:
        return in_time(lambda: function(replace(failure, _lent_scope=lent)))
    finally:
        lent.clear()
