"""The algebra's dealings with Airflow. Building a ladder and deciding offline never import it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeGuard

from returns.maybe import Nothing, Some
from wrapt import register_post_import_hook

from .._decision import Decision, Option
from .._reading.attributes import attribute

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision, RetryPolicy, RetryRule

_POLICIES = "airflow.sdk.definitions.retry_policy"
# The scheduler adds the delay to a date on every loop, and raises each time if that overflows.
_LONGEST_DELAY = timedelta(days=365)
_IDENTITY = {"dag_id": str, "task_id": str, "run_id": str, "map_index": int}


def register_policy(cls: type) -> None:
    """Make `isinstance(x, RetryPolicy)` hold for `cls`, whichever of the two packages is imported first."""
    register_post_import_hook(lambda module: module.RetryPolicy.register(cls), _POLICIES)


def is_policy(value: object) -> TypeGuard[RetryPolicy]:
    return isinstance(value, getattr(sys.modules.get(_POLICIES), "RetryPolicy", ()))


def is_rule(value: object) -> TypeGuard[RetryRule]:
    return isinstance(value, getattr(sys.modules.get(_POLICIES), "RetryRule", ()))


def same_policy(one: object, other: object) -> bool:
    """Equality by configuration, which Airflow's own policies do not define."""
    if one == other:
        return True
    if type(one) is not type(other):
        return False
    if is_policy(one):
        return bool(vars(one)) and same_policy(sorted(vars(one).items()), sorted(vars(other).items()))
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same_policy, one, other))
    return False


def task_facts(context: Mapping[str, Any] | None) -> dict[str, Any]:
    """The TaskFailure fields that a context gives. What is missing or malformed is left out."""
    if not isinstance(context, Mapping):
        return {}
    instance = context.get("ti") or context.get("task_instance")
    task = context.get("task") or attribute(instance, "task")
    facts = {name: attribute(instance, name, kind) for name, kind in _IDENTITY.items()}
    facts["max_retry_delay"] = attribute(task, "max_retry_delay", timedelta) or None  # Airflow ignores 0 too
    return {name: value for name, value in facts.items() if value is not None}


def to_retry_decision(decision: Option[Decision], reason: str | None) -> RetryDecision:
    from airflow.sdk import RetryDecision

    match decision.value_or(None):
        case Decision(should_retry=True, delay=delay):
            return RetryDecision.retry(delay and min(delay, _LONGEST_DELAY), reason)
        case Decision():
            return RetryDecision.fail(reason)
    return RetryDecision(reason=reason)


def to_option(action: object, delay: timedelta | None, reason: str | None) -> Option[Decision]:
    from airflow.sdk import RetryAction

    if not isinstance(action, RetryAction):
        raise TypeError(f"action must be a RetryAction, not {type(action).__name__}")
    if action is RetryAction.DEFAULT:
        return Nothing
    return Some(Decision.retry(delay, reason) if action is RetryAction.RETRY else Decision.fail(reason))


def evaluate(
    policy: RetryPolicy, exception: BaseException, try_number: int, max_tries: int, context: Any
) -> RetryDecision:
    """A policy's answer, asked by keyword as Airflow asks."""
    from airflow.sdk import RetryDecision

    answer = policy.evaluate(exception=exception, try_number=try_number, max_tries=max_tries, context=context)
    if not isinstance(answer, RetryDecision):
        raise TypeError(f"expected a RetryDecision, got {type(answer).__name__}")
    return answer


def emit(counters: Iterable[tuple[str, dict[str, str]]], timer: str, latency: timedelta) -> None:
    with suppress(Exception):  # a metric is not worth a decision
        from airflow.sdk.observability import stats

        stats.timing(timer, latency)
        for name, tags in counters:
            stats.incr(name, tags=tags)


def register_secret(value: str) -> None:
    from airflow.sdk.log import mask_secret

    mask_secret(value)


def registered_secrets() -> Iterator[str]:
    """The values given to `mask_secret()` in this process.

    Airflow has no public way to list them. If it moves its masker this raises, and nothing is sent.
    """
    maskers: list[Any] = []
    if "airflow.sdk" in sys.modules:
        from airflow.sdk._shared.secrets_masker import _secrets_masker

        maskers.append(_secrets_masker())
    if core := sys.modules.get("airflow._shared.secrets_masker"):  # a second copy, used under dag.test()
        maskers.append(core._secrets_masker())
    return map(_unescape, frozenset().union(*(masker.patterns for masker in maskers)))


@lru_cache(maxsize=4096)
def _unescape(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.DOTALL)
