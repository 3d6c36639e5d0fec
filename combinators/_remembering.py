"""What the layers that go by a task's earlier tries have in common."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._stores.task_memory import Execution, TaskMemory
from .._task_failure import TaskFailure
from ._facts import Facts
from ._layer import Layer, Wrapper
from ._prepare import as_taught
from ._scope import scope
from ._trace import Kind


class Remembering(Wrapper):
    _kind = Kind.TASK_STATE

    def _facts(self) -> Facts:
        return super()._facts()._replace(keeps_state=True)


class Repeats(NamedTuple):
    tries: int
    runs: int  # a reschedule is another run of the same try


def memory() -> TaskMemory:
    return scope().memory or TaskMemory(None, Execution(0, 0, 0), 0)


def recall(name: str, **kinds: Any) -> Mapping[str, Any] | None:
    return memory().recall(name, scope().deadline, **kinds)


def start_keeping(ladder: Layer, memory: TaskMemory) -> None:
    """What its layers go by is noted for every failure, though an earlier rung decide this one."""
    facts = ladder._facts()
    memory.keeps_runs |= facts.keeps_runs
    if memory.is_first and facts.counts_time:
        memory.first_failure(None)


def with_its_context(failure: TaskFailure) -> TaskFailure:
    """The failure before any redactor withheld its context. Never send what is read from it."""
    return failure if failure.context else scope().unprepared or failure


def count_repeats(failure: TaskFailure) -> Repeats:
    """How often in a row, this time included, a look-alike failure has ended the task."""
    last, repeats = recall("repeats", likeness=str, try_number=int, tries=int, runs=int), Repeats(1, 1)
    if memory().trouble:
        return repeats
    whole, ladder = with_its_context(failure), scope().ladder
    likeness = (as_taught(ladder, whole) if ladder else whole)._fingerprint
    if last and last["likeness"] == likeness and (since := failure.try_number - last["try_number"]) in (0, 1):
        repeats = Repeats(last["tries"] + since, last["runs"] + 1)
    memory().note("repeats", likeness=likeness, try_number=failure.try_number, **repeats._asdict())
    return repeats
