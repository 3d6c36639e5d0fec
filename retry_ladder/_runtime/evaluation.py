"""What Airflow calls: read the failure, let the ladder decide, and apply that."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from .._airflow import retry_decision
from .._outward import Outward
from .._reading.exceptions import describe_crash
from .._redaction import redact_line
from .._support import Deadline, log, utc_now
from .._task_failure import TaskFailure
from ..combinators import (
    Abstention,
    Cause,
    Decision,
    Kind,
    Layer,
    Trace,
    is_asked_by_a_layer,
    scope,
    summarize,
    verdict,
    within,
)
from .announcement import announce
from .deciding import decide
from .metrics import count
from .saving import keep_for_callbacks, save

if TYPE_CHECKING:
    from airflow.sdk import Context, RetryDecision

# For reading the log and asking the rungs. Saving the task's state may take 5 s more. Airflow 3.4 ends a
# task 60 s after its execution_timeout, and the operator's on_kill needs some of that.
LONGEST_DECISION, _TIME_TO_READ = timedelta(seconds=45), timedelta(seconds=5)
_ABOUT_THE_SETUP = (Cause.NOT_CONFIGURED, Cause.NO_STORE)  # they name a connection or a store, and no failure


def evaluate(
    ladder: Layer, exception: BaseException, try_number: int, max_tries: int, context: Context | None
) -> RetryDecision:
    try:
        # Asked through a policy from elsewhere, it is only a step of the ladder above, which applies it.
        outer, has_last_word = scope(), not is_asked_by_a_layer()
        with within(outer._replace(end=outer.latest or Deadline(time_allowed(ladder)))):
            failure = TaskFailure.of(exception, try_number, max_tries, context)
            if has_last_word:
                decided = decide(ladder, failure)
                save(decided)
                trace = decided.trace
            else:
                trace = ladder.explain(failure)
        told = as_told(trace, Outward(ladder, failure))
        if has_last_word:
            count(told, utc_now() - failure.failed_at)
            keep_for_callbacks(context, try_number, told._applied())
            announce(failure, trace)
        return _answer(told._applied(), ladder._reason(told))
    except KeyboardInterrupt:
        raise
    except BaseException as crash:
        trace = ladder._trace(Abstention(Cause.CRASHED, describe_crash(crash)), ())
        log.warning("%s", trace)
        return _answer(None, summarize(as_told(trace, Outward(ladder))))


def time_allowed(ladder: Layer) -> timedelta:
    granted = min(max(part._time_granted for part in ladder._walk()), timedelta(days=1))
    return max(LONGEST_DECISION, granted + _TIME_TO_READ)


def as_told(trace: Trace, outward: Outward, is_in_own_code: bool = False) -> Trace:
    """With only the words that may leave the try. A function may build a layer from the failure's text."""
    reduced = outward.crash if trace._cause is Cause.CRASHED else outward.text
    steps = (as_told(step, outward, is_in_own_code or trace._kind is Kind.OWN_CODE) for step in trace.steps)
    return replace(
        trace,
        layer=outward.text(trace.layer) if is_in_own_code else trace.layer,
        why=trace.why if trace._cause in _ABOUT_THE_SETUP else reduced(trace.why),
        decision=trace.decision.map(outward.decision),
        steps=tuple(steps),
    )


def _answer(decision: Decision | None, reason: str | None) -> RetryDecision:
    delay, bounds = (decision.delay, decision._bounds or ()) if decision else (None, ())
    return retry_decision(verdict(decision), delay, reason and redact_line(reason), *bounds)
