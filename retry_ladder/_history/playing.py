"""A task's runs under a policy, which knows only what it would itself have seen."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple, Self

from .._airflow.runs import ThisRun
from .._failure import ending_without_policy
from .._stand_ins import MemoryLedger, TaskState
from .._stores.task_runs import Ledger
from ..combinators import Layer, Trace, as_taught, verdict
from .attempts import Attempt
from .clears import Habits
from .records import PastFailure, TaskHistory
from .replaying import Replayer
from .runs_in_order import in_order


class Player(NamedTuple):
    policy: Layer
    unknown: Counter[str]  # counts the facts that it missed


class PlayedRun(NamedTuple):
    history: TaskHistory
    traces: list[list[Trace | None]]  # each policy's, for each failed try
    habits: Habits
    number: int  # its place among the task's runs, as they were given
    packed: bytes  # as it was read, to be played again


def play_task(
    runs: Iterable[TaskHistory], players: Sequence[Player], replayer: Replayer
) -> Iterator[PlayedRun]:
    """Each run once it is over. Only those under way are held unpacked."""
    task, ledgers = in_order(runs), [MemoryLedger() for _ in players]
    under_way: dict[int, tuple[TaskHistory, list[_Run]]] = {}
    for ended_at, run, at in task.turns:
        if at == 0:
            history = _dated(task.opened(run))
            this_run = _this_run(history, str(run), ended_at) if task.is_timed else None
            each = zip(
                players, [MemoryLedger() for _ in players] if history.is_deleted else ledgers, strict=True
            )
            under_way[run] = history, [_Run(history, str(run), this_run, replayer, *pair) for pair in each]
        history, plays = under_way[run]
        for play in plays:
            play.take(history.tries[at])
        if at == len(history.tries) - 1:
            del under_way[run]
            yield PlayedRun(history, [play.traces for play in plays], task.habits, run, task.packed[run])


def _dated(history: TaskHistory) -> TaskHistory:
    def dated(past: PastFailure) -> PastFailure:
        if past.failure is None or past.failed_at is None:
            return past
        return past._replace(failure=replace(past.failure, failed_at=past.failed_at))

    return history._replace(failures=tuple(map(dated, history.failures)))


def _this_run(history: TaskHistory, name: str, first_ended: datetime) -> ThisRun | None:
    """None where a live task has no history either."""
    first, run_id = history.tries[0], history.instance.run_id or ""
    retries = first.max_tries if first.number == 1 else first.facts.get("retries", first.max_tries)
    if history.instance.task is None or history.is_deleted or run_id.startswith("backfill__") or not retries:
        return None
    return ThisRun(name, first.start or first_ended, was_cleared=retries != first.max_tries)


class _Snapshot(NamedTuple):
    """A ledger that nothing changes."""

    stored: str | None
    succeeded: int
    failed: int

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        return cls(ledger.load(), ledger.count("success"), ledger.count("failed"))


@dataclass
class _ReadOnly:
    snapshot: _Snapshot
    can_hang: bool = False

    def load(self) -> str | None:
        return self.snapshot.stored

    def save(self, stored: str) -> None:
        pass

    def count(self, state: str) -> int:
        return self.snapshot.succeeded if state == "success" else self.snapshot.failed


class _Fail(NamedTuple):
    before: _Snapshot
    after: _Snapshot


@dataclass
class _Run:
    """One run under one policy."""

    history: TaskHistory
    name: str
    this_run: ThisRun | None
    replayer: Replayer
    player: Player
    ledger: MemoryLedger
    traces: list[Trace | None] = field(default_factory=list)
    _state: TaskState = field(default_factory=TaskState)
    _fail: _Fail | None = None  # from the policy's FAIL until a clear

    def take(self, attempt: Attempt) -> None:
        if attempt.follows_clear:
            self._fail, self.this_run = None, self.this_run and self.this_run._replace(was_cleared=True)
        if self._fail:  # this try would not have been made, so it leaves no mark
            now = _Snapshot.of(self.ledger)
            self._ask(attempt, _ReadOnly(self._fail.before if now == self._fail.after else now))
            return
        self.ledger.set_state(self.name, "running")
        before = _Snapshot.of(self.ledger)
        trace = self._ask(attempt, self.ledger)
        is_failed = trace is not None and verdict(trace._applied()) == "fail"
        self.ledger.set_state(self.name, "failed" if is_failed else _state_after(attempt))
        if is_failed:
            self._fail = _Fail(before, _Snapshot.of(self.ledger))

    def _ask(self, attempt: Attempt, ledger: Ledger) -> Trace | None:
        if attempt.state != "failed" or not self.history.failures:
            return None
        past, trace = self.history.failures[len(self.traces)], None
        if past.failure and past.is_shown_to_policies:
            policy, unknown = self.player
            runs = self.this_run and as_taught(policy, past.failure)._in_run(self.this_run, ledger)._runs
            asked = past, self.history.instance, attempt.max_tries, self._state, unknown
            trace = self.replayer.trace(policy, *asked, runs)
            # A file of errors says that the retries were in vain without listing them.
            is_cut_short = attempt.is_last and attempt.number <= attempt.max_tries
            if runs and is_cut_short and ledger.load() and verdict(trace._applied()) != "fail":
                runs.note_ending(used_retries=True)
        self.traces.append(trace)
        return trace


def _state_after(attempt: Attempt) -> str:
    """A last try whose log just stops did end somehow, and no policy saw how."""
    if attempt.state in ("success", "skipped"):
        return attempt.state
    ending = attempt.failure and ending_without_policy(attempt.failure)
    return "skipped" if ending == "skip" else "failed" if ending or attempt.is_last else "up_for_retry"
