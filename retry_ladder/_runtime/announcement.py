"""A decision as the task's log tells it: its trace, a versioned event for programs, and one sentence."""

import json
import logging
from collections.abc import Iterator

from .._airflow import in_plain_sight, task_settings
from .._redaction import redact_line
from .._support import log, seconds
from .._task_failure import TaskFailure
from ..combinators import SHADOWED, Cause, Trace, action, summarize, verdict
from .outcome import Outcome, outcome_of
from .sentence import sentence

EVENT, EVENT_VERSION = "Retry ladder decision: ", 1

_WORTH_A_WARNING = (Cause.CRASHED, Cause.CALL_FAILED, Cause.NOT_CONFIGURED, Cause.NO_STORE)


def announce(failure: TaskFailure, trace: Trace) -> None:
    for level, remark in _remarks(trace):
        log.log(level, "%s", remark)
    unread = failure._why_no_output and f"\nThe job's output is unknown, as {failure._why_no_output}."
    log.info("Retry ladder trace:\n%s%s", trace, unread)
    outcome = outcome_of(trace)
    log.info("%s%s", EVENT, json.dumps(_event(failure, outcome), default=str))
    with in_plain_sight(failure.context):
        level = logging.WARNING if verdict(outcome.applied) == "fail" else logging.INFO
        log.log(level, "%s", sentence(failure, outcome))


def _remarks(step: Trace) -> Iterator[tuple[int, str]]:
    """A step that only passed an abstention on has its cause too, but no words of its own."""
    for inner in step.steps:
        yield from _remarks(inner)
    if step.why and step._cause in _WORTH_A_WARNING:
        yield logging.WARNING, str(step)  # no exc_info: its chain would lead to the task's raw exception
    if step.why and step._cause in SHADOWED:
        would = step.steps[-1].decision.map(action).value_or("abstain")
        yield logging.INFO, f"In shadow, the ladder would {would}: {summarize(step.steps[-1])}"
    if getattr(step._maker(), "_shares_nothing", False):
        yield logging.WARNING, f"{step.layer} shares nothing with other tasks"


def _event(failure: TaskFailure, outcome: Outcome) -> dict[str, object]:
    decision, applied = outcome.decision, outcome.applied
    return {
        "version": EVENT_VERSION,
        "mode": outcome.mode,
        "action": verdict(decision),
        "delay_seconds": decision and seconds(decision.delay),
        "category": decision and decision.category and redact_line(decision.category),
        "confidence": decision and decision.confidence,
        "rung": decision and outcome.step._decider().layer,
        "decided_by": outcome.decided_by,
        "reason": decision and decision.reason,
        "applied": verdict(applied),
        "applied_delay_seconds": applied and seconds(applied.delay),
        "try_number": failure.try_number,
        "max_tries": failure.max_tries,
        "task": {"operator": failure.operator, **task_settings(failure.context)},
    }
