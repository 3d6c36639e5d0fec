"""Probing until the service is back, then releasing the rest, and watching all of it to its end."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from .._support import in_words, utc_now
from .changes import Changes
from .choices import Pace, best_probe, in_flight, is_stuck, is_unscheduled, ready, still_to_run
from .deployment import NoAnswer
from .endings import last_failure
from .listing import Case
from .members import UNDER_WAY, Member, after_failure, seen_as
from .roster import PAUSED, Roster
from .tasks import FINISHED, UNFINISHED, Run, Task

_QUICK_POLL, _SLOW_POLL = 0.2, 1.0  # seconds
_SURVEY_WHEN_IDLE, _SURVEY_WHEN_BUSY = timedelta(seconds=4), timedelta(seconds=30)
_SOON = timedelta(minutes=2)
_AT_WORK = ("running", "deferred", "up_for_reschedule")
_ENDED = ("success", "failed")


class Outcome(NamedTuple):
    members: Sequence[Member]
    runs: dict[Run, str]  # their states
    stopped: str = ""  # why, if before the end

    @property
    def is_success(self) -> bool:
        roles = {member.role for member in self.members}
        return not self.stopped and roles - {"left"} == {"succeeded"}


class Rerun:
    def __init__(self, roster: Roster, pace: Pace, say: Callable[[str], None]) -> None:
        self._roster, self._airflow, self._pace, self._say = roster, roster.airflow, pace, say
        self._changes = Changes(roster, say)
        self._up_since: datetime | None = None  # by Airflow's clock
        self._stopped = ""
        self._failed_probes = 0
        self._next_probe_at = self._progressed_at = self._surveyed_at = utc_now()
        self._open_runs = set(roster.runs)
        self._run_states: dict[Run, str] = {}

    def finish(self) -> Outcome:
        complaint = ""
        while True:
            try:
                if self._step():
                    break
                complaint = ""
            except NoAnswer as error:
                if str(error) != complaint:
                    self._say(f"Trying again, as {(complaint := str(error))}.")
                time.sleep(5 * _SLOW_POLL)
            if utc_now() - self._progressed_at > self._pace.give_up_after:
                self._stopped = f"Gave up after {in_words(self._pace.give_up_after)} with no progress."
                break
            time.sleep(self._poll_seconds())
        return Outcome(
            [*self._roster.members.values(), *self._roster.loose_ends()], self._run_states, self._stopped
        )

    def _step(self) -> bool:
        """Whether that was the last."""
        for member in self._roster.having("cleared"):
            self._follow(member, self._airflow.now(member.task))
        members = [*self._roster.members.values()]
        if self._stopped:
            return all(is_unscheduled(member, utc_now()) for member in in_flight(members))
        flying = in_flight(members)
        is_busy = flying and not any(is_unscheduled(member, utc_now()) for member in flying)
        if utc_now() - self._surveyed_at >= (_SURVEY_WHEN_BUSY if is_busy else _SURVEY_WHEN_IDLE):
            self._survey()
            members = [*self._roster.members.values()]
            if not (self._open_runs or self._roster.having(*UNDER_WAY) or ready(members, self._roster.dags)):
                return True
        if not self._stopped:
            self._clear_next(members)
        return False

    def _poll_seconds(self) -> float:
        """A retry can be stopped only before it starts."""
        tasks = (member.task for member in self._roster.having("cleared"))
        is_urgent = any(self._retry_delay(task) < timedelta(seconds=15) for task in tasks)
        return _QUICK_POLL if is_urgent else _SLOW_POLL

    def _retry_delay(self, task: Task) -> timedelta:
        settings = self._roster.dags[task.dag_id].tasks.get(task.task_id)
        return settings.retry_delay if settings else timedelta()

    def _follow(self, member: Member, task: Task) -> None:
        after = self._judge(member, task) if member.has_new_failure(task) else seen_as(member, task)
        self._roster.update(after)
        if after.role == "succeeded":
            self._progressed_at = utc_now()
            self._say(f"{task.name} succeeded.")
            if member.role == "cleared" and task.state == "success" and not member.is_downstream:
                self._up_since = self._up_since or task.end or utc_now()
        elif after.why and after.why != member.why:
            self._say(f"Leaving {task.name}: {after.why}")

    def _judge(self, member: Member, task: Task) -> Member:
        is_ours, outage = member.role == "cleared", self._roster.trouble
        if is_ours and member.is_probe:  # before its log is read, as its retry may be a moment away
            task = self._changes.without_retries(task)
        failure = last_failure(self._airflow, task)
        if is_ours:
            self._say(f"{task.name} failed: {failure.trouble.error}")
        if is_ours and member.is_probe and not self._up_since:
            self._failed_probes += 1
            self._next_probe_at = utc_now() + (wait := self._pace.wait_after(self._failed_probes))
            self._say(f"The next probe is in {in_words(wait)}.")
        if is_ours and not member.is_probe and member.is_on(outage, failure):
            self._relapse(task)
            task = self._changes.without_retries(self._airflow.now(task))
            failure = last_failure(self._airflow, task)
        guard = self._roster.guard(Case(task, failure)) if task.state == "failed" else None
        return after_failure(member, task, failure, outage, guard)

    def _relapse(self, task: Task) -> None:
        why = f"Stopped, as {task.name} failed on the same cause after a probe passed."
        self._stopped = self._stopped or why

    def _survey(self) -> None:
        for member in self._roster.look_again():
            task = member.task
            self._open_runs.add(task.run)
            if self._up_since and member.role == "cleared":
                self._roster.update(member._replace(is_probe=False))
            if self._up_since and task.state == "failed" and task.start and task.start > self._up_since:
                self._relapse(task)
        paused = {name for name in {run[0] for run in self._open_runs} if self._airflow.is_paused(name)}
        busy = {member.task.run for member in self._roster.having(*UNDER_WAY)}
        for run in sorted(self._open_runs | busy):
            if not self._survey_run(run, run[0] in paused):
                self._open_runs.discard(run)
        self._surveyed_at = utc_now()

    def _survey_run(self, run: Run, is_paused: bool) -> bool:
        """Whether there is more to wait for in it."""
        roster = self._roster
        state = self._run_states[run] = self._airflow.state_of(run)
        tasks = {task.address: task for task in roster.read_run(run)}
        if state in _ENDED and self._changes.reopen_if_stranded(run):
            return True
        for member in roster.having("waiting", *UNDER_WAY, run=run):
            self._follow(member, tasks.get(member.task.address) or self._airflow.now(member.task))
        for member in roster.having(*UNDER_WAY, run=run):
            roster.update(self._unless_hopeless(member, state in _ENDED, is_paused))
        roster.admit_failed_below(run)
        blocked = self._changes.still_blocked(run)
        pending = still_to_run(roster.having("succeeded", "left", run=run), roster.runs[run], roster.dags)
        awaited = [member.task for member in roster.having(*UNDER_WAY, run=run) if not member.is_probe]
        if any(task.state in _AT_WORK for task in (*pending, *(awaited if self._up_since else ()))):
            self._progressed_at = utc_now()
        if is_paused:
            for task in (task for task in (*blocked, *pending) if task.state != "running"):
                roster.update(Member(task, "failed", PAUSED))
        elif blocked and not self._stopped:
            self._changes.free(blocked)
            return True
        is_ending = all(task.state in FINISHED for task in tasks.values())
        is_going = state in ("queued", "running") and not is_paused and bool(pending or is_ending)
        return is_going or bool(roster.having(*UNDER_WAY, run=run))

    def _unless_hopeless(self, member: Member, has_run_ended: bool, is_paused: bool) -> Member:
        task = member.task
        if is_paused and task.state != "running":
            return member.becomes("failed", PAUSED)
        if has_run_ended and self._is_abandoned(task):
            return member.becomes("failed" if member.role == "cleared" else "left", "its run has ended")
        due = task.retry_at or (task.end and task.end + self._retry_delay(task))
        is_far_off = task.state == "up_for_retry" and due and due - utc_now() > _SOON
        if self._up_since and is_far_off and member.role == "retrying":
            return member.becomes("left", f"it will retry by itself, at about {due:%H:%M} UTC")
        return member

    def _is_abandoned(self, task: Task) -> bool:
        """Asked anew, as its run may have been cleared since its state was read."""
        return self._airflow.state_of(task.run) in _ENDED and self._airflow.now(task).state in UNFINISHED

    def _clear_next(self, members: Sequence[Member]) -> None:
        flying, now = in_flight(members), utc_now()
        if (room := self._pace.at_once - len(flying)) <= 0:
            return
        is_probe_due = now >= self._next_probe_at and all(is_stuck(member, now) for member in flying)
        if not (self._up_since or is_probe_due):
            return
        probe = None if self._up_since else best_probe(members, self._roster.dags)
        chosen = [probe] if probe else ready(members, self._roster.dags)[:room]
        for run in dict.fromkeys(member.task.run for member in chosen):
            self._open_runs.add(run)
            self._changes.release(run, [member for member in chosen if member.task.run == run], bool(probe))
