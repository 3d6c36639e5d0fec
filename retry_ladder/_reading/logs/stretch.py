"""The part of a log that tells of its last run's last go at the work."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ..._airflow import PRE_EXECUTE, RESCHEDULED, RUN_MARKS, RunStarts
from .entries import LogEntry, read_entries
from .output import is_own

_MOST_MARKS = 500  # of each wording, in an enormous log
_LONGEST_MARK = 2000  # characters on each side of its words


def last_stretch(entries: Sequence[LogEntry]) -> Sequence[LogEntry]:
    """A re-created run or a reschedule starts the work again. A deferral only pauses it."""
    return entries[max(_starts(entries), default=0) :]


def start_of_last_stretch(text: str) -> int:
    """In a log that is too long to read whole."""
    lines = sorted({line for mark in RUN_MARKS for line in islice(_lines_with(mark, text), _MOST_MARKS)})
    marks = [(start, entry) for start, end in lines for entry in read_entries(text[start:end])]
    return max((marks[at][0] for at in _starts([entry for _, entry in marks])), default=0)


def _starts(entries: Sequence[LogEntry]) -> Iterator[int]:
    runs, is_rescheduled = RunStarts(), False
    for at, entry in enumerate(entries):
        is_start = runs.is_start(entry.text, entry.source, entry.event.get("ti_id"))
        if is_start or (is_rescheduled and entry.text.startswith(PRE_EXECUTE)):
            is_rescheduled = False
            yield at
        elif entry.text.startswith(RESCHEDULED) and is_own(entry):
            is_rescheduled = True
            yield at


def _lines_with(mark: str, text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, the last first."""
    start = len(text)
    while (found := text.rfind(mark, 0, start)) >= 0:
        left, right = max(found - _LONGEST_MARK, 0), found + _LONGEST_MARK
        start, end = text.rfind("\n", left, found) + 1 or left, text.find("\n", found, right)
        yield start, right if end < 0 else end
