"""A task's latest decision, for its callbacks and its next try."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from returns.maybe import Maybe, Nothing

from .._airflow import is_after_a_failure, reschedules, task_state
from .._stores import Execution, TaskMemory
from .._support import lookup
from ..combinators import Decision, Option, from_json
from .saving import kept_for_callbacks


def decision_of(context: Mapping[str, Any]) -> Option[Decision]:
    """In a callback, what the ladder decided about this try. At the start of a later try, about the last.

    It is `Nothing` if the ladder abstained or was not asked, and after a manual clear.
    """
    if not isinstance(context, Mapping):
        raise TypeError(f"expected Airflow's context, not {type(context).__name__}")
    instance = lookup(context, "ti") or lookup(context, "task_instance")
    number, most = lookup(instance, "try_number"), lookup(instance, "max_tries")
    for owner, decided_on, decision in kept_for_callbacks:
        if owner is (lookup(context, "ti") or context) and number in (decided_on, None):
            return Maybe.from_optional(decision)
    if not isinstance(number, int):
        return Nothing
    noted = TaskMemory(task_state(context), Execution(most, number, reschedules(context)), 0).latest(
        "decision"
    )
    has_succeeded = context.get("exception", False) is None  # Airflow sets it so for the callbacks
    tries = (number,) if is_after_a_failure(context) or has_succeeded else (number, number - 1)
    with suppress(KeyError, TypeError, ValueError):  # no note, no decision in it, or a damaged one
        decision = from_json(noted["decision"])
        if noted["try_number"] in ((number,) if decision._bounds else tries):  # a reschedule ends no try
            return Maybe.from_value(decision)
    return Nothing
