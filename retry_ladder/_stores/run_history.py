"""What is remembered of a task from run to run, and how a failed try changes it. All of this is pure.

Format 1 is `RunHistory` as JSON. Errors and runs are digests, and times are Unix seconds.
"""

from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from .._failure.earlier_runs import EarlierRuns

_LONGEST_PAUSE = 35 * 86400  # so that a monthly task still has a last run
_TIME_TO_BE_COUNTED = 300  # Airflow marks a task failed only after its callbacks
_MOST_KEPT = 64  # of runs that are being retried, and of errors and their classes
_MISSING_INPUT = "missing input"  # stands among the digests for any such error

_Time = Annotated[float, Field(ge=0, lt=2**37)]


class Counts(NamedTuple):
    """Of the task's instances, as Airflow has them. No ladder runs in a success, so only these show one."""

    succeeded: int
    failed: int


class NotedTry(NamedTuple):
    run: str
    error: str
    classes: str  # of the error, and of the others like it
    may_lack_input: bool
    at: float


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)


class Stretch(_Stored):
    """Failed runs in a row."""

    runs: PositiveInt
    since: _Time
    last_retried: NonNegativeInt  # the place in it of the last run that was given its retries


class Streak(_Stored):
    succeeded: NonNegativeInt  # Airflow's counts, once the last run had ended
    failed: NonNegativeInt
    last_run: str
    ended_at: _Time
    error: str
    on_any_error: Stretch
    on_that_error: Stretch


class Retrying(_Stored):
    """A run whose end is not on record. If the task then succeeds, it is taken to have recovered."""

    succeeded: NonNegativeInt
    errors: tuple[str, ...]


class RunHistory(_Stored):
    version: Literal[1] = 1
    streak: Streak | None = None
    retrying: dict[str, Retrying] = {}
    recovered_from: tuple[str, ...] = ()

    @classmethod
    def opened(cls, stored: str) -> Self | None:
        try:
            return cls.model_validate_json(stored)
        except ValidationError:
            return None

    def brought_up_to_date(self, counts: Counts, run: str, now: float) -> Self:
        """With what Airflow's counts show to have happened since it was written."""
        over = {name: noted for name, noted in self.retrying.items() if noted.succeeded != counts.succeeded}
        recovered = (*self.recovered_from, *(error for noted in over.values() for error in noted.errors))
        return self._with(
            streak=self.streak if self.streak and _goes_on(self.streak, counts, run, now) else None,
            retrying={
                name: noted for name, noted in self.retrying.items() if name == run or name not in over
            },
            recovered_from=_latest(recovered),
        )

    def as_seen_by(self, tried: NotedTry, started_at: float, counts: Counts) -> EarlierRuns:
        """A stretch that began after this run did proves nothing about it."""
        streak, run, error = self.streak, tried.run, tried.error
        any_error = streak.on_any_error if streak and streak.on_any_error.since <= started_at else None
        is_same = streak and streak.error == error and streak.on_that_error.since <= started_at
        same = streak.on_that_error if streak and is_same else None
        return EarlierRuns(
            failed=any_error.runs if any_error else 0,
            failed_since=datetime.fromtimestamp(any_error.since, UTC) if any_error else None,
            same_error=same.runs if same else 0,
            same_error_since=datetime.fromtimestamp(same.since, UTC) if same else None,
            retries_failed_on_it=bool(same and same.last_retried),
            recovered_from_it=error in self.recovered_from,
            recovered_from_missing_input=_MISSING_INPUT in self.recovered_from,
            never_succeeded=not counts.succeeded,
            _recovered_from_its_class=tried.classes in self.recovered_from,
            _last_retried=any_error.last_retried if any_error else 0,
            _last_retried_on_it=same.last_retried if same else 0,
            _why_this_run_is_retried="this run has been given its retries" * (run in self.retrying),
        )

    def with_retry(self, tried: NotedTry, counts: Counts) -> Self:
        """The run goes on. That is noted now, so that the runs beside it need not all be given theirs too."""
        streak, noted = self.streak, self.retrying.get(tried.run)
        if streak and not noted:
            is_proved = streak.error == tried.error and streak.on_that_error.last_retried
            on_that_error = _next_is_retried(streak.on_that_error) if is_proved else streak.on_that_error
            changes = {"on_any_error": _next_is_retried(streak.on_any_error), "on_that_error": on_that_error}
            streak = streak.model_copy(update=changes)
        kinds = (tried.classes, *[_MISSING_INPUT] * tried.may_lack_input)
        errors = (*(noted.errors if noted else ()), *kinds, tried.error)
        retrying = self.retrying | {tried.run: Retrying(succeeded=counts.succeeded, errors=_latest(errors))}
        return self._with(streak=streak, retrying=dict(list(retrying.items())[-_MOST_KEPT:]))

    def with_ending(self, tried: NotedTry, counts: Counts, used_retries: bool) -> Self:
        before = self.streak
        is_new_run = not (before and before.last_run == tried.run)  # a clear lets a run end again

        noted = self.retrying.get(tried.run)
        came_back = used_retries and noted is not None and tried.error in noted.errors

        def longer(stretch: Stretch | None, was_retried: bool) -> Stretch:
            runs = stretch.runs + is_new_run if stretch else 1
            last_retried = stretch.last_retried if stretch else 0
            since = stretch.since if stretch else tried.at
            return Stretch(runs=runs, since=since, last_retried=max(last_retried, runs * was_retried))

        streak = Streak(
            succeeded=counts.succeeded,
            # Airflow may not yet count a run that ended a moment ago.
            failed=max(counts.failed + 1, before.failed + is_new_run if before else 0),
            last_run=tried.run,
            ended_at=tried.at,
            error=tried.error,
            on_any_error=longer(before.on_any_error if before else None, used_retries),
            on_that_error=longer(
                before.on_that_error if before and before.error == tried.error else None, came_back
            ),
        )
        return self.without_streak(tried.run)._with(streak=streak)

    def without_streak(self, ended_run: str) -> Self:
        retrying = {name: noted for name, noted in self.retrying.items() if name != ended_run}
        return self._with(streak=None, retrying=retrying)

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def _goes_on(streak: Streak, counts: Counts, run: str, now: float) -> bool:
    """No run has succeeded or failed unseen, none has been deleted, and it is recent.

    Where old runs are cleaned away, as many successes may have gone as have come.
    """
    is_counted = now - streak.ended_at > _TIME_TO_BE_COUNTED
    fewest = 0 if run == streak.last_run else streak.failed if is_counted else 1
    is_whole = counts.succeeded == streak.succeeded and fewest <= counts.failed <= streak.failed
    return is_whole and now - streak.ended_at <= _LONGEST_PAUSE


def _next_is_retried(stretch: Stretch) -> Stretch:
    return stretch.model_copy(update={"last_retried": stretch.runs + 1})


def _latest(errors: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reversed(errors)))[:_MOST_KEPT][::-1]
