"""A decision as the task's log tells it: one sentence for people, and one versioned event for programs."""

import json
import logging
from itertools import chain
from typing import NamedTuple

from .._airflow import in_plain_sight, task_settings
from .._redaction import redact_line
from .._support import in_words, log, seconds
from .._task_failure import TaskFailure
from ._decision import Decision, as_applied, verdict
from ._plain_words import evidence
from ._trace import OUTAGES, Cause, Trace

EVENT, EVENT_VERSION = "Retry ladder decision: ", 1

_MODES = {Cause.IN_SHADOW: "shadow", Cause.IDLE_IN_SHADOW: "shadow", Cause.SPOT_CHECK: "spot_check"}
_TROUBLE = OUTAGES | {Cause.NOT_CONFIGURED}


class _Outcome(NamedTuple):
    mode: str
    step: Trace  # whose decision it is, even if that was held back
    applied: Decision | None

    @property
    def decision(self) -> Decision | None:
        return as_applied(self.step.decision.value_or(None))


def announce(failure: TaskFailure, trace: Trace) -> None:
    outcome = _outcome(trace)
    log.info("%s%s", EVENT, json.dumps(_event(failure, outcome), default=str))
    with in_plain_sight(failure.context):
        level = logging.WARNING if verdict(outcome.applied) == "fail" else logging.INFO
        log.log(level, "%s", redact_line(_sentence(failure, outcome), 900))


def _outcome(trace: Trace) -> _Outcome:
    applied, steps = trace._applied(), trace._walk()
    # A wrapper that merely passed an abstention on has its cause too, but no words of its own.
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
        return f"Retry ladder left this task to its own retry settings: {_why_not(outcome.step)}."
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
