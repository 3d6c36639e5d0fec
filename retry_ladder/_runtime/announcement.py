"""A decision as the task's log tells it: its trace, a versioned event for programs, and one sentence."""

import json
import logging
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .._airflow import in_plain_sight, task_settings
from .._redaction import redact_line
from .._stores import is_unsure
from .._support import in_words, log, seconds
from .._task_failure import TaskFailure
from ..combinators import (
    OUTAGES,
    SHADOWED,
    Cause,
    Decision,
    Trace,
    action,
    as_applied,
    evidence,
    summarize,
    verdict,
)

EVENT, EVENT_VERSION = "Retry ladder decision: ", 1

_MODES = {Cause.IN_SHADOW: "shadow", Cause.IDLE_IN_SHADOW: "shadow", Cause.SPOT_CHECK: "spot_check"}
_WORTH_A_WARNING = (Cause.CRASHED, Cause.CALL_FAILED, Cause.NOT_CONFIGURED, Cause.NO_STORE)
_TROUBLE = OUTAGES | {Cause.NOT_CONFIGURED}


class _Outcome(NamedTuple):
    mode: str
    step: Trace  # whose decision it is, even if that was held back
    applied: Decision | None

    @property
    def decision(self) -> Decision | None:
        return as_applied(self.step.decision.value_or(None))


def announce(failure: TaskFailure, trace: Trace) -> None:
    for level, remark in _remarks(trace):
        log.log(level, "%s", remark)
    unread = failure._why_no_output and f"\nThe job's output is unknown, as {failure._why_no_output}."
    log.info("Retry ladder trace:\n%s%s", trace, unread)
    outcome = _outcome(trace)
    log.info("%s%s", EVENT, json.dumps(_event(failure, outcome), default=str))
    with in_plain_sight(failure.context):
        level = logging.WARNING if verdict(outcome.applied) == "fail" else logging.INFO
        log.log(level, "%s", redact_line(_sentence(failure, outcome), 900))


def _remarks(step: Trace) -> Iterator[tuple[int, str]]:
    """A step that only passed an abstention on has its cause too, but no words of its own."""
    for inner in step.steps:
        yield from _remarks(inner)
    if step.why and step._cause in _WORTH_A_WARNING:
        yield logging.WARNING, str(step)  # no exc_info: its chain would lead to the task's raw exception
    if step.why and step._cause in SHADOWED:
        would = step.steps[-1].decision.map(action).value_or("abstain")
        yield logging.INFO, f"In shadow, the ladder would {would}: {summarize(step.steps[-1])}"
    if is_unsure(getattr(step._maker(), "_configuration", "")):
        yield logging.WARNING, f"{step.layer} shares nothing with other tasks"


def _outcome(trace: Trace) -> _Outcome:
    applied, steps = trace._applied(), trace._walk()
    held = [step for step in steps if step._cause in _MODES and step.why and step.steps]
    if held:
        decided = [step.steps[-1] for step in held if step.steps[-1].decision]
        return _Outcome(_MODES[held[0]._cause], (decided or held[0].steps)[0], applied)
    is_off = not applied and any(step._cause is Cause.SWITCHED_OFF for step in steps)
    return _Outcome("off" if is_off else "live", trace, applied)


def _event(failure: TaskFailure, outcome: _Outcome) -> dict[str, object]:
    decision, applied = outcome.decision, outcome.applied
    return {
        "version": EVENT_VERSION,
        "mode": outcome.mode,
        "action": verdict(decision),
        "delay_seconds": decision and seconds(decision.delay),
        "category": decision and decision.category and redact_line(decision.category),
        "confidence": decision and decision.confidence,
        "rung": decision and outcome.step._decider().layer,
        "reason": decision and decision.reason,
        "applied": verdict(applied),
        "applied_delay_seconds": applied and seconds(applied.delay),
        "try_number": failure.try_number,
        "max_tries": failure.max_tries,
        "task": {"operator": failure.operator, **task_settings(failure.context)},
    }


def _sentence(failure: TaskFailure, outcome: _Outcome) -> str:
    left = max(failure.max_tries - failure.try_number + 1, 0)
    if outcome.mode == "off":
        return "Retry ladder is switched off, so the task's own retry settings apply."
    if outcome.applied and outcome.mode != "live":  # a rung beside the shadow decided
        return f"Retry ladder {_deed(outcome.applied, left)}: {evidence(outcome.applied)}."
    if (decision := outcome.decision) is None:
        moved = f", with its next try {_when(outcome.applied)}" if outcome.applied else ""
        return f"Retry ladder left this task to its own retry settings{moved}: {_why_not(outcome.step)}."
    told = f"{evidence(decision)} (decided by {outcome.step._decider().layer})"
    if outcome.mode == "live":
        return f"Retry ladder {_deed(decision, left)}: {told}."
    excuse = "it is in shadow" if outcome.mode == "shadow" else "this task is a spot check"
    would = "fail this task" if not decision.should_retry else f"retry this task {_when(decision)}"
    return f"Retry ladder would {would}, but {excuse}, so the task's own retry settings apply: {told}."


def _deed(decision: Decision, left: int) -> str:
    retries = f"{left} {'retry' if left == 1 else 'retries'}"
    if not decision.should_retry:
        return (
            f"failed this task and skipped {retries}" if left else "failed this task, which had no retry left"
        )
    if decision._bounds:
        return f"runs this task again {_when(decision)}, without using a retry"
    if not left:
        return "would retry this task, but it has no retry left"
    return f"retries this task {_when(decision)} ({retries} left, this one included)"


def _when(decision: Decision) -> str:
    return "after its own delay" if decision.delay is None else f"in {in_words(decision.delay)}"


def _why_not(trace: Trace) -> str:
    """Trouble in a rung is the likeliest thing to need a person."""
    told = [step for step in trace._walk() if step.why and not step.decision]
    troubled = (f"{step.layer} {step.outcome}, {step.why}" for step in told if step._cause in _TROUBLE)
    vetoes = (step.why for step in told if step._cause is Cause.VETOED)
    misses = (step.why for step in told if step._cause is Cause.NO_MATCH)
    return next(chain(troubled, vetoes, misses), "no rule had an answer for this failure")
