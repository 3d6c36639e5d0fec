"""The algebra's dealings with Airflow. Building a ladder and deciding offline never import it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeGuard

from .._decision import Decision
from .._reading.attributes import attribute

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision, RetryPolicy, RetryRule

_POLICIES = "airflow.sdk.definitions.retry_policy"
_MASKER = "airflow.sdk._shared.secrets_masker"
# The scheduler adds the delay to a date on every loop, and raises each time if that overflows.
_LONGEST_DELAY = timedelta(days=365)
_IDENTITY = {"dag_id": str, "task_id": str, "run_id": str, "map_index": int}


def register_policy(cls: type) -> None:
    """Make `isinstance(x, RetryPolicy)` hold for `cls`, whichever of the two packages is imported first."""
    if "airflow.sdk.definitions" in sys.modules:
        _policies().RetryPolicy.register(cls)
    else:
        from wrapt import register_post_import_hook

        register_post_import_hook(lambda module: module.RetryPolicy.register(cls), _POLICIES)


@cache
def _policies() -> Any:
    return import_module(_POLICIES)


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


def to_retry_decision(decision: Decision | None, reason: str | None) -> RetryDecision:
    answer: type[RetryDecision] = _policies().RetryDecision
    if decision is None:
        return answer(reason=reason)
    delay = decision.delay and min(decision.delay, _LONGEST_DELAY)
    if decision._bounds and (action := getattr(_policies().RetryAction, "RESCHEDULE", None)):
        return answer(action, delay, reason, *decision._bounds)
    return answer.retry(delay, reason) if decision.should_retry else answer.fail(reason)


def to_decision(source: Any, reason: str | None) -> Decision | None:
    """Of a RetryDecision or a RetryRule. An action that a later Airflow adds is no decision."""
    if not isinstance(source.action, _policies().RetryAction):
        raise TypeError(f"action must be a RetryAction, not {type(source.action).__name__}")
    match source.action.name:
        case "FAIL":
            return Decision.fail(reason)
        case "RETRY":
            return Decision.retry(source.retry_delay, reason)
        case "RESCHEDULE":
            bounds = {name: getattr(source, name) for name in ("max_reschedules", "reschedule_timeout")}
            return Decision.reschedule(source.retry_delay, reason, **bounds)
    return None


def evaluate(
    policy: RetryPolicy, exception: BaseException, try_number: int, max_tries: int, context: Any
) -> RetryDecision:
    """A policy's answer, asked by keyword as Airflow asks."""
    answer = policy.evaluate(exception=exception, try_number=try_number, max_tries=max_tries, context=context)
    if not isinstance(answer, _policies().RetryDecision):
        raise TypeError(f"expected a RetryDecision, got {type(answer).__name__}")
    return answer  # type: ignore[no-any-return]


def emit(counters: Iterable[tuple[str, dict[str, str]]], timer: str, latency: timedelta) -> None:
    try:
        stats = _stats()
        stats.timing(timer, latency)
        for name, tags in counters:
            stats.incr(name, tags=tags)
    except Exception:
        pass  # a metric is not worth a decision


@cache
def _stats() -> Any:
    return import_module("airflow.sdk.observability.stats")


def register_secret(value: str) -> None:
    from airflow.sdk.log import mask_secret

    mask_secret(value)


def registered_secrets() -> frozenset[str]:
    """The values given to `mask_secret()` in this process."""
    return _unescaped(masker_patterns())


def masker_patterns() -> frozenset[str]:
    """Airflow has no public way to list them. If it moves its masker this raises, and nothing is sent."""
    sdk = sys.modules.get(_MASKER) or ("airflow.sdk" in sys.modules and import_module(_MASKER))
    core = sys.modules.get("airflow._shared.secrets_masker")  # a second copy, used under dag.test()
    patterns = frozenset(sdk._secrets_masker().patterns if sdk else ())
    return patterns | core._secrets_masker().patterns if core else patterns


@lru_cache(maxsize=1)
def _unescaped(patterns: frozenset[str]) -> frozenset[str]:
    return frozenset(re.sub(r"(?s)\\(.)", r"\1", pattern) for pattern in patterns)
