"""Airflow's own RetryRules as a rung."""

from __future__ import annotations

import copy
from dataclasses import field
from typing import TYPE_CHECKING

from returns.maybe import Nothing

from .._airflow import is_rule
from .._failure import ExceptionType, checked_type, is_a
from .._support import Call, Frozen
from .._task_failure import TaskFailure
from ..combinators import Abstention, Answer, Cause, Facts, Layer, from_airflow, longest

if TYPE_CHECKING:
    from airflow.sdk import RetryRule

DEFAULT_RULE = "a DEFAULT rule applies: "


class Rules(Frozen, Layer):
    """One node and not a chain, because a matched DEFAULT rule shadows the rules after it."""

    rules: tuple[RetryRule, ...] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        for rule in self.rules:
            if _matches(rule, failure):
                reason = rule.reason or f"Matched rule for {failure.exception_type}"  # as Airflow words it
                return from_airflow(rule, reason) or Abstention(Cause.DEFAULT_RULE, DEFAULT_RULE + reason)
        return Nothing

    def _facts(self) -> Facts:
        decisions = [from_airflow(rule, None) for rule in self.rules]  # a rule's delay may be a bare number
        return Facts(longest(decision.delay for decision in decisions if decision), (self,))

    def _call(self) -> Call:
        return Call(rules, *self.rules)

    @property
    def _types(self) -> tuple[ExceptionType, ...]:
        return tuple(wanted for rule in self.rules for wanted in types_of(rule))

    def _brief_call(self) -> Call:
        return Call(rules, *self._types)


def types_of(rule: RetryRule) -> list[ExceptionType]:
    return rule.exception if isinstance(rule.exception, list) else [rule.exception]


def _matches(rule: RetryRule, failure: TaskFailure) -> bool:
    if failure.exception is not None:
        return rule.matches(failure.exception)
    return any(is_a(failure, wanted, rule.match_subclasses) for wanted in types_of(rule))


def rules(*retry_rules: RetryRule) -> Layer:
    """The first rule that matches the outermost exception decides, as in `ExceptionRetryPolicy`."""
    for rule in retry_rules:
        if not is_rule(rule):
            hint = "; unpack it with *" if isinstance(rule, list | tuple) else ""
            raise TypeError(f"expected Airflow RetryRules, not {type(rule).__name__}{hint}")
        if isinstance(rule.exception, tuple):
            raise TypeError("a RetryRule takes several exception classes as a list; a tuple never matches")
        for wanted in types_of(rule):
            if not isinstance(wanted, str):  # Airflow has checked the names
                checked_type(wanted)
        from_airflow(rule, rule.reason)
    return Rules(tuple(map(copy.deepcopy, retry_rules)))  # a RetryRule is mutable
