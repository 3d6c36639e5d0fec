"""Asking a policy about the past, without touching its stores, or its models unless allowed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .._stand_ins import TaskState, task_context
from ..combinators import Layer, TaskFailure, Trace
from ..combinators._edges.clock import Deadline
from ..combinators._rehearsal import CONTEXT_KEY
from ..combinators._sharing.identity import identity
from ..combinators._sharing.likeness import likeness
from ..combinators._sharing.store import Store, Update
from ..layers._edges import CallFailed, NotConfigured, Reply
from ..layers._model_layer import ModelLayer
from .records import Story


class _Forgetful(Store):
    """Past failures did not all come at once, so no cache, breaker or budget applies."""

    _is_in_memory = True

    def _open(self) -> Update:
        return lambda key, change: change(None, 0)[0]


@dataclass
class Replayer:
    may_ask: bool = False
    # One for each distinct failure.
    questions: dict[object, Reply | Exception | None] = field(default_factory=dict)
    crashes: int = 0
    store: Store = field(default_factory=_Forgetful)

    def traces(self, policy: Layer, story: Story) -> Iterator[Trace | None]:
        """One for each failed try; None where Airflow would not have asked."""
        state, ids = TaskState(), story.instance._asdict()
        for past in story.failures:
            if past.failure is None or not past.is_shown_to_policies:
                yield None
                continue
            facts: dict[str, Any] = {**ids, "try_number": past.try_number, "max_tries": story.max_tries}
            context = {**task_context(**facts), "task_state_store": state, CONTEXT_KEY: self}
            yield policy.explain(replace(past.failure, **facts, context=context, _rehearsal=self))

    def ask(self, model: ModelLayer, failure: TaskFailure, prompt: str, deadline: Deadline) -> Reply | None:
        key = identity(model), likeness(failure)
        if key not in self.questions:
            try:
                if not self.may_ask:
                    raise NotConfigured("remote models are asked only with --ask-models")
                self.questions[key] = None  # as it stays if the deadline passes
                self.questions[key] = model._ask(prompt, deadline, once=True)
            except (NotConfigured, CallFailed) as problem:
                self.questions[key] = problem
        if isinstance(answer := self.questions[key], Exception):
            raise type(answer)(*answer.args)
        return answer

    def report(self, trace: Trace, crash: BaseException) -> None:
        self.crashes += 1
