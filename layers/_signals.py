"""Decides from the evidence that an exception already carries."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from returns.maybe import Nothing

from .._support import Frozen, builds, seconds
from .._task_failure import DEFAULT_DELAY_CAP, TaskFailure
from ..combinators import Abstention, Answer, Cause, Facts, Layer
from ._categories import DEFAULT_CATEGORIES, decision_for


class Signals(Frozen, Layer):
    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        from .._failure.quotes import with_quote

        assessment = failure._assessment
        verdict = assessment.by_codes
        if not (verdict and verdict.may_pass) and assessment.has_permanent_code:
            if failure._recovers_by_retry:
                return Abstention(Cause.NO_MATCH, failure._recovers_by_retry)
            if verdict is None:
                return Abstention(Cause.NO_MATCH, "something else in the failure suggests that it may pass")
        if verdict is None:
            return _unexplained(failure)
        category, error = verdict.category, assessment.errors[verdict.position]
        reason = f"{category}, from {verdict.evidence}"
        decision = decision_for(category, DEFAULT_CATEGORIES[category], reason)
        wait = error.retry_after if decision.should_retry else None
        # After the first try, trying again at once has not helped, and would only burn the retries.
        if wait is not None and (wait >= timedelta(seconds=1) or failure.try_number <= 1):
            reason += f" with Retry-After {round(seconds(wait) or 0, 2)}s"
            decision = replace(decision, delay=min(wait, failure._delay_cap))
        return replace(decision, reason=with_quote(reason, error))

    def _facts(self) -> Facts:
        return Facts(DEFAULT_DELAY_CAP.total_seconds(), (self,))


def _unexplained(failure: TaskFailure) -> Answer | Abstention:
    if any(error.exception_type for error in failure._diagnosis):  # a wrapper has none
        return Nothing
    if failure._why_no_output:
        return Abstention(Cause.NO_MATCH, f"the job's output is unknown, as {failure._why_no_output}")
    return Abstention(Cause.NO_MATCH, "neither the error nor the job's output shows a cause")


@builds(Signals)
def signals() -> Layer:
    """Decide from the statuses, codes and classes that an error carries; abstain when they are unclear.

    >>> signals()(TaskFailure.from_text("HTTPError: HTTP Error 503: Service Unavailable")).unwrap().reason
    'transient, from HTTP 503'
    """
    return Signals()
