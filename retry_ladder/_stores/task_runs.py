"""One evaluation's use of a task's run history: a read if it is needed, and a write if there is news."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Protocol

from .patience import Patience

if TYPE_CHECKING:
    from .._airflow.runs import ThisRun
    from .._failure.earlier_runs import EarlierRuns
    from .run_history import Counts, FailedTry, RunHistory

LONGEST_HISTORY_WAIT = timedelta(seconds=5)  # for all of its calls together


class Ledger(Protocol):
    """Where one task's history is kept: in Airflow, or in a test or a replay."""

    can_hang: bool

    def load(self) -> str | None: ...

    def save(self, stored: str) -> None: ...

    def count(self, state: str) -> int:
        """Of the task's instances in every run."""


class TaskRuns:
    """Where the history cannot be read, nothing is known and nothing is written, and `trouble` says why."""

    def __init__(self, ledger: Ledger, run: ThisRun, signature: Callable[[], str], now: datetime) -> None:
        self._was_read = False
        self._ledger, self._run, self._signature, self._now = ledger, run, signature, now.timestamp()
        self._id, self._lock = _digest(run.run_id), threading.Lock()
        self._patience = Patience("the task's run history", LONGEST_HISTORY_WAIT, ledger.can_hang)
        self._stored: RunHistory | None = None
        self._counts: Counts | None = None

    @property
    def trouble(self) -> str | None:
        return self._patience.trouble

    def earlier(self) -> EarlierRuns:
        from .._failure.earlier_runs import EarlierRuns

        if self._load() is None or (current := self._current()) is None:
            return EarlierRuns()
        history, counts = current
        seen = history.as_seen_by(self._tried(), self._run.started_at.timestamp(), counts)
        return replace(seen, _why_this_run_is_retried="it was cleared") if self._run.was_cleared else seen

    def note_retry(self, is_missing_input: bool) -> None:
        if current := self._current():
            history, counts = current
            self._save(history.with_retry(self._tried(), counts, is_missing_input))

    def note_ending(self, used_retries: bool, is_transient: bool) -> None:
        # An outage would leave a history behind for every task, of an error that proves nothing.
        if not (is_transient and self._load() is None) and (current := self._current()):
            history, counts = current
            self._save(history.with_ending(self._tried(), counts, used_retries))

    def _tried(self) -> FailedTry:
        from .run_history import FailedTry

        return FailedTry(self._id, _digest(self._signature(), self._run.conf), self._now)

    def _load(self) -> RunHistory | None:
        with self._lock:
            if not self._was_read:
                self._was_read = True
                if stored := self._patience.call(self._ledger.load):
                    from .run_history import RunHistory

                    self._stored = RunHistory.opened(stored)
            return self._stored

    def _current(self) -> tuple[RunHistory, Counts] | None:
        from .run_history import Counts, RunHistory

        def count() -> Counts:
            return Counts(self._ledger.count("success"), self._ledger.count("failed"))

        history = self._load() or RunHistory()
        with self._lock:
            counts = self._counts = self._counts or self._patience.call(count)
        return counts and (history.brought_up_to_date(counts, self._id, self._now), counts)

    def _save(self, history: RunHistory) -> None:
        if history != self._stored:
            self._patience.call(lambda: self._ledger.save(history.model_dump_json()))


def _digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
