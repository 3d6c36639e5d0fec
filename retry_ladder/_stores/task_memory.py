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


class Run(NamedTuple):
    max_tries: int  # the state outlives a manual clear, but Airflow then raises this
    try_number: int
    reschedules: int


def _opened(stored: object, run: Run) -> tuple[_Notes, _Notes]:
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
            if Run(*last) == run:
                return {str(name): note for name, note in before.items()}, notes
            if Run(*last) < run:  # a run that counts no repeat breaks the row
                return notes, {name: note for name, note in notes.items() if name != "repeats"}
    return {}, {}


class TaskMemory:
    """One evaluation's use of the record: a read when it is first needed, and a write at the end.

    Where the state cannot be read, nothing is remembered, and `trouble` says why.
    """

    def __init__(self, state: Any, run: Run, failed_at: float, can_hang: bool = True) -> None:
        self.trouble = None if state is not None else "there is no task state store here"
        self._state, self._run, self._failed_at, self._can_hang = state, run, failed_at, can_hang
        self._patience = LONGEST_STATE_WAIT.total_seconds()
        self._lock = threading.Lock()
        self._before: _Notes | None = None
        self._after: _Notes = {}

    @property
    def is_slow(self) -> bool:
        return self.trouble == _SLOW

    def open(self, deadline: Deadline | None) -> _Notes:
        """The notes from earlier runs."""
        with self._lock:
            if self._before is None:
                self._patience = min(self._patience, deadline.seconds_left()) if deadline else self._patience
                self._before, self._after = _opened(self._visit(lambda: self._state.get(_KEY)), self._run)
                self._after.setdefault("first_failure", {"at": self._failed_at})
            return self._before

    def latest(self, name: str) -> Any:
        """That note, though it be from this very run."""
        self.open(None)
        return self._after.get(name)

    def recall(self, name: str, deadline: Deadline | None, **kinds: Any) -> Mapping[str, Any] | None:
        """The note from earlier runs, if it has fields of these kinds."""
        note = self.open(deadline).get(name)
        is_sound = isinstance(note, dict) and all(isinstance(note.get(key), kinds[key]) for key in kinds)
        return note if is_sound else None

    def note(self, name: str, **fields: object) -> None:
        """For later runs. The record has to be open."""
        self._after[name] = fields

    def save(self) -> None:
        record = {"version": 2, "run": [*self._run], "before": self._before, "after": dict(self._after)}
        self._visit(lambda: self._state.set(_KEY, record))

    def _visit(self, work: Callable[[], object]) -> object:
        """After its first trouble, the store is not tried again."""
        if self.trouble:
            return None
        start = time.monotonic()
        try:
            deadline = Deadline(timedelta(seconds=max(self._patience, 0)))
            result, on_time = run_until(deadline, work) if self._can_hang else (work(), True)
        except (Exception, SystemExit) as error:
            self.trouble = f"the task state store failed with {type(error).__name__}"
            return None
        self._patience -= time.monotonic() - start
        self.trouble = None if on_time else _SLOW
        return result if on_time else None
