"""Kinds of failure, and what to do about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from types import MappingProxyType

from .._support import Built, Call, constructor, duration, probability
from ..combinators import Abstention, Cause, Decision
from ._confidence_gate import confidence_gate


@dataclass(frozen=True, repr=False)
class ErrorCategory(Built):
    """One answer that a classifier may give. The model reads the description; the rest stays here.

    A `delay` of None keeps the task's own. `min_confidence` is a threshold for this category alone.
    """

    description: str
    retry: bool = True
    delay: timedelta | None = None
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.description, str) and self.description.strip()):
            raise ValueError("description must say, in text, which failures belong to the category")
        if not isinstance(self.retry, bool):
            raise TypeError(f"retry must be True or False, not {self.retry!r}")
        if self.delay is not None:
            if not isinstance(self.delay, timedelta):
                raise TypeError(
                    f"delay must be a timedelta, such as timedelta(seconds=30), not {self.delay!r}"
                )
            duration(self.delay, "delay")
            if not self.retry:
                raise ValueError("a category with retry=False takes no delay")
        if self.min_confidence is not None:
            object.__setattr__(self, "min_confidence", probability(self.min_confidence, "min_confidence"))

    def _call(self) -> Call:
        return constructor(self)


DEFAULT_CATEGORIES: Mapping[str, ErrorCategory] = MappingProxyType(
    {
        "rate_limit": ErrorCategory(
            "The service is throttling requests, or a quota is used up for now.", delay=timedelta(seconds=60)
        ),
        "auth": ErrorCategory("A login, key or token was rejected, or lacks a needed right.", retry=False),
        "network": ErrorCategory(
            "The other side could not be reached, or the link dropped or timed out.",
            delay=timedelta(seconds=10),
        ),
        "data": ErrorCategory("The input has the wrong shape, type or values.", retry=False),
        "resource": ErrorCategory("A table, bucket, file or other named thing does not exist.", retry=False),
        "transient": ErrorCategory(
            "Other trouble that passes unaided, like a deadlock or an overloaded server.",
            delay=timedelta(seconds=30),
        ),
        "permanent": ErrorCategory("A bug or a wrong setting that someone has to mend.", retry=False),
    }
)


def should_retry(name: str) -> bool | None:
    """A default category's action. None for any other name, such as "unclear"."""
    return DEFAULT_CATEGORIES[name].retry if name in DEFAULT_CATEGORIES else None


def checked_categories(categories: Mapping[str, ErrorCategory] | None) -> dict[str, ErrorCategory]:
    """A copy in the author's order; the default seven for None."""
    if categories is None:
        return dict(DEFAULT_CATEGORIES)
    if not isinstance(categories, Mapping):
        raise TypeError(
            f"categories must map names to ErrorCategory values; got a {type(categories).__name__}"
        )
    if len(categories) < 2:
        raise ValueError("categories must offer at least two choices; add to {**DEFAULT_CATEGORIES, ...}")
    for name, category in categories.items():
        if not (isinstance(name, str) and name.strip()):
            raise ValueError(f"categories has the name {name!r}; each must be a non-empty string")
        if not isinstance(category, ErrorCategory):
            raise TypeError(f"the category {name!r} is not an ErrorCategory imported from retry_ladder")
    return dict(categories)


def decision_for(
    name: str, category: ErrorCategory, reason: str, confidence: float | None = None
) -> Decision:
    return Decision(category.retry, category.delay, reason, name, confidence)


def answer_for(name: str, category: ErrorCategory, confidence: float | None) -> Decision | Abstention:
    """A classifier's pick, held to its category's own threshold."""
    reason, threshold = f"category={name} confidence={two_places(confidence)}", category.min_confidence
    decision = decision_for(name, category, reason, confidence)
    objection = None if threshold is None else confidence_gate(threshold)._objection(decision)
    return Abstention(Cause.VETOED, f"{name}: {objection}") if objection else decision


def two_places(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}"
