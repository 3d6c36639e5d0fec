"""The part of a log that tells of its last run's last go at the work."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ..._airflow import PRE_EXECUTE, RESCHEDULED, RUN_MARKS, RunStarts
from .output import is_own
from .records import Record, read_records

_MOST_MARKS = 500  # of each wording, in an enormous log
_LONGEST_MARK = 2000  # characters on each side of its words


def last_stretch(records: Sequence[Record]) -> Sequence[Record]:
    """A re-created run or a reschedule starts the work again. A deferral only pauses it."""
    return records[max(_starts(records), default=0) :]


def last_stretch_of(text: str) -> str:
    """The same, of a log that is too long to read whole."""
    lines = sorted({line for mark in RUN_MARKS for line in islice(_lines_with(mark, text), _MOST_MARKS)})
    marks = [(start, record) for start, end in lines for record in read_records(text[start:end])]
    return text[max((marks[at][0] for at in _starts([record for _, record in marks])), default=0) :]


def _starts(records: Sequence[Record]) -> Iterator[int]:
    runs, is_rescheduled = RunStarts(), False
    for at, record in enumerate(records):
        is_start = runs.is_start(record.text, record.source, record.event.get("ti_id"))
        if is_start or (is_rescheduled and record.text.startswith(PRE_EXECUTE)):
            is_rescheduled = False
            yield at
        elif record.text.startswith(RESCHEDULED) and is_own(record):
            is_rescheduled = True
            yield at


def _lines_with(mark: str, text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, the last first."""
    start = len(text)
    while (found := text.rfind(mark, 0, start)) >= 0:
        left, right = max(found - _LONGEST_MARK, 0), found + _LONGEST_MARK
        start, end = text.rfind("\n", left, found) + 1 or left, text.find("\n", found, right)
        yield start, right if end < 0 else end
