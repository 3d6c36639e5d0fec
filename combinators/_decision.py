"""What a layer answers."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, Self, TypeAlias

from returns.maybe import Maybe, Nothing, Some

from ._arguments import Duration, duration, optional_text, probability
from ._spelling import call, seconds

Option = Maybe


@dataclass(frozen=True)
class Decision:
    """Retry or fail. There is no third value: a layer with no opinion returns `Nothing`.

    >>> Decision.retry(30, "throttled").delay
    datetime.timedelta(seconds=30)
    """

    should_retry: bool
    delay: timedelta | None = None
    reason: str | None = None
    category: str | None = None
    confidence: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.should_retry, bool):
            raise TypeError("should_retry must be True or False; use Decision.retry() or Decision.fail()")
        if self.delay is not None:
            if not self.should_retry:
                raise ValueError("a decision to fail takes no delay")
            object.__setattr__(self, "delay", duration(self.delay, "delay"))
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
    def fail(
        cls, reason: str | None = None, *, category: str | None = None, confidence: float | None = None
    ) -> Self:
        """Fail the task now, whatever retries it has left."""
        return cls(False, None, reason, category, confidence)

    def __repr__(self) -> str:
        name = "Decision.retry" if self.should_retry else "Decision.fail"
        details = {"reason": self.reason, "category": self.category, "confidence": self.confidence}
        return call(name, delay=seconds(self.delay), **details)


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
