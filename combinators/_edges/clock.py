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


def run_until(deadline: float, work: Callable[[], T], grace: float = 0) -> tuple[T | None, bool]:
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
        finished.put((outcome, not has_passed(deadline)))

    threading.Thread(
        target=contextvars.copy_context().run, args=(run,), name="retry-ladder", daemon=True
    ).start()
    try:
        outcome, on_time = finished.get(timeout=seconds_until(deadline + grace))
    except queue.Empty:
        return None, False
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome, on_time
