"""A simulated run's tries, and how they print."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from textwrap import indent
from typing import Literal

from .._redaction import redact_line
from .._support import html_table
from .._task_failure import TaskFailure
from ..combinators import Cause, Trace

_CRASHES = (Cause.CRASHED, Cause.CALL_FAILED)


@dataclass(frozen=True)
class Try:
    number: int
    start: timedelta  # since the first try began
    action: Literal["success", "skip", "retry", "reschedule", "fail", "default"]  # or the task's own settings
    delay: timedelta | None = None  # None on the last try
    failure: TaskFailure | None = None
    trace: Trace | None = None


@dataclass(frozen=True)
class Timeline:
    tries: tuple[Try, ...]
    earlier: tuple[Timeline, ...] = ()  # the runs before it, oldest first

    @property
    def succeeded(self) -> bool:
        return self.tries[-1].action == "success"

    @property
    def delays(self) -> list[timedelta]:
        return [tried.delay for tried in self.tries if tried.delay is not None]

    def __str__(self) -> str:
        lines = (f"try {n} at {at}: {error}{error and ' -> '}{then}" for n, at, error, then in self._rows())
        if not self.earlier:
            return "\n".join(lines)
        runs = enumerate([*self.earlier, Timeline(self.tries)], 1)
        return "\n".join(f"run {n}\n{indent(str(run), '  ')}" for n, run in runs)

    def _repr_html_(self) -> str:
        return html_table(("Try", "Starts at", "Error", "Then"), self._rows())

    def _rows(self) -> Iterator[tuple[str, str, str, str]]:
        for tried in self.tries:
            error = tried.failure and redact_line(
                f"{tried.failure.exception_type}: {tried.failure.message}", 60
            )
            has_crashed = tried.trace and any(step._cause in _CRASHES for step in tried.trace._walk())
            then = _what_follows(tried) + (" (a rung crashed)" if has_crashed else "")
            yield str(tried.number), _whole(tried.start), error or "", then


def _what_follows(tried: Try) -> str:
    if tried.delay is not None:
        whose = ", the task's own delay" if tried.action == "default" else ""
        return f"{'reschedule' if tried.action == 'reschedule' else 'retry'} in {_whole(tried.delay)}{whose}"
    return "fail, with no retries left" if tried.action in ("retry", "default") else tried.action


def _whole(span: timedelta) -> str:
    return str(timedelta(seconds=round(span.total_seconds())))
