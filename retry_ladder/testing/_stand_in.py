"""The stand-in for the outside world, and its record of one evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from types import SimpleNamespace
from typing import NamedTuple

from .._stand_ins import task_context
from .._stores.store import MemoryStore
from .._support import Deadline
from .._task_failure import TaskFailure
from ..combinators import Trace, scope, within
from ..combinators._preparation import Preparation
from ..layers import DEFAULT_CATEGORIES
from ..layers._models import CallFailed, Classifier, ModelLayer, NotConfigured, Reply, is_model
from ._behaviours import Answers, Behaviour, Errs


class ModelCall(NamedTuple):
    model: ModelLayer
    preparation: Preparation | None  # by the layers above it
    prompt: str
    behaviour: Behaviour | None


@dataclass
class Observations:
    calls: list[ModelCall] = field(default_factory=list)
    crashes: list[tuple[Trace, BaseException]] = field(default_factory=list)
    hung_for: float = 0
    unmasked_reason: str | None = None  # that of a plain RetryPolicy


@dataclass(frozen=True)
class Script:
    behaviour: Callable[[ModelLayer, str], Behaviour | None]
    observed: Observations
    store: MemoryStore = field(default_factory=MemoryStore)
    is_live: bool = False

    @contextmanager
    def playing(self, failure: TaskFailure) -> Iterator[TaskFailure]:
        """Gives the failure a task's context, unless a redactor may have withheld it."""
        context = {**(failure.context or task_context(failure.try_number, failure.max_tries))}
        with within((outer := scope())._replace(stand_in=self)):
            yield failure if outer.preparation else replace(failure, context=context)

    def ask(self, model: ModelLayer, failure: TaskFailure, deadline: Deadline) -> Reply | None:
        behaviour = self.behaviour(model, prompt := model._prompt(failure))
        self.observed.calls.append(ModelCall(model, scope().preparation, prompt, behaviour))
        match behaviour:
            case None if is_model(model.model) and model.model.system in ("test", "function"):
                return model._ask(failure, deadline)  # pydantic-ai's own stand-ins need no network
            case None:
                raise NotConfigured("it is not scripted; see with_models")
            case Errs():
                raise CallFailed(behaviour.message or "as scripted by errs()")
            case Answers():
                return _reply(model, behaviour)
        self.observed.hung_for += (left := deadline.seconds_left())
        deadline.skip(left)
        return None

    def report(self, trace: Trace, crash: BaseException) -> None:
        self.observed.crashes.append((trace, crash))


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
