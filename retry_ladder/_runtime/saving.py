"""Keeping what a later try, a later run or a callback will read, and nothing else."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from .._airflow import is_after_a_failure
from .._outward import Outward
from .._stores.task_memory import TaskMemory
from .._support import log, lookup
from .._task_failure import TaskFailure
from ..combinators import (
    Decision,
    Kind,
    Layer,
    Trace,
    as_json,
    scope,
    start_keeping,
    verdict,
)
from .deciding import Decided, decide

if TYPE_CHECKING:
    from .._stores.task_runs import TaskRuns

# Callbacks run in the process that decided, so theirs does not depend on the state store.
kept_for_callbacks: list[tuple[object, object, Decision | None]] = []


def keep_for_callbacks(context: object, try_number: int, decision: Decision | None) -> None:
    if not is_after_a_failure(context):  # there the try is over, and Airflow applies no answer
        kept_for_callbacks[:] = [(lookup(context, "ti") or context, try_number, decision)]


def save(decided: Decided) -> None:
    """The only way into a task's state: for `evaluate`, and for simulations and replays with their own."""
    ladder, failure, trace, opened = decided
    if opened.memory and not is_after_a_failure(failure.context):
        decision = trace._applied()
        runs_again = _runs_again(failure, decision)
        start_keeping(ladder, opened.memory)
        if runs_again or opened.stand_in:  # a replay goes on past a FAIL, as the real task did
            _save_state(ladder, opened.memory, failure, decision)
        if failure._runs and opened.memory.keeps_runs:
            _note_run(failure._runs, failure, runs_again)


def decide_and_save(ladder: Layer, failure: TaskFailure) -> Trace:
    save(decided := decide(ladder, failure))
    return decided.trace


def _note_run(runs: TaskRuns, failure: TaskFailure, runs_again: bool) -> None:
    try:
        if runs_again:
            runs.note_retry()
        else:
            runs.note_ending(used_retries=failure.try_number > failure.max_tries)
        trouble = runs.trouble
    except Exception as error:  # the decision stands
        trouble = type(error).__name__
    if trouble:
        log.warning("Later runs will not know how this one went: %s", trouble)


def _runs_again(failure: TaskFailure, decision: Decision | None) -> bool:
    action = verdict(decision)
    return action == "reschedule" or (action != "fail" and failure.try_number <= failure.max_tries)


def _save_state(ladder: Layer, memory: TaskMemory, failure: TaskFailure, decision: Decision | None) -> None:
    if not (memory.has_news or (decision and _is_decision_of_imported())):
        return
    kept = decision and as_json(Outward(ladder, failure).decision(decision))
    memory.note("decision", try_number=failure.try_number, decision=kept)
    has_own_code = any(part._kind is Kind.OWN_CODE for part in ladder._walk())
    memory.save(scope().deadline, keep_other_notes=has_own_code or ladder._facts().keeps_state)
    if memory.trouble:
        log.warning("Retry counts may be off, as this try was not recorded: %s", memory.trouble)


def _is_decision_of_imported() -> bool:
    """Every try parses the same DAG file, so the next can read the decision only if this one could."""
    return f"{__package__}.last_decision" in sys.modules
