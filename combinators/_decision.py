"""What a layer answers."""

import math
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from returns.maybe import Maybe, Nothing, Some

from .._airflow import action_name, can_reschedule
from .._support import (
    Built,
    Call,
    Duration,
    duration,
    optional_text,
    positive_duration,
    positive_int,
    probability,
    seconds,
)

Option = Maybe


class _Bounds(NamedTuple):
    most: int | None
    timeout: timedelta | None


class Terms(NamedTuple):
    """What the combinators around a decision must respect, so that none undoes a limit. In seconds."""

    is_final: bool = False  # a limit made this FAIL, so it is no guess to be doubted
    earliest: float = 0
    latest: float = math.inf
    unstretched: float | None = None  # the delay before it was lengthened to fill the task's window
    is_pinned: bool = False  # an early try or the retry after it, whose delays add up to the task's own


@dataclass(frozen=True, repr=False)
class Decision(Built):
    """Retry, reschedule or fail. A layer with no opinion returns `Nothing`.

    >>> Decision.retry(30, "throttled").delay
    datetime.timedelta(seconds=30)
    """

    should_retry: bool
    delay: timedelta | None = None
    reason: str | None = None
    category: str | None = None
    confidence: float | None = None
    _bounds: _Bounds | None = field(default=None, kw_only=True)  # only a reschedule has them
    _terms: Terms = field(default=Terms(), kw_only=True, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.should_retry, bool):
            raise TypeError("should_retry must be True or False; use Decision.retry() or Decision.fail()")
        if self.delay is not None:
            if not self.should_retry:
                raise ValueError("a decision to fail takes no delay")
            object.__setattr__(self, "delay", duration(self.delay, "delay"))
        if not self.should_retry:  # replace() can make a FAIL of a reschedule
            object.__setattr__(self, "_bounds", None)
        if self.confidence is not None:
            object.__setattr__(self, "confidence", probability(self.confidence, "confidence"))
        optional_text(self.reason, "reason")
        optional_text(self.category, "category")

    @classmethod
    def retry(
        cls,
        delay: Duration | None = None,
        reason: str | None = None,
        *,
        category: str | None = None,
        confidence: float | None = None,
    ) -> Self:
        """Try again after `delay`, or after the task's own delay if it is None."""
        return cls(True, None if delay is None else duration(delay, "delay"), reason, category, confidence)

    @classmethod
    def reschedule(
        cls,
        delay: Duration | None = None,
        reason: str | None = None,
        *,
        max_reschedules: int | None = None,
        reschedule_timeout: Duration | None = None,
        category: str | None = None,
        confidence: float | None = None,
    ) -> Self:
        """Run again without using a retry, until a bound is reached. Before Airflow 3.4 it is a retry.

        Airflow needs a bound, so with neither the timeout is 24 hours.
        """
        count = None if max_reschedules is None else positive_int(max_reschedules, "max_reschedules")
        timeout = None if count else timedelta(hours=24)
        if reschedule_timeout is not None:
            timeout = positive_duration(reschedule_timeout, "reschedule_timeout")
        retry = cls.retry(delay, reason, category=category, confidence=confidence)
        return replace(retry, _bounds=_Bounds(count, timeout))

    @classmethod
    def fail(
        cls, reason: str | None = None, *, category: str | None = None, confidence: float | None = None
    ) -> Self:
        """Fail the task now, whatever retries it has left."""
        return cls(False, None, reason, category, confidence)

    @property
    def max_reschedules(self) -> int | None:
        return self._bounds.most if self._bounds else None

    @property
    def reschedule_timeout(self) -> timedelta | None:
        return self._bounds.timeout if self._bounds else None

    def _call(self) -> Call:
        details = {"reason": self.reason, "category": self.category, "confidence": self.confidence}
        return Call(getattr(Decision, verdict(self)), delay=seconds(self.delay), **bounds_of(self), **details)


Answer: TypeAlias = Option[Decision] | Decision | None


def as_option(answer: object) -> Option[Decision]:
    """Read what a user's function returned."""
    if answer is None or answer is Nothing:
        return Nothing
    inner = answer.unwrap() if isinstance(answer, Some) else answer
    if isinstance(inner, Decision):
        return Some(inner)
    raise TypeError(f"expected Some(Decision) or Nothing, got {type(inner).__name__}")


def annotated(decision: Decision, remark: str) -> Decision:
    return replace(decision, reason=f"{decision.reason}; {remark}" if decision.reason else remark)


def past_limit(decision: Decision, remark: str) -> Decision:
    return annotated(replace(decision, should_retry=False, delay=None, _terms=Terms(is_final=True)), remark)


def may_be_overruled(decision: Decision) -> bool:
    """Whether it is a FAIL, and not that of a limit."""
    return not (decision.should_retry or decision._terms.is_final)


def with_terms(decision: Decision, **terms: Any) -> Decision:
    return replace(decision, _terms=decision._terms._replace(**terms))


def retimed(decision: Decision, delay: float) -> Decision:
    """With the nearest delay that its terms allow."""
    terms = decision._terms
    if terms.is_pinned or (decision.delay is None and delay < terms.earliest):
        return decision
    return replace(decision, delay=timedelta(seconds=min(max(delay, terms.earliest), terms.latest)))


def verdict(decision: Decision | None) -> Literal["retry", "reschedule", "fail", "default"]:
    if decision is None:
        return "default"
    return "reschedule" if decision._bounds else "retry" if decision.should_retry else "fail"


def action(decision: Decision) -> str:
    delay = seconds(decision.delay)
    return verdict(decision) + ("" if delay is None else f" in {round(delay, 2)}s")


def bounds_of(decision: Decision) -> dict[str, float | None]:
    """A reschedule's, as its arguments."""
    count, timeout = decision._bounds or (None, None)
    return {"max_reschedules": count, "reschedule_timeout": seconds(timeout)} if decision._bounds else {}


def as_json(decision: Decision) -> dict[str, Any]:
    """As the task's state and the cache store it."""
    public = {name: value for name, value in vars(decision).items() if not name.startswith("_")}
    return public | {"delay": seconds(decision.delay), **bounds_of(decision)}


def from_json(stored: Any) -> Decision:
    """Raises TypeError or ValueError for anything else."""
    given = dict(stored)
    is_reschedule = "max_reschedules" in given and given.pop("should_retry", None)
    return Decision.reschedule(**given) if is_reschedule else Decision(**given)


def from_airflow(source: Any, reason: str | None) -> Decision | None:
    """Of a RetryDecision or a RetryRule. An action that a later Airflow adds is no decision."""
    match action_name(source):
        case "fail":
            return Decision.fail(reason)
        case "retry":
            return Decision.retry(source.retry_delay, reason)
        case "reschedule":
            bounds = {name: getattr(source, name) for name in ("max_reschedules", "reschedule_timeout")}
            return Decision.reschedule(source.retry_delay, reason, **bounds)
    return None


def as_applied(decision: Decision | None) -> Decision | None:
    """What the installed Airflow can make of it."""
    is_too_new = decision and decision._bounds and not can_reschedule()
    return replace(decision, _bounds=None) if decision and is_too_new else decision
