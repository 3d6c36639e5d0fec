"""A task's latest decision, for its callbacks and its next try."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from returns.maybe import Maybe, Nothing

from .._airflow import is_after_a_failure, reschedules, task_state
from .._redaction import redact_line
from .._stores import Run, TaskMemory
from .._support import lookup, seconds
from ._decision import Decision, Option, bounds_of

# Callbacks run in the process that decided, so theirs does not depend on the state store.
_latest: list[tuple[object, object, Decision | None]] = []


def keep_for_callbacks(context: object, try_number: int, decision: Decision | None) -> None:
    _latest[:] = [(lookup(context, "ti") or context, try_number, decision)]


def note_decision(memory: TaskMemory, try_number: int, decision: Decision | None) -> None:
    plain = decision and {
        "should_retry": decision.should_retry,
        "delay": seconds(decision.delay),
        "reason": decision.reason,
        "category": decision.category and redact_line(decision.category),
        "confidence": decision.confidence,
        **bounds_of(decision),
    }
    memory.note("decision", try_number=try_number, decision=plain)


def decision_of(context: Mapping[str, Any]) -> Option[Decision]:
    """In a callback, what the ladder decided about this try. At the start of a later try, about the last.

    It is `Nothing` if the ladder abstained or was not asked, and after a manual clear.
    """
    if not isinstance(context, Mapping):
        raise TypeError(f"expected Airflow's context, not {type(context).__name__}")
    instance = lookup(context, "ti") or lookup(context, "task_instance")
    number, most = lookup(instance, "try_number"), lookup(instance, "max_tries")
    for owner, decided_on, decision in _latest:
        if owner is (lookup(context, "ti") or context) and number in (decided_on, None):
            return Maybe.from_optional(decision)
    if not isinstance(number, int):
        return Nothing
    noted = TaskMemory(task_state(context), Run(most, number, reschedules(context)), 0).latest("decision")
    has_succeeded = context.get("exception", False) is None  # Airflow sets it so for the callbacks
    tries = (number,) if is_after_a_failure(context) or has_succeeded else (number, number - 1)
    with suppress(KeyError, TypeError, ValueError):  # no note, no decision in it, or a damaged one
        if noted["try_number"] in tries:
            kept = dict(noted["decision"])
            is_reschedule = "max_reschedules" in kept and kept.pop("should_retry")
            return Maybe.from_value(Decision.reschedule(**kept) if is_reschedule else Decision(**kept))
    return Nothing
