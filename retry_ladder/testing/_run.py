"""One evaluation of any policy, offline, and how to tell of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from .._airflow import task_facts
from .._failure.earlier_runs import EarlierRuns
from .._redaction import clip
from .._stand_ins import task_context
from .._stores.store import MemoryStore
from .._task_failure import TaskFailure
from ..combinators import Decision, Foreign, Layer, Liftable, Trace, lift, scope
from ._stand_in import Observations, Script

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision

AnyFailure: TypeAlias = TaskFailure | BaseException | str
_LINKS = {"raised": "", "cause": "caused by ", "context": "while handling ", "member": "holding "}


class Plain(Foreign):
    """A policy that Airflow will ask directly, with none of the checks that `lift` gives it."""

    def _ask(self, failure: TaskFailure) -> RetryDecision:
        answer = super()._ask(failure)
        if not isinstance(answer.retry_delay, timedelta | None):
            raise TypeError("retry_delay must be a timedelta; Airflow fails the task on anything else")
        if isinstance(script := scope().stand_in, Script):
            script.observed.unmasked_reason = answer.reason
        return answer

    @property
    def _label(self) -> str:
        return type(self.policy).__name__


class Evaluation(NamedTuple):
    failure: TaskFailure
    trace: Trace
    observed: Observations

    @property
    def decision(self) -> Decision | None:
        return self.trace.decision.value_or(None)

    def problem(self, headline: str) -> AssertionError:
        """The headline, the case and its trace. A crash is its cause, so that its traceback is shown."""
        scripted = (f"{c.model._label} {c.behaviour!r}" for c in self.observed.calls if c.behaviour)
        heading = f"Failure, on try {self.failure.try_number} of {self.failure.max_tries + 1}"
        printed = [clip(line, 200) for line in self.failure.output.splitlines()[-10:]]
        sections = {
            heading: _errors(self.failure),
            "Output": printed,
            "Earlier runs": [repr(earlier)]
            if (earlier := self.failure.earlier_runs) != EarlierRuns()
            else [],
            "Models": scripted,
            "Trace": [str(self.trace)],
        }
        texts = {name: "\n".join(lines) for name, lines in sections.items()}
        told = (f"{name}:\n{indent(text, '  ')}" for name, text in texts.items() if text)
        problem = AssertionError("\n\n".join([headline, *told]))
        problem.__cause__ = self.observed.crashes[0][1] if self.observed.crashes else None
        return problem

    def crash(self) -> str | None:
        return next((f"{trace.layer} crashed with {trace.why}" for trace, _ in self.observed.crashes), None)


def as_layer(policy: Liftable) -> Layer:
    layer = lift(policy)
    return Plain(layer.policy) if type(layer) is Foreign and layer is not policy else layer


def as_failure(failure: AnyFailure) -> TaskFailure:
    """With a task's identity, unless it has one."""
    if isinstance(failure, str):
        failure = TaskFailure.from_text(failure)
    elif not isinstance(failure, TaskFailure):
        failure = TaskFailure.of(failure)
    if failure.task_id is not None:
        return failure
    facts = task_facts(task_context(failure.try_number, failure.max_tries))
    if failure.operator:
        facts |= {"operator": failure.operator, "_operator_bases": failure._operator_bases}
    return replace(failure, **facts)


def run(
    layer: Layer,
    failure: TaskFailure,
    store: MemoryStore | None = None,
    is_live: bool = False,
    decide: Callable[[Layer, TaskFailure], Trace] = Layer.explain,
) -> Evaluation:
    script = Script(lambda model, prompt: None, Observations(), store or MemoryStore(), is_live)
    with script.playing(failure) as played:
        return Evaluation(failure, decide(layer, played), script.observed)


def _errors(failure: TaskFailure) -> Iterator[str]:
    for error in failure._errors[:10]:
        wait = "" if error.retry_after is None else f", which asks for a wait of {error.retry_after}"
        yield f"{_LINKS[error._place.link]}{error.exception_type}({clip(error.message, 200)!r}){wait}"
