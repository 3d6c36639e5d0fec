"""The lines that tell how a try went, out of a log of any size, in bounded memory."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, islice
from typing import TypeAlias

from .events import MARKS
from .long_lines import blocks_of, shortened

_READ_WHOLE = 10  # blocks
_WINDOW = 7  # blocks: one with a cue, five before it for the job's output, and one after
_FAILED = "Task failed with exception"
_EXITED = "Task failed due to SystemExit"
_CUES = (_FAILED, _EXITED, "Task exited", "Traceback (most recent call last)", "Starting attempt")
_MARKS = (*MARKS, "arking task as", _EXITED, "externally set to", "airflow.task.operators.")
_MOST_MARKS = 200  # of each wording
_LONGEST_MARK = 2500

_Piece: TypeAlias = tuple[int, int, str]  # its block's number, its line's number there, and its text


def excerpt(chunks: Iterable[str]) -> Iterator[str]:
    """All the lines of a short log. Of a long one: its ends, its failure in context, and Airflow's marks."""
    blocks = blocks_of(chunks)
    kept = list(islice(blocks, _READ_WHOLE))
    if len(kept) == _READ_WHOLE:
        kept = _telling(chain(kept, blocks))
    for text in kept:
        yield from StringIO(text, newline="\n")


def _telling(blocks: Iterable[str]) -> list[str]:
    recent: deque[_Piece] = deque(maxlen=_WINDOW)
    windows: dict[str, tuple[_Piece, ...]] = {}
    marks: dict[str, deque[_Piece]] = defaultdict(lambda: deque(maxlen=_MOST_MARKS))
    before = ""
    for number, block in enumerate(blocks):
        recent.append((number, 0, block))
        windows.setdefault("start", tuple(recent))
        windows |= {cue: tuple(recent) for cue in _CUES if cue in before}
        if _FAILED in before:  # a later one may be a callback's
            windows.setdefault("first failure", tuple(recent))
        for mark in filter(block.__contains__, _MARKS):
            marks[mark].extend(_lines_with(mark, number, block))
        before = block
    whole = {piece for window in (recent, *windows.values()) for piece in window}
    numbers = {number for number, _, _ in whole}
    between = {piece for lines in marks.values() for piece in lines if piece[0] not in numbers}
    return [text for _, _, text in sorted(whole | between)]


def _lines_with(mark: str, number: int, block: str) -> Iterator[_Piece]:
    found = [(at, line) for at, line in enumerate(block.split("\n")) if mark in line]
    for at, line in found[-_MOST_MARKS:]:
        if len(short := shortened(line, kept=500)) <= _LONGEST_MARK:
            yield number, at, f"{short}\n"
