"""Decides from the evidence that an exception already carries."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import timedelta

from returns.maybe import Nothing

from ..._failure import MOST_READ, Error, WrapperError, root_positions, with_quote, wrappers_of
from ..._knowledge.table import GENERAL, Finding
from ..._knowledge.wording import RETRYABLE_WORDS, cause_text, must_not_fail
from ..._support import Frozen, builds, seconds
from ..._task_failure import DEFAULT_DELAY_CAP, TaskFailure
from ...combinators import Abstention, Answer, Cause, Decision, Facts, Layer
from .._categories import DEFAULT_CATEGORIES, decision_for
from .findings import is_retryable, strongest_finding

# Code catches these as control flow, so one that was being handled says nothing about the failure.
_ROUTINE = (LookupError, AttributeError, StopIteration)


class Signals(Frozen, Layer):
    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        errors = failure._diagnosis
        found = {i: one for i, one in enumerate(map(strongest_finding, errors[:MOST_READ])) if one}
        fatal = {i: f for i, f in found.items() if not (is_retryable(f) or errors[i]._place.only_handled)}
        overruled = {
            wrapper
            for position, finding in fatal.items()
            for wrapper in wrappers_of(errors, position)
            if wrapper in found
            and found[wrapper].weight < finding.weight
            and not must_not_fail(errors[wrapper])
        }
        retryable = [i for i, finding in found.items() if is_retryable(finding) and i not in overruled]
        if retries := [i for i in retryable if not (fatal and errors[i]._place.only_handled)]:
            decisions = {i: _decision(found[i], errors[i], failure) for i in retries}
            # An error with a Retry-After comes first.
            chosen = max(retries, key=lambda i: (errors[i].retry_after is not None, decisions[i].delay))
            return decisions[chosen]
        if not fatal:
            return _unexplained(failure)
        if failure._recovers_by_retry:
            return Abstention(Cause.NO_MATCH, failure._recovers_by_retry)
        if retryable or any(map(must_not_fail, errors[:MOST_READ])) or not _all_explained(errors, set(found)):
            return Abstention(Cause.NO_MATCH, "another error in the failure may be retryable")
        heaviest = max(fatal, key=lambda i: fatal[i].weight)
        hints = (re.search(RETRYABLE_WORDS, cause_text(error)) for error in errors)
        if fatal[heaviest].weight == GENERAL and any(hints):
            return Abstention(Cause.NO_MATCH, "the message suggests that a retry could help")
        return _decision(fatal[heaviest], errors[heaviest], failure)

    def _facts(self) -> Facts:
        return Facts(DEFAULT_DELAY_CAP.total_seconds(), (self,))


def _unexplained(failure: TaskFailure) -> Answer | Abstention:
    if not all(isinstance(error, WrapperError) for error in failure._diagnosis):
        return Nothing
    if failure._why_no_output:
        return Abstention(Cause.NO_MATCH, f"the job's output is unknown, as {failure._why_no_output}")
    return Abstention(Cause.NO_MATCH, "neither the error nor the job's output shows a cause")


def _decision(finding: Finding, error: Error, failure: TaskFailure) -> Decision:
    reason = f"{finding.category}, from {finding.evidence}"
    decision = decision_for(finding.category, DEFAULT_CATEGORIES[finding.category], reason)
    wait = error.retry_after if decision.should_retry else None
    # After the first try, trying again at once has not helped, and would only burn the retries.
    if wait is not None and (wait >= timedelta(seconds=1) or failure.try_number <= 1):
        reason += f" with Retry-After {round(seconds(wait) or 0, 2)}s"
        decision = replace(decision, delay=min(wait, failure._delay_cap))
    return replace(decision, reason=with_quote(reason, error))


def _all_explained(errors: tuple[Error, ...], found: set[int]) -> bool:
    """Whether each chain of causes, in each member of a group, has a finding.

    An error that was being handled needs its own: the outer one may only be a clean-up that went wrong.
    """
    explained: set[int] = set()
    for position, error in enumerate(errors):
        if error._place.link == "context":
            inherits = issubclass(error._class or Exception, _ROUTINE)
        else:
            inherits = error._place.link == "cause" and error._place.parent in explained
        if inherits or position in found:
            explained.add(position)
    return explained.issuperset(root_positions(errors)) and len(errors) <= MOST_READ


@builds(Signals)
def signals() -> Layer:
    """Decide from the statuses, codes and classes that an error carries; abstain when they are unclear.

    >>> signals()(TaskFailure.from_text("HTTPError: HTTP Error 503: Service Unavailable")).unwrap().reason
    'transient, from HTTP 503'
    """
    return Signals()
