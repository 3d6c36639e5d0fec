"""One task's runs, and their tries in the order in which they ended."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple

from .attempts import Attempt
from .clears import HabitCounter, Habits
from .records import TaskHistory

_UNKNOWN = datetime.min.replace(tzinfo=UTC)


class Turn(NamedTuple):
    ended_at: datetime
    run: int  # positions, in the task's runs and in that run's tries
    attempt: int


class RunsInOrder(NamedTuple):
    turns: list[Turn]
    packed: list[bytes]  # no run can be played until all are read, and each may hold much output
    habits: Habits
    is_timed: bool  # else the order is unknown

    def opened(self, run: int) -> TaskHistory:
        return unpacked(self.packed[run]).in_light_of(self.habits)


def unpacked(run: bytes) -> TaskHistory:
    history: TaskHistory = pickle.loads(zlib.decompress(run))
    return history


def in_order(histories: Iterable[TaskHistory]) -> RunsInOrder:
    turns, packed, counter, is_timed = list[Turn](), list[bytes](), HabitCounter(), True
    for run, history in enumerate(histories):
        for at, (attempt, end) in enumerate(zip(history.tries, _ends(history.tries), strict=True)):
            turns.append(Turn(end, run, at))
            is_timed &= end != _UNKNOWN or not (attempt.failure or attempt.state == "success")
        if not history.is_deleted:
            counter.add(history.tries)
        packed.append(zlib.compress(pickle.dumps(history), 1))
    return RunsInOrder(sorted(turns), packed, counter.habits(), is_timed)


def _ends(tries: Sequence[Attempt]) -> Iterator[datetime]:
    """A try never ends before the one that it follows, whatever their clocks say."""
    ends = (attempt.failed_at or attempt.end or attempt.start or _UNKNOWN for attempt in tries)
    return accumulate((end if end.tzinfo else end.replace(tzinfo=UTC) for end in ends), max)
