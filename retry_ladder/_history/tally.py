"""What one policy would have done, added up as the histories stream by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._redaction import redact_line
from .._task_failure import TaskFailure
from ..combinators import Trace, summarize, verdict
from .records import PastFailure, TaskHistory
from .shorter_delays import Hurried
from .suggestions import Undecided, commonest

ACTIONS = ("retry", "fail", "default", "not_asked", "unknown")


def action_of(past: PastFailure, trace: Trace | None) -> str:
    if trace is None:
        return "unknown" if past.is_unread else "not_asked"
    return verdict(trace.decision.value_or(None))


@dataclass
class Tally:
    policy: str
    actions: Counter[str] = field(default_factory=Counter)
    rungs: Counter[tuple[str, str]] = field(default_factory=Counter)
    saved: Counter[str] = field(default_factory=Counter)
    wrongly_failed: list[dict[str, Any]] = field(default_factory=list)
    failed_with_unknown_outcome: int = 0
    undecided: dict[str, Undecided] = field(default_factory=dict)
    lost_to_shorter_delay: list[dict[str, Any]] = field(default_factory=list)
    at_risk_from_shorter_delay: int = 0
    against_logged: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_facts: Counter[str] = field(default_factory=Counter)

    def add(self, history: TaskHistory, traces: Sequence[Trace | None]) -> None:
        has_ended = False
        for past, trace in zip(history.failures, traces, strict=True):
            self.actions[action := action_of(past, trace)] += 1
            if trace is None or past.failure is None:
                continue
            if past.logged and past.logged.mode != "off":
                self.against_logged[past.logged.action, action] += 1
            if trace.decision:
                self.rungs[trace._decider().layer, action] += 1
            else:
                if (key := past.failure._fingerprint) not in self.undecided:
                    self.undecided[key] = Undecided.like(past.failure, past.operator)
                self.undecided[key].outcomes[past.later_try_succeeded] += 1
            if action == "fail" and not has_ended:  # the task would have ended at its first FAIL
                has_ended = True
                self.saved.update(past.waste._asdict())
                self.failed_with_unknown_outcome += past.later_try_succeeded is None
                if past.later_try_succeeded:
                    why = {"reason": summarize(trace), "had_no_retry_left": past.had_no_retry_left}
                    self.wrongly_failed.append(_named(history, past) | why)

    def add_hurried(self, history: TaskHistory, hurried: Hurried) -> None:
        if not hurried.is_lost:
            self.at_risk_from_shorter_delay += 1
            return
        times = {f"{name}_seconds": round(value, 1) for name, value in hurried._asdict().items()}
        known = {"retries_known": "max_tries" in history.failures[-1].facts}
        self.lost_to_shorter_delay.append(_named(history, history.failures[0]) | times | known)

    def absorb(self, other: "Tally") -> None:
        self.actions.update(other.actions)
        self.rungs.update(other.rungs)
        self.saved.update(other.saved)
        self.wrongly_failed += other.wrongly_failed
        self.failed_with_unknown_outcome += other.failed_with_unknown_outcome
        self.lost_to_shorter_delay += other.lost_to_shorter_delay
        self.at_risk_from_shorter_delay += other.at_risk_from_shorter_delay
        self.against_logged.update(other.against_logged)
        self.unknown_facts.update(other.unknown_facts)
        for key, alike in other.undecided.items():
            self.undecided.setdefault(key, replace(alike, outcomes=Counter())).outcomes.update(alike.outcomes)

    def summary(self) -> dict[str, Any]:
        rungs = [{"rung": rung, "action": act, "count": n} for (rung, act), n in self.rungs.most_common()]
        return {
            "policy": self.policy,
            "actions": dict.fromkeys(ACTIONS, 0) | self.actions,  # a reschedule appears only if there is one
            "retries_saved": self.saved["retries"],
            "task_seconds_saved": round(self.saved["task_seconds"], 1),
            "waiting_seconds_saved": round(self.saved["waiting_seconds"], 1),
            "wrongly_failed": self.wrongly_failed,
            "failed_with_unknown_outcome": self.failed_with_unknown_outcome,
            "rungs": rungs,
            "undecided": [
                {
                    "error": _headline(alike),
                    "count": alike.outcomes.total(),
                    "recovered": alike.outcomes[True],
                    "never_recovered": alike.outcomes[False],
                    "rule": rule,
                }
                for alike, rule in commonest(self.undecided.values())
            ],
            "lost_to_shorter_delay": self.lost_to_shorter_delay,
            "at_risk_from_shorter_delay": self.at_risk_from_shorter_delay,
            "against_logged": [
                {"logged": then, "now": now, "count": n}
                for (then, now), n in sorted(self.against_logged.items())
            ],
            "unknown_facts": dict(sorted(self.unknown_facts.items())),
        }


def _named(history: TaskHistory, past: PastFailure) -> dict[str, Any]:
    assert past.failure is not None
    which = {"try_number": past.try_number, "error": _headline(past.failure), "link": past.link}
    return history.instance._asdict() | which


def _headline(error: TaskFailure | Undecided) -> str:
    is_printed = isinstance(error, Undecided) and error.found_in == "output"
    return redact_line(
        f"{error.exception_type}{', after the job printed' * is_printed}: {error.message}", 200
    )
