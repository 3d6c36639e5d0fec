"""Airflow's own RetryRules as a rung."""

from __future__ import annotations

import copy
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING

from ..combinators import Layer, TaskFailure, Trace
from ..combinators._edges import airflow
from ..combinators._frozen import Frozen
from ..combinators._spelling import call, constructor
from ._matching import ExceptionType, checked_type, is_a

if TYPE_CHECKING:
    from airflow.sdk import RetryRule

DEFAULT_RULE = "a DEFAULT rule applies: "


class Rules(Frozen, Layer):
    """One node and not a chain, because a matched DEFAULT rule shadows the rules after it."""

    rules: tuple[RetryRule, ...] = field(hash=False)

    def _explain(self, failure: TaskFailure) -> Trace:
        for rule in self.rules:
            if _matches(rule, failure):
                reason = rule.reason or f"Matched rule for {failure.exception_type}"  # as Airflow words it
                decision = airflow.to_decision(rule, reason)
                return (
                    self._decide(decision) if decision else self._abstain("no match", DEFAULT_RULE + reason)
                )
        return self._abstain()

    @cached_property
    def _label(self) -> str:
        return call("rules", *(wanted for rule in self.rules for wanted in types_of(rule)))

    def __repr__(self) -> str:
        return call("rules", *map(constructor, self.rules))


def types_of(rule: RetryRule) -> list[ExceptionType]:
    return rule.exception if isinstance(rule.exception, list) else [rule.exception]


def _matches(rule: RetryRule, failure: TaskFailure) -> bool:
    if failure.exception is not None:
        return rule.matches(failure.exception)
    return any(is_a(failure, wanted, rule.match_subclasses) for wanted in types_of(rule))


def rules(*retry_rules: RetryRule) -> Layer:
    """The first rule that matches the outermost exception decides, as in `ExceptionRetryPolicy`."""
    for rule in retry_rules:
        if not airflow.is_rule(rule):
            hint = "; unpack it with *" if isinstance(rule, list | tuple) else ""
            raise TypeError(f"expected Airflow RetryRules, not {type(rule).__name__}{hint}")
        if isinstance(rule.exception, tuple):
            raise TypeError("a RetryRule takes several exception classes as a list; a tuple never matches")
        for wanted in types_of(rule):
            if not isinstance(wanted, str):  # Airflow has checked the names
                checked_type(wanted)
        airflow.to_decision(rule, rule.reason)
    return Rules(tuple(map(copy.deepcopy, retry_rules)))  # a RetryRule is mutable
