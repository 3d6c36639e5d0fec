"""What a layer answers."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal, NamedTuple, Self, TypeAlias

from returns.maybe import Maybe, Nothing, Some

from ._arguments import Duration, duration, optional_text, positive_duration, positive_int, probability
from ._spelling import call, seconds

Option = Maybe


class _Bounds(NamedTuple):
    count: int | None = None
    timeout: timedelta | None = None


@dataclass(frozen=True)
class Decision:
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
        return self._bounds.count if self._bounds else None

    @property
    def reschedule_timeout(self) -> timedelta | None:
        return self._bounds.timeout if self._bounds else None

    def __repr__(self) -> str:
        name = "Decision.reschedule" if self._bounds else f"Decision.{verdict(self)}"
        bounds = {
            "max_reschedules": self.max_reschedules,
            "reschedule_timeout": seconds(self.reschedule_timeout),
        }
        details = {"reason": self.reason, "category": self.category, "confidence": self.confidence}
        return call(name, delay=seconds(self.delay), **bounds, **details)


Answer: TypeAlias = Option[Decision] | Decision | None


def as_option(answer: object) -> Option[Decision]:
    """Read what a user's function returned."""
    if answer is None or answer is Nothing:
        return Nothing
    inner = answer.unwrap() if isinstance(answer, Some) else answer
    if isinstance(inner, Decision):
        return Some(inner)
    raise TypeError(f"expected Some(Decision) or Nothing, got {type(inner).__name__}")


def action(decision: Decision) -> str:
    if not decision.should_retry:
        return "fail"
    return "retry" if decision.delay is None else f"retry in {round(seconds(decision.delay) or 0, 2)}s"


def verdict(decision: Decision | None) -> Literal["retry", "fail", "default"]:
    return "default" if decision is None else "retry" if decision.should_retry else "fail"
