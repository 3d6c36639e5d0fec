"""What a layer can say of itself without being asked about a failure."""

from __future__ import annotations

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._layer import Layer


class Facts(NamedTuple):
    """Times are in seconds."""

    longest_delay: float  # 0 if it keeps the task's own, and infinite if only the author's code knows
    without_confidence: tuple[Layer, ...]  # the rungs whose decisions have none
    longest_wait: float = 0
    takes_all_its_time: bool = False  # beneath a timeout it may, however long that is
    untimed: tuple[Layer, ...] = ()  # the author's own rungs that no timeout covers
    keeps_state: bool = False  # about the task, so another task's answer is not its own
    keeps_window: bool = False  # so a delay may be as long as the task's own retries take together
    keeps_schedule: bool = False  # so no delay is shorter than the task's own
    keeps_runs: bool = False  # so each run's end is noted, whichever rung decides it
    counts_time: bool = False  # from the task's first failure, whichever rung decides that one

    @property
    def longest_timed_wait(self) -> float:
        return math.inf if self.takes_all_its_time else self.longest_wait


def longest(delays: Iterable[timedelta | None]) -> float:
    return max((delay.total_seconds() for delay in delays if delay), default=0)
