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
    from .._knowledge.sighting import Sighting
    from .run_history import Counts, NotedTry, RunHistory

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

    def __init__(self, ledger: Ledger, run: ThisRun, sighting: Callable[[], Sighting], now: datetime) -> None:
        self._was_read = False
        self._ledger, self._run, self._sighting, self._now = ledger, run, sighting, now
        self._id, self._lock = _digest(run.run_id), threading.Lock()
        self._patience = Patience("the task's run history", LONGEST_HISTORY_WAIT, ledger.can_hang)
        self._stored: RunHistory | None = None
        self._counts: Counts | None = None

    def about(self, sighting: Callable[[], Sighting]) -> TaskRuns:
        return TaskRuns(self._ledger, self._run, sighting, self._now)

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

    def note_retry(self) -> None:
        if not self._sighting().may_pass and (current := self._current()):
            history, counts = current
            self._save(history.with_retry(self._tried(), counts))

    def note_ending(self, used_retries: bool) -> None:
        if self._sighting().may_pass:  # an outage shows nothing about the task, and starts no history
            if stored := self._load():
                self._save(stored.without_streak(self._id))
        elif current := self._current():
            history, counts = current
            self._save(history.with_ending(self._tried(), counts, used_retries))

    def _tried(self) -> NotedTry:
        from .run_history import NotedTry

        seen = self._sighting()
        error, classes = _digest(seen.signature, self._run.conf), _digest(seen.classes)
        return NotedTry(self._id, error, classes, seen.may_lack_input, self._now.timestamp())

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
        return counts and (history.brought_up_to_date(counts, self._id, self._now.timestamp()), counts)

    def _save(self, history: RunHistory) -> None:
        if history != self._stored:
            self._patience.call(lambda: self._ledger.save(history.model_dump_json()))
            self._stored = history


def _digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
