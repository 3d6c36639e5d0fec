"""The time, and waiting for work with a deadline."""

import contextvars
import queue
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

T = TypeVar("T")


def now() -> datetime:
    return datetime.now(UTC)


def deadline_in(limit: timedelta, no_later_than: float | None) -> float:
    deadline = time.monotonic() + limit.total_seconds()
    return deadline if no_later_than is None else min(deadline, no_later_than)


def seconds_until(deadline: float) -> float:
    return min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)


def has_passed(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def run_until(deadline: float, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if it is not ready by the deadline.

    It runs on a daemon thread. A signal would corrupt the task's exchange with Airflow's
    supervisor, and an executor would wait for its worker at exit.
    """
    finished: queue.SimpleQueue[T | BaseException] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome: T | BaseException = work()
        except BaseException as error:
            outcome = error
        if not has_passed(deadline):  # a late result must not win a race with the waiter
            finished.put(outcome)

    threading.Thread(
        target=contextvars.copy_context().run, args=(run,), name="retry-ladder", daemon=True
    ).start()
    while not (has_passed(deadline) and finished.empty()):
        try:
            outcome = finished.get(timeout=seconds_until(deadline))
        except queue.Empty:
            continue
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome
    return None
