"""Keeping what a later try or a callback will read, and nothing else."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from .._stores import TaskMemory
from .._support import Deadline, log, lookup, seconds
from .._task_failure import TaskFailure
from ._decision import Decision, bounds_of, verdict
from ._outward import Outward
from ._scope import scope
from ._trace import Kind

if TYPE_CHECKING:
    from ._layer import Layer

# Callbacks run in the process that decided, so theirs does not depend on the state store.
kept_for_callbacks: list[tuple[object, object, Decision | None]] = []


def keep_for_callbacks(context: object, try_number: int, decision: Decision | None) -> None:
    kept_for_callbacks[:] = [(lookup(context, "ti") or context, try_number, decision)]


def start_clock(ladder: Layer, memory: TaskMemory) -> None:
    if memory.is_first and ladder._facts().counts_time:
        memory.first_failure(None)


def save(
    ladder: Layer,
    memory: TaskMemory,
    failure: TaskFailure,
    decision: Decision | None,
    deadline: Deadline | None,
) -> None:
    action = verdict(decision)
    is_last = action == "fail" or (action != "reschedule" and failure.try_number > failure.max_tries)
    if is_last and not scope().stand_in:  # a replay goes on past a FAIL, as the real task did
        return
    start_clock(ladder, memory)
    if not (memory.has_news or (decision and _is_decision_of_imported())):
        return
    kept = decision and _plain(Outward(ladder, failure).decision(decision))
    memory.note("decision", try_number=failure.try_number, decision=kept)
    may_have_notes = ladder._facts().keeps_state or any(
        part._kind is Kind.OWN_CODE for part in ladder._walk()
    )
    memory.save(deadline, keep_other_notes=may_have_notes)
    if memory.trouble:
        log.warning("Retry counts may be off, as this try was not recorded: %s", memory.trouble)


def _is_decision_of_imported() -> bool:
    """Every try parses the same DAG file, so the next can read the decision only if this one could."""
    return f"{__package__}._last_decision" in sys.modules


def _plain(decision: Decision) -> dict[str, object]:
    return {
        "should_retry": decision.should_retry,
        "delay": seconds(decision.delay),
        "reason": decision.reason,
        "category": decision.category,
        "confidence": decision.confidence,
        **bounds_of(decision),
    }
