"""Which tries followed a person's clear, and so how many retries each try had left.

A round is the tries from a run's start or a clear up to the next clear.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from .._failure import ending_without_policy
from .attempts import Attempt, wait_between

_IN_STEP = 1.25  # how far two waits for the same delay may differ


class Habits(NamedTuple):
    """What a task's runs show of the settings that their logs leave out."""

    tries: int | None = None  # of a run that never recovers
    waits: Mapping[int, float] = {}  # in seconds, after each try
    wait: float | None = None  # after any try, if there were several


@dataclass
class HabitCounter:
    _tries: Counter[int] = field(default_factory=Counter)
    _waits: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, tries: Sequence[Attempt]) -> None:
        first = next(rounds(tries), ())
        if first and first[0].number == 1 and "max_tries" in first[0].facts:
            self._tries[first[0].max_tries + 1] += 1
        elif first and first[-1].state == "failed" and not _ends_its_round(first[-1]):
            self._tries[first[-1].number] += 1
        for before, after in pairwise(first):
            if (wait := wait_between(before, after)) is not None:
                self._waits[before.number].append(wait)

    def habits(self) -> Habits:
        usual = (tries for tries, runs in self._tries.items() if runs > max(self._tries.total() / 2, 1))
        every = [wait for waits in self._waits.values() for wait in waits]
        by_try = {number: median_low(waits) for number, waits in self._waits.items()}
        return Habits(next(usual, None), by_try, median_low(every) if len(every) > 1 else None)


NO_HABITS = Habits()


def rounds(tries: Sequence[Attempt]) -> Iterator[Sequence[Attempt]]:
    starts = [at for at, attempt in enumerate(tries) if at == 0 or attempt.follows_clear]
    return (tries[start:end] for start, end in pairwise([*starts, len(tries)]))


def with_clears(tries: Sequence[Attempt], habits: Habits) -> tuple[Attempt, ...]:
    """Each with `follows_clear`, `max_tries` and `is_last`."""
    marked, first, limit = list(tries[:1]), 1, None
    for at, (before, attempt) in enumerate(pairwise(tries), 1):
        limit = before.facts.get("max_tries", limit)
        if limit is None:
            is_due = habits.tries and attempt.number in _likely_clears(first, tries[at:], habits.tries)
            is_cleared = bool(is_due) and _is_out_of_step(before, attempt, habits)
        else:  # a clear raises max_tries, also while retries are left
            is_cleared = attempt.number > limit + 1 or attempt.facts.get("max_tries", limit) != limit
        if is_cleared := is_cleared or _ends_its_round(before):
            first, limit = attempt.number, None
        marked.append(attempt._replace(follows_clear=is_cleared))
    return tuple(attempt for some in rounds(marked) for attempt in _with_limit(some))


def _likely_clears(first: int, later: Sequence[Attempt], usual_tries: int) -> tuple[int, ...]:
    """The numbers of a try too many, and of the try that a later max_tries counts its retries from."""
    told = _told_limit(later)
    return (first + usual_tries, *([] if told is None else [told - usual_tries + 2]))


def _told_limit(tries: Sequence[Attempt]) -> int | None:
    return next((attempt.facts["max_tries"] for attempt in tries if "max_tries" in attempt.facts), None)


def _ends_its_round(attempt: Attempt) -> bool:
    """Whatever retries it had left."""
    was_failed = attempt.logged is not None and attempt.logged.applied == "fail"
    gave_up = attempt.failure is not None and ending_without_policy(attempt.failure) is not None
    # Some logs cannot show that a try went on to fail after its work, so only one with max_tries counts.
    is_done = attempt.state in ("success", "skipped") and "max_tries" in attempt.facts
    return was_failed or gave_up or is_done


def _is_out_of_step(before: Attempt, after: Attempt, habits: Habits) -> bool:
    """A try too many that came after the usual wait only shows that the task was given more retries."""
    if (wait := wait_between(before, after)) is None:
        return False
    return habits.wait is None or not habits.wait / _IN_STEP <= wait <= habits.wait * _IN_STEP


def _with_limit(tries: Sequence[Attempt]) -> Iterator[Attempt]:
    """Some logs do not say how many retries the task had, only how many it used."""
    limit = tries[-1].number - 1 if (told := _told_limit(tries)) is None else told
    return (attempt._replace(max_tries=limit, is_last=attempt.number > limit) for attempt in tries)
