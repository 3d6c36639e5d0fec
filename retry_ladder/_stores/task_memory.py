"""What a ladder remembers of a task's earlier tries: one record in the task's own state.

Format 2 is `{"version": 2, "run": [max_tries, try_number, reschedules], "before": {...}, "after": {...}}`.
Layers read the notes from before this run and write those for after it, so asking twice changes nothing.
Format 1 held one count of repeats.
"""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias

from .._support import Deadline, run_until

LONGEST_STATE_WAIT = timedelta(seconds=5)  # for the read and the write together

_KEY = "retry_ladder.repeats.1"  # as format 1 named it, so that one read finds either
_SLOW = "the task state store gave no answer in time"
_Notes: TypeAlias = dict[str, Any]


class Execution(NamedTuple):
    """One run of a try. A reschedule makes another."""

    max_tries: int  # the state outlives a manual clear, but Airflow then raises this
    try_number: int
    reschedules: int


def _opened(stored: object, run: Execution) -> tuple[_Notes, _Notes]:
    """The notes from before this run, and those that an earlier look at it has left."""
    match stored:
        case {"likeness": likeness, "count": count, "max_tries": run.max_tries, "try_number": number}:
            repeats = {"likeness": likeness, "try_number": number, "tries": count, "runs": count}
            return {"repeats": repeats}, {"repeats": repeats}
        case {
            "version": 2,
            "run": [run.max_tries, int(), int()] as last,
            "before": {**before},
            "after": {**after},
        }:
            notes: _Notes = {str(name): note for name, note in after.items()}
            if Execution(*last) == run:
                return {str(name): note for name, note in before.items()}, notes
            if Execution(*last) < run:  # a run that counts no repeat breaks the row
                return notes, {name: note for name, note in notes.items() if name != "repeats"}
    return {}, {}


class TaskMemory:
    """One evaluation's use of the record: a read if it is needed, and a write if there is news.

    A call that gets no answer also holds up Airflow's own report of the failure, so none is made idly.
    Where the state cannot be read, nothing is remembered, and `trouble` says why.
    """

    def __init__(
        self, state: Any, run: Execution, failed_at: float, is_first: bool = False, can_hang: bool = True
    ) -> None:
        self.trouble = None if state is not None else "there is no task state store here"
        self.is_first = is_first  # since the last clear, so there is nothing to read
        self._state, self._run, self._failed_at, self._can_hang = state, run, failed_at, can_hang
        self._patience = LONGEST_STATE_WAIT.total_seconds()
        self._lock = threading.Lock()
        self._stored: tuple[_Notes, _Notes] | None = ({}, {}) if is_first else None
        self._news: _Notes = {}

    @property
    def is_slow(self) -> bool:
        return self.trouble == _SLOW

    @property
    def has_news(self) -> bool:
        return bool(self._news)

    def latest(self, name: str) -> Any:
        """That note, though it be from this very run."""
        return self._open(None)[1].get(name)

    def recall(self, name: str, deadline: Deadline | None, **kinds: Any) -> Mapping[str, Any] | None:
        """The note from earlier runs, if it has fields of these kinds."""
        note = self._open(deadline)[0].get(name)
        is_sound = isinstance(note, dict) and all(isinstance(note.get(key), kinds[key]) for key in kinds)
        return note if is_sound else None

    def first_failure(self, deadline: Deadline | None) -> float:
        """Its time. If none is on record, it is this one."""
        if first := self.recall("first_failure", deadline, at=int | float):
            return float(first["at"])
        self.note("first_failure", at=self._failed_at)
        return self._failed_at

    def note(self, name: str, **fields: object) -> None:
        """For later runs."""
        self._news[name] = fields

    def save(self, deadline: Deadline | None, keep_other_notes: bool = True) -> None:
        before, after = self._open(deadline) if keep_other_notes else self._stored or ({}, {})
        record = {"version": 2, "run": [*self._run], "before": before, "after": after | self._news}
        self._visit(lambda: self._state.set(_KEY, record), deadline)

    def _open(self, deadline: Deadline | None) -> tuple[_Notes, _Notes]:
        with self._lock:
            if self._stored is None:
                self._stored = _opened(self._visit(lambda: self._state.get(_KEY), deadline), self._run)
            return self._stored

    def _visit(self, work: Callable[[], object], within: Deadline | None) -> object:
        """After its first trouble, the store is not tried again."""
        if self.trouble:
            return None
        start = time.monotonic()
        try:
            deadline = Deadline(timedelta(seconds=max(self._patience, 0)), within)
            result, on_time = run_until(deadline, work) if self._can_hang else (work(), True)
        except (Exception, SystemExit) as error:
            self.trouble = f"the task state store failed with {type(error).__name__}"
            return None
        self._patience -= time.monotonic() - start
        self.trouble = None if on_time else _SLOW
        return result if on_time else None
