"""Functions and other retry policies as layers."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable
from dataclasses import field
from typing import TYPE_CHECKING, Any, cast

from ._arguments import require_function
from ._decision import Answer, Decision, as_option
from ._edges import airflow
from ._failure import TaskFailure
from ._frozen import Frozen
from ._layer import Layer, Liftable
from ._spelling import call
from ._trace import Trace

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision, RetryPolicy


class Lifted(Frozen, Layer):
    function: Callable[[TaskFailure], Answer] = field(hash=False)

    def _explain(self, failure: TaskFailure) -> Trace:
        return as_option(self.function(failure._whole())).map(self._decide).or_else_call(self._abstain)

    def __repr__(self) -> str:
        return call("lift", self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        # Used as a decorator, the layer takes the name under which pickle would look for the function.
        module, name = self.function.__module__, getattr(self.function, "__qualname__", "")
        if getattr(sys.modules.get(module), name, None) is self:
            return pkgutil.resolve_name, (f"{module}:{name}",)
        return Lifted, (self.function,)


class Foreign(Frozen, Layer):
    """A RetryPolicy from elsewhere."""

    policy: RetryPolicy

    def _explain(self, failure: TaskFailure) -> Trace:
        answer = self._ask(failure)
        decision = airflow.to_decision(answer, answer.reason)
        return self._decide(decision) if decision else self._abstain("no match", answer.reason or "")

    def _ask(self, failure: TaskFailure) -> RetryDecision:
        arguments = failure._as_exception(), failure.try_number, failure.max_tries, failure.context
        return airflow.evaluate(self.policy, *arguments)

    def __repr__(self) -> str:
        return f"lift({type(self.policy).__name__}(...))"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Foreign) and airflow.same_policy(self.policy, other.policy)

    def __hash__(self) -> int:
        return hash(type(self.policy))


def lift(x: Liftable) -> Layer:
    """A function of the failure, or any Airflow `RetryPolicy`, as a layer. Also a decorator."""
    if isinstance(x, Layer):  # a subclass with its own evaluate must be asked through it
        return x if type(x).evaluate is Layer.evaluate else Foreign(x)
    if airflow.is_policy(x):
        return Foreign(x)
    if isinstance(x, type):
        hint = "retry_on({0}) or fail_on({0})" if issubclass(x, BaseException) else "{0}(...)"
        raise TypeError(f"a class is not a layer; did you mean {hint.format(x.__name__)}?")
    if airflow.is_rule(x):
        raise TypeError("a RetryRule is not a layer; wrap it in rules(...)")
    if isinstance(x, Decision):
        raise TypeError("a Decision is not a layer; wrap it in always(...)")
    if usage := getattr(type(x), "_usage", None):
        raise TypeError(f"{x!r} does not decide by itself; write {usage.format(x)}")
    require_function(x, "a layer that is not a RetryPolicy", of="the failure")
    return Lifted(cast(Callable[[TaskFailure], Answer], x))
