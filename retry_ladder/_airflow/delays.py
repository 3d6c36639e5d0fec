"""The delays that Airflow itself puts between a task's tries."""

import math
import sys
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from .._support import attribute, lookup

_USUAL_LONGEST = 24 * 3600  # the default of [core] max_task_retry_delay


class OwnDelays(NamedTuple):
    """In seconds. To an exponential delay Airflow adds up to as much again, by a hash."""

    base: float
    factor: float
    cap: float  # max_retry_delay, which Airflow applies to exponential delays only
    retries: int | None = None

    @property
    def is_fixed(self) -> bool:
        return self.factor in (0, 1)

    def first_try(self, max_tries: int) -> int:
        """Its number since the last clear."""
        return 1 if self.retries is None else max_tries - self.retries + 1

    def least(self, try_number: int) -> float:
        """After that try."""
        if self.is_fixed:
            return self.base
        try:
            grown = math.ceil(self.base * float(self.factor) ** (try_number - 1))
        except OverflowError:
            return self._longest
        return min(max(grown, 1), self._longest)

    def most(self, try_number: int) -> float:
        least = self.least(try_number)
        return least if self.is_fixed else min(max(2 * least - 1, least), self._longest)

    @property
    def _longest(self) -> float:
        operators = sys.modules.get("airflow.sdk.definitions._internal.abstractoperator")
        return min(self.cap, attribute(operators, "MAX_RETRY_DELAY", int) or _USUAL_LONGEST)


def own_delays(context: Mapping[str, Any] | None) -> OwnDelays | None:
    task = lookup(context, "task") or lookup(context, "ti.task")
    if (base := attribute(task, "retry_delay", timedelta)) is None:
        return None
    growth, cap = attribute(task, "retry_exponential_backoff"), attribute(task, "max_retry_delay", timedelta)
    factor = 2 if growth is True else growth if isinstance(growth, int | float) and growth > 0 else 0
    retries = attribute(task, "retries", int)
    return OwnDelays(base.total_seconds(), factor, cap.total_seconds() if cap else math.inf, retries)
