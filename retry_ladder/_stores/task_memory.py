"""What a ladder remembers of a task's earlier tries: one record in the task's own state.

Format 2 is `{"version": 2, "run": [max_tries, try_number, reschedules], "before": {...}, "after": {...}}`.
Layers read the notes from before this run and write those for after it, so asking twice changes nothing.
Format 1 held one count of repeats.
"""

import threading
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias

from .._support import Deadline
from .patience import Patience

LONGEST_STATE_WAIT = timedelta(seconds=5)  # for the read and the write together

_KEY = "retry_ladder.repeats.1"  # as format 1 named it, so that one read finds either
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

    Where the state cannot be read, nothing is remembered, and `trouble` says why.
    """

    def __init__(
        self, state: Any, run: Execution, failed_at: float, is_first: bool = False, can_hang: bool = True
    ) -> None:
        self.is_first = is_first  # since the last clear, so there is nothing to read
        self.keeps_runs = False  # a layer that may be asked goes by the task's earlier runs
        self._state, self._run, self._failed_at = state, run, failed_at
        self._patience = Patience("the task state store", LONGEST_STATE_WAIT, can_hang)
        if state is None:
            self._patience.trouble = "there is no task state store here"
        self._lock = threading.Lock()
        self._stored: tuple[_Notes, _Notes] | None = ({}, {}) if is_first else None
        self._news: _Notes = {}

    @property
    def is_slow(self) -> bool:
        return self._patience.is_slow

    @property
    def trouble(self) -> str | None:
        return self._patience.trouble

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
        self._patience.call(lambda: self._state.set(_KEY, record), deadline)

    def _open(self, deadline: Deadline | None) -> tuple[_Notes, _Notes]:
        with self._lock:
            if self._stored is None:
                self._stored = _opened(
                    self._patience.call(lambda: self._state.get(_KEY), deadline), self._run
                )
            return self._stored
