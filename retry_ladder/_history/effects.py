"""What a ladder's decisions saved and cost in one run: really, in shadow, or as replayed."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, Literal, NamedTuple, TypeAlias

from .._support import seconds
from ..combinators import Trace, verdict
from .attempts import own_delays_in, wait_between
from .clears import Habits, rounds
from .records import PastFailure, TaskHistory
from .shorter_delays import Hurried, is_lost_to

# "overlap" is a replay of tries that a ladder really decided, and is never added to the other three.
Basis: TypeAlias = Literal["live", "shadow", "replayed", "overlap"]
FIGURES = (
    "retries_saved",
    "task_seconds_saved",
    "waiting_seconds_saved",
    "waiting_seconds_added",
    "runs_lost",
    "runs_maybe_lost",  # a FAIL was applied, and the task passed once it was cleared
)
_HELD_BACK = ("shadow", "spot_check")
_MOST_DELAYS = 100  # that are worked out one by one. By then a backoff has reached its cap


class Effect(NamedTuple):
    basis: Basis
    at: int  # the failed try's position in its run
    figures: Mapping[str, Any]


class _Choice(NamedTuple):
    action: str = "default"
    delay: float | None = None


def total(effects: Iterable[Effect]) -> Counter[str]:
    figures = Counter[str]()
    for effect in effects:
        figures.update(effect.figures)
    return figures


def rounds_of(history: TaskHistory) -> list[list[int]]:
    """The positions of its failed tries, from one clear to the next."""
    clears = [attempt.number for attempt in history.tries if attempt.follows_clear]
    numbers = [past.try_number for past in history.failures]
    return [list(some) for _, some in groupby(range(len(numbers)), lambda at: bisect(clears, numbers[at]))]


def real_effects(history: TaskHistory, habits: Habits) -> Iterator[Effect]:
    """From the decisions in its logs. Each decision has one, if only an empty one."""
    if not any(map(_had_a_ladder, history.failures)):
        return
    for at, past in enumerate(history.failures):
        if (logged := past.logged) and _had_a_ladder(past):
            is_idle = logged.mode in _HELD_BACK and logged.applied == "default"
            applied = _Choice(logged.applied, logged.applied_delay_seconds)
            yield Effect("shadow" if is_idle else "live", at, _added(past, applied))
    held_back = [*map(_held_back, history.failures)]
    for some in rounds_of(history):
        yield from (Effect("shadow", *each) for each in _would_be(history, some, held_back) if each[1])
        if skipped := _skipped(history, some):
            yield Effect("live", some[-1], skipped)
    if is_lost_to(history, [each.delay if each.action == "retry" else None for each in held_back], habits):
        yield Effect("shadow", 0, {"runs_lost": 1})


def replayed_effects(
    history: TaskHistory, traces: Sequence[Trace | None], too_soon: Hurried | None
) -> list[Effect]:
    decisions = (trace and trace.decision.value_or(None) for trace in traces)
    choices = [_Choice(verdict(each), seconds(each.delay)) if each else _Choice() for each in decisions]
    effects = []
    for some in rounds_of(history):
        basis: Basis = "overlap" if any(_had_a_ladder(history.failures[at]) for at in some) else "replayed"
        effects += [Effect(basis, *each) for each in _would_be(history, some, choices)]
        first_fail = next((at for at in some if choices[at].action == "fail"), None)
        if first_fail is not None and (skipped := _skipped(history, some)):
            same = {
                "retries_saved_live": skipped["retries_saved"],
                "runs_maybe_lost": skipped["runs_maybe_lost"],
            }
            effects.append(Effect(basis, first_fail, same))
        if too_soon and too_soon.is_lost:
            effects.append(Effect(basis, 0, {"runs_lost": 1}))
    return effects


def _had_a_ladder(past: PastFailure) -> bool:
    return past.logged is not None and (past.logged.mode != "off" or past.logged.applied != "default")


def _held_back(past: PastFailure) -> _Choice:
    logged = past.logged
    if logged is None or logged.mode not in _HELD_BACK or logged.action == logged.applied:
        return _Choice()
    return _Choice(logged.action, logged.delay_seconds)


def _would_be(
    history: TaskHistory, some: Sequence[int], choices: Sequence[_Choice]
) -> Iterator[tuple[int, dict[str, float]]]:
    """Of choices that were not applied, so that the retries which they would have skipped really ran."""
    for at in some:
        past = history.failures[at]
        if choices[at].action != "fail":
            yield at, _added(past, choices[at])
            continue
        saved = dict(zip(FIGURES, past.waste, strict=False))
        yield (
            at,
            saved | {"runs_lost": int(bool(past.later_try_succeeded) and not past.recovered_after_clear)},
        )
        return


def _added(past: PastFailure, choice: _Choice) -> dict[str, float]:
    """Beyond the task's own delay."""
    if choice.action != "retry" or choice.delay is None or past.had_no_retry_left:
        return {}
    if own := own_delays_in(past.facts):
        usual: float | None = own.most(past.try_number)
    else:
        is_retried = len(past.tries) > 1 and not past.tries[1].follows_clear
        usual = wait_between(*past.tries[:2]) if is_retried else None
    return {} if usual is None else {"waiting_seconds_added": max(choice.delay - usual, 0)}


def _skipped(history: TaskHistory, some: Sequence[int]) -> dict[str, float]:
    """By a FAIL that was applied. Those tries never ran, so each is taken to be as long as those that did."""
    past = history.failures[some[-1]]
    retries = past.facts.get("max_tries", 0) - past.try_number + 1
    if past.logged is None or past.logged.applied != "fail" or retries <= 0:
        return {}
    ran = (history.failures[at].tries[0] for at in some)
    lengths = [max((each.end - each.start).total_seconds(), 0) for each in ran if each.start and each.end]
    own = own_delays_in(past.facts)
    delays = [own.least(past.try_number + n) if own else 0 for n in range(min(retries, _MOST_DELAYS))]
    return {
        "retries_saved": retries,
        "task_seconds_saved": retries * fmean(lengths or [0]),
        "waiting_seconds_saved": sum(delays) + (retries - len(delays)) * delays[-1],
        "runs_maybe_lost": int(bool(past.later_try_succeeded) and _passed_once_cleared(past)),
    }


def _passed_once_cleared(past: PastFailure) -> bool:
    """In the round that followed. If that failed too, a retry would hardly have helped."""
    return any(attempt.state == "success" for attempt in next(rounds(past.tries[1:])))
