"""Asking a policy about the past, without touching its stores, or its models unless allowed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .._failure import TaskFailure, fingerprint
from .._stand_ins import TaskState, task_context
from .._stores import EmptyStore, Store, identity
from .._support import Deadline
from ..combinators import Layer, Trace, scope, within
from ..layers._models import CallFailed, ModelLayer, NotConfigured, Reply
from .records import Story


@dataclass
class Replayer:
    may_ask: bool = False
    # One for each distinct failure.
    questions: dict[object, Reply | Exception | None] = field(default_factory=dict)
    crashes: int = 0
    is_live: bool = True
    store: Store = field(default_factory=EmptyStore)  # past failures did not all come at once

    def traces(self, policy: Layer, story: Story) -> Iterator[Trace | None]:
        """One for each failed try; None where Airflow would not have asked."""
        state, ids = TaskState(), story.instance._asdict()
        for past in story.failures:
            if past.failure is None or not past.is_shown_to_policies:
                yield None
                continue
            facts: dict[str, Any] = {**ids, "try_number": past.try_number, "max_tries": story.max_tries}
            context = {**task_context(**facts), "task_state_store": state}
            with within(scope()._replace(stand_in=self, is_metered=True)):
                trace = policy.explain(replace(past.failure, **facts, context=context))
            yield trace

    def ask(self, model: ModelLayer, failure: TaskFailure, deadline: Deadline) -> Reply | None:
        key = identity(model, exact=False), fingerprint(failure)
        if key not in self.questions:
            try:
                if not self.may_ask:
                    raise NotConfigured("remote models are asked only with --ask-models")
                self.questions[key] = None  # as it stays if the deadline passes
                self.questions[key] = model._ask(failure, deadline)
            except (NotConfigured, CallFailed) as problem:
                self.questions[key] = problem
        if isinstance(answer := self.questions[key], Exception):
            raise type(answer)(*answer.args)
        return answer

    def report(self, trace: Trace, crash: BaseException) -> None:
        self.crashes += 1
