"""Airflow's RetryPolicy, RetryRule and RetryDecision."""

from __future__ import annotations

import sys
from datetime import timedelta
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeGuard

from .imports import when_imported
from .kept_pods import POD_MODULE, let_pods_be_kept
from .recording import record_test_runs

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision, RetryPolicy, RetryRule

_POLICIES = "airflow.sdk.definitions.retry_policy"
# The scheduler adds the delay to a date on every loop, and raises each time if that overflows.
_LONGEST_DELAY = timedelta(days=365)


def register_policy(cls: type) -> None:
    """Make `isinstance(x, RetryPolicy)` hold for `cls`, whichever of the two packages is imported first."""

    def register(_: object = None) -> None:
        _policies().RetryPolicy.register(cls)

    if "airflow.sdk.definitions" in sys.modules:
        register()
    else:
        when_imported(_POLICIES, register)
    # This cannot wait for a ladder to be built: `abstain` is one, and nothing tells that it is put on a task.
    when_imported(POD_MODULE, partial(let_pods_be_kept, cls))


@cache
def record_under_dag_test(cls: type) -> None:
    """Have `dag.test()` keep the output of each task whose policy is a `cls`."""
    when_imported("airflow.sdk.definitions.dag", partial(record_test_runs, cls))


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


def can_reschedule() -> bool:
    return hasattr(_policies().RetryAction, "RESCHEDULE")  # since 3.4


def action_name(source: RetryDecision | RetryRule) -> str:
    """Such as "retry". A later Airflow may add names that are unknown here."""
    if not isinstance(source.action, _policies().RetryAction):
        raise TypeError(f"action must be a RetryAction, not {type(source.action).__name__}")
    return str(source.action.name).lower()


def retry_decision(action: str, delay: timedelta | None, reason: str | None, *bounds: Any) -> RetryDecision:
    delay = delay and min(delay, _LONGEST_DELAY)
    member = _policies().RetryAction[action.upper()]
    answer: RetryDecision = _policies().RetryDecision(member, delay, reason, *bounds)
    return answer


def ask_policy(
    policy: RetryPolicy, exception: BaseException, try_number: int, max_tries: int, context: Any
) -> RetryDecision:
    """A policy's answer, asked by keyword as Airflow asks."""
    answer = policy.evaluate(exception=exception, try_number=try_number, max_tries=max_tries, context=context)
    if not isinstance(answer, _policies().RetryDecision):
        raise TypeError(f"expected a RetryDecision, got {type(answer).__name__}")
    return answer  # type: ignore[no-any-return]
