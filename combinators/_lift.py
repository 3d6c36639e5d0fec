"""Functions and other retry policies as layers."""

from __future__ import annotations

import math
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import field
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

from .._airflow import ask_policy, is_policy, is_rule, same_policy
from .._support import Call, Frozen, require_function
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, as_option, from_airflow
from ._facts import Facts
from ._layer import Layer, Liftable
from ._scope import call_with_scope, in_time
from ._trace import Abstention, Cause, Kind

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision, RetryPolicy


class Lifted(Frozen, Layer):
    _kind = Kind.OWN_CODE

    function: Callable[[TaskFailure], Answer] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer:
        return as_option(call_with_scope(self.function, failure))

    def _facts(self) -> Facts:
        keeps_runs = self._looks_at_earlier_runs
        return Facts(math.inf, (), takes_all_its_time=True, untimed=(self,), keeps_runs=keeps_runs)

    def _call(self) -> Call:
        return Call(lift, self.function)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        # Used as a decorator, the layer takes the name under which pickle would look for the function.
        module, name = self.function.__module__, getattr(self.function, "__qualname__", "")
        if getattr(sys.modules.get(module), name, None) is self:
            return pkgutil.resolve_name, (f"{module}:{name}",)
        return super().__reduce_ex__(protocol)


class Foreign(Frozen, Layer):
    """A RetryPolicy from elsewhere."""

    _kind = Kind.OWN_CODE

    policy: RetryPolicy

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        answer = in_time(lambda: self._ask(failure))
        return from_airflow(answer, answer.reason) or Abstention(Cause.NO_MATCH, answer.reason or "")

    def _ask(self, failure: TaskFailure) -> RetryDecision:
        arguments = failure._as_exception(), failure.try_number, failure.max_tries, failure.context
        return ask_policy(self.policy, *arguments)

    def _facts(self) -> Facts:
        return Facts(math.inf, (self,), takes_all_its_time=True, untimed=(self,))

    def _call(self) -> Call:
        return Call(lift, self.policy)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Foreign) and same_policy(self.policy, other.policy)

    def __hash__(self) -> int:
        return hash(type(self.policy))


def lift(x: Liftable) -> Layer:
    """A function of the failure, or any Airflow `RetryPolicy`, as a layer. Also a decorator."""
    if isinstance(x, Layer):  # a mock, or a subclass with its own evaluate, must be asked through that
        return x if getattr(type(x), "evaluate", None) is Layer.evaluate else Foreign(x)
    if is_policy(x):
        return Foreign(x)
    if isinstance(x, type):
        hint = "retry_on({0}) or fail_on({0})" if issubclass(x, BaseException) else "{0}(...)"
        raise TypeError(f"a class is not a layer; did you mean {hint.format(x.__name__)}?")
    if is_rule(x):
        raise TypeError("a RetryRule is not a layer; wrap it in rules(...)")
    if isinstance(x, Decision):
        raise TypeError("a Decision is not a layer; wrap it in always(...)")
    if usage := getattr(type(x), "_usage", None):
        raise TypeError(f"{x!r} does not decide by itself; write {usage.format(x)}")
    require_function(x, "a layer that is not a RetryPolicy", of="the failure")
    return Lifted(cast(Callable[[TaskFailure], Answer], x))
