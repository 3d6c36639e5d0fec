"""The time, and waiting for work with a deadline."""

import contextvars
import math
import queue
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

T = TypeVar("T")


def utc_now() -> datetime:
    return datetime.now(UTC)


class Deadline:
    """The moment when `limit` will have passed, or the enclosing deadline if that is sooner."""

    def __init__(self, limit: timedelta, within: "Deadline | None" = None) -> None:
        self._within = within
        self._at: float = min(time.monotonic() + limit.total_seconds(), within._at if within else math.inf)

    def seconds_left(self, grace: float = 0) -> float:
        return min(max(self._at + grace - time.monotonic(), 0), threading.TIMEOUT_MAX)

    def has_passed(self) -> bool:
        return time.monotonic() >= self._at

    def skip(self, seconds: float) -> None:
        """As if that much time had gone by, which is how a scripted model hangs."""
        self._at -= seconds
        if self._within:
            self._within.skip(seconds)


def run_until(deadline: Deadline, work: Callable[[], T], grace: float = 0) -> tuple[T | None, bool]:
    """The result of `work` if it comes within `grace` seconds of the deadline, and whether it was on time.

    It runs on a daemon thread. A signal would corrupt the task's exchange with Airflow's
    supervisor, and an executor would wait for its worker at exit.
    """
    finished: queue.SimpleQueue[tuple[T | BaseException, bool]] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome: T | BaseException = work()
        except BaseException as error:
            outcome = error
        finished.put((outcome, not deadline.has_passed()))

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(run,), name="retry-ladder", daemon=True).start()
    try:
        outcome, on_time = finished.get(timeout=deadline.seconds_left(grace))
    except queue.Empty:
        return None, False
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome, on_time
