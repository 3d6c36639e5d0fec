"""Calls to Airflow that may hang or fail, within one allowance of time."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from .._support import Deadline, run_until

T = TypeVar("T")


class Patience:
    """No call follows the first trouble: one that hangs also holds up Airflow's report of the failure."""

    def __init__(self, name: str, allowance: timedelta, can_hang: bool = True) -> None:
        self.trouble: str | None = None
        self.is_slow = False
        self._name, self._left, self._can_hang = name, allowance.total_seconds(), can_hang

    def call(self, work: Callable[[], T], within: Deadline | None = None) -> T | None:
        if self.trouble:
            return None
        start = time.monotonic()
        try:
            deadline = Deadline(timedelta(seconds=max(self._left, 0)), within)
            result, on_time = run_until(deadline, work) if self._can_hang else (work(), True)
        except (Exception, SystemExit) as error:
            self.trouble = f"{self._name} failed with {type(error).__name__}"
            return None
        self._left -= time.monotonic() - start
        if not on_time:
            self.trouble, self.is_slow = f"{self._name} gave no answer in time", True
        return result if on_time else None
