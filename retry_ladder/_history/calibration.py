"""Choosing confidence thresholds from what really happened."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

from .._default import FAIL_BAR, RETRY_BAR
from ..combinators import Decision, Layer
from ..layers import signals
from .records import TaskHistory

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)
_Z = NormalDist().inv_cdf(0.95)


class Task(NamedTuple):
    """A task instance whose outcome is known, and the classifier's highest confidence in each action."""

    recovered: bool
    to_fail: float
    to_retry: float
    failed_by_signals: bool
    fingerprint: str


class Share(NamedTuple):
    part: int
    whole: int

    def bound(self, side: int, z: float = _Z) -> float:
        """Wilson's one-sided 95% bound: the upper for 1, the lower for -1."""
        if not self.whole:
            return float(side > 0)
        spread = z * math.sqrt(self.part * (self.whole - self.part) / self.whole + z**2 / 4)
        return (self.part + z**2 / 2 + side * spread) / (self.whole + z**2)

    def interval(self) -> tuple[float, float]:
        """Wilson's two-sided 95% interval."""
        z = NormalDist().inv_cdf(0.975)
        return max(self.bound(-1, z), 0), min(self.bound(1, z), 1)


class TradeOff(NamedTuple):
    threshold: float
    wrong_fails: Share  # of the tasks that recovered
    futile_stopped: Share  # of those that did not
    retries_that_helped: Share  # of those that it would retry


def observe(histories: Iterable[TaskHistory], classifier: Layer) -> list[Task]:
    return [task for history in histories if (task := _task(history, classifier))]


def _task(history: TaskHistory, classifier: Layer) -> Task | None:
    known = [past for past in history.failures if past.is_shown_to_policies and past.would_pass is not None]
    if not known:
        return None
    recovered = bool(known[0].would_pass)
    errors = [past.failure for past in known if past.failure and past.would_pass == recovered]

    def decisions(layer: Layer) -> list[Decision]:
        return [decision for error in errors if (decision := layer(error).value_or(None))]

    answers = decisions(classifier)
    to_fail = max((decision.confidence or 0 for decision in answers if not decision.should_retry), default=0)
    to_retry = max((decision.confidence or 0 for decision in answers if decision.should_retry), default=0)
    failed_by_signals = recovered and not all(decision.should_retry for decision in decisions(signals()))
    return Task(recovered, to_fail, to_retry, failed_by_signals, errors[0]._fingerprint)


def trade_off(tasks: list[Task]) -> list[TradeOff]:
    def row(threshold: float) -> TradeOff:
        wrong = [task.to_fail >= threshold for task in tasks if task.recovered]
        stopped = [task.to_fail >= threshold for task in tasks if not task.recovered]
        helped = [task.recovered for task in tasks if task.to_retry >= threshold]
        return TradeOff(threshold, *(Share(sum(flags), len(flags)) for flags in (wrong, stopped, helped)))

    return list(map(row, THRESHOLDS))


def fewest_recoveries(limit: float) -> int:
    """With fewer, even no wrong FAIL at all would not show that the rate is within the limit."""
    return math.ceil(_Z**2 * (1 - limit) / limit)


def choose(rows: list[TradeOff], limit: float, distinct: int) -> tuple[float, float] | None:
    """The lowest safe threshold to fail, and the lowest to retry at which most retries surely helped.

    Repeats of a few errors say little about the next one, so they can only raise the usual threshold.
    """
    lowest = 0 if distinct >= fewest_recoveries(limit) else FAIL_BAR
    to_fail = next(
        (row.threshold for row in rows if row.threshold >= lowest and row.wrong_fails.bound(1) <= limit), None
    )
    to_retry = next((row.threshold for row in rows if row.retries_that_helped.bound(-1) >= 0.5), RETRY_BAR)
    return None if to_fail is None else (min(to_retry, to_fail), to_fail)
