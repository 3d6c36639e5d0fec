"""The stand-in for the outside world, and its record of one evaluation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from types import SimpleNamespace
from typing import NamedTuple

from .._stand_ins import MemoryStore, task_context
from ..combinators import TaskFailure, Trace
from ..combinators._edges.clock import Deadline
from ..combinators._rehearsal import CONTEXT_KEY
from ..layers import DEFAULT_CATEGORIES
from ..layers._classifier import Classifier
from ..layers._edges import CallFailed, NotConfigured, Reply, is_model
from ..layers._model_layer import ModelLayer
from ._behaviours import Answers, Behaviour, Errs


class Call(NamedTuple):
    model: ModelLayer
    failure: TaskFailure  # as the layers above it left it
    prompt: str
    behaviour: Behaviour | None


@dataclass
class Record:
    calls: list[Call] = field(default_factory=list)
    crashes: list[tuple[Trace, BaseException]] = field(default_factory=list)
    hung_for: float = 0
    unmasked_reason: str | None = None  # that of a plain RetryPolicy


@dataclass(frozen=True)
class Stage:
    script: Callable[[ModelLayer, str], Behaviour | None]
    record: Record
    store: MemoryStore = field(default_factory=MemoryStore)

    def enter(self, failure: TaskFailure) -> TaskFailure:
        if failure._redactors:  # it has no context, and must not get one back
            return replace(failure, _rehearsal=self)
        context = failure.context or task_context(failure.try_number, failure.max_tries)
        return replace(failure, _rehearsal=self, context={**context, CONTEXT_KEY: self})

    def ask(self, model: ModelLayer, failure: TaskFailure, prompt: str, deadline: Deadline) -> Reply | None:
        behaviour = self.script(model, prompt)
        self.record.calls.append(Call(model, failure, prompt, behaviour))
        match behaviour:
            case None if is_model(model.model) and model.model.system in ("test", "function"):
                return model._ask(prompt, deadline)  # pydantic-ai's own stand-ins need no network
            case None:
                raise NotConfigured("it is not scripted; see with_models")
            case Errs():
                raise CallFailed(behaviour.message or "as scripted by errs()")
            case Answers():
                return _reply(model, behaviour)
        self.record.hung_for += (left := deadline.seconds_left())
        deadline.skip(left)
        return None

    def report(self, trace: Trace, crash: BaseException) -> None:
        self.record.crashes.append((trace, crash))


def _reply(model: ModelLayer, answer: Answers) -> Reply:
    if isinstance(model, Classifier):
        if answer.category not in dict(model.categories):
            raise CallFailed(f"the model answered {answer.category!r}, which is not one of the categories")
        return Reply(answer.category, answer.confidence)
    usual = DEFAULT_CATEGORIES.get(answer.category, DEFAULT_CATEGORIES["transient"])
    delay = (usual.delay or 0) if answer.delay is None else answer.delay
    verdict = SimpleNamespace(
        category=answer.category,
        should_retry=usual.retry if answer.retry is None else answer.retry,
        suggested_delay_seconds=delay.total_seconds() if isinstance(delay, timedelta) else delay,
        reasoning="scripted" if answer.reasoning is None else answer.reasoning,
    )
    return Reply(verdict, None)
