"""Asking a policy about the past, without touching its stores, or its models unless allowed."""

from collections import Counter
from dataclasses import dataclass, field, replace

from .._runtime import decide_and_save
from .._stand_ins import TaskState
from .._stores.keys import identity
from .._stores.store import EmptyStore, Store
from .._stores.task_runs import TaskRuns
from .._support import Deadline
from .._task_failure import TaskFailure
from ..combinators import Layer, Trace, scope, until, within
from ..layers._models import CallFailed, ModelLayer, NotConfigured, Reply
from .past_context import as_it_was
from .records import Instance, PastFailure


@dataclass
class Replayer:
    may_ask: bool = False
    # One for each distinct failure.
    questions: dict[object, Reply | Exception | None] = field(default_factory=dict)
    crashes: int = 0
    is_live: bool = True
    store: Store | None = field(default_factory=EmptyStore)  # past failures did not all come at once
    _timed: dict[int, bool] = field(default_factory=dict)

    def trace(
        self,
        policy: Layer,
        past: PastFailure,
        instance: Instance,
        max_tries: int,
        state: TaskState,
        unknown: Counter[str],
        runs: TaskRuns | None = None,
    ) -> Trace:
        """`unknown` counts the facts that the policy missed."""
        assert past.failure is not None
        missed: set[str] = set()
        failure = replace(as_it_was(past, instance, max_tries, state, missed), _runs=runs)
        shared = ("_diagnosis", "_assessment", "_sighting") if runs else ("_diagnosis",)
        # Worked out once, for every policy, the task's history and the report.
        vars(failure).update({name: getattr(past.failure, name) for name in shared})
        with within(scope()._replace(stand_in=self, is_metered=True)):
            trace = decide_and_save(policy, failure)
        if past.failed_at is None and self._goes_by_time(policy):
            missed.add("failed_at")
        unknown.update(missed)
        return trace

    def _goes_by_time(self, policy: Layer) -> bool:
        if id(policy) not in self._timed:
            self._timed[id(policy)] = any(
                node._parts and node._call().function is until for node in policy._walk()
            )
        return self._timed[id(policy)]

    def ask(self, model: ModelLayer, failure: TaskFailure, deadline: Deadline) -> Reply | None:
        key = identity(model, exact=False), failure._fingerprint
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
