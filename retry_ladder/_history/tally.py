"""What one policy would have done, added up as the histories stream by."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, TypeAlias

from .._redaction import redact_line
from ..combinators import Trace, summarize, verdict
from .effects import FIGURES, rounds_of
from .records import PastFailure, TaskHistory
from .root_cause import RootCause
from .shorter_delays import Hurried
from .undecided import Undecided, commonest

ACTIONS = ("retry", "fail", "default", "not_asked", "unknown")


Placed: TypeAlias = tuple[int, dict[str, Any]]  # a row, after its task instance's position in the source


def in_source_order(rows: Iterable[Placed]) -> list[dict[str, Any]]:
    return [row for _, row in sorted(rows, key=itemgetter(0))]


def action_of(past: PastFailure, trace: Trace | None) -> str:
    if trace is None:
        return "unknown" if past.is_unread else "not_asked"
    return verdict(trace.decision.value_or(None))


@dataclass
class Tally:
    policy: str
    change: Counter[str] = field(default_factory=Counter)  # that the rules on trial would make
    actions: Counter[str] = field(default_factory=Counter)
    rungs: Counter[tuple[str, str]] = field(default_factory=Counter)
    figures: Counter[str] = field(default_factory=Counter)
    wrongly_failed: list[Placed] = field(default_factory=list)
    failed_with_unknown_outcome: int = 0
    undecided: dict[str, Undecided] = field(default_factory=dict)
    lost_to_shorter_delay: list[Placed] = field(default_factory=list)
    at_risk_from_shorter_delay: int = 0
    against_logged: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_facts: Counter[str] = field(default_factory=Counter)

    def add(
        self,
        history: TaskHistory,
        traces: Sequence[Trace | None],
        causes: Sequence[RootCause | None],
    ) -> None:
        fails: dict[int, Trace] = {}
        for at, (past, trace, cause) in enumerate(zip(history.failures, traces, causes, strict=True)):
            self.actions[action := action_of(past, trace)] += 1
            if trace is None or past.failure is None or cause is None:
                continue
            if past.logged and past.logged.mode != "off":
                self.against_logged[past.logged.action, action] += 1
            if trace.decision:
                self.rungs[trace._decider().layer, action] += 1
            else:
                alike = self.undecided.setdefault(past.failure._fingerprint, Undecided(cause, Counter()))
                alike.outcomes[past.later_try_succeeded] += 1
            if action == "fail":
                fails[at] = trace
        if fails:
            self._add_fails(history, fails)

    def _add_fails(self, history: TaskHistory, fails: Mapping[int, Trace]) -> None:
        """The task would have ended at its first FAIL, and again at the first after each clear."""
        firsts = (min(failed) for some in rounds_of(history) if (failed := fails.keys() & some))
        endings = [(history.failures[at], fails[at]) for at in firsts]
        self.failed_with_unknown_outcome += endings[0][0].later_try_succeeded is None
        if wrong := [(past, trace) for past, trace in endings if past.later_try_succeeded]:
            past, trace = min(wrong, key=lambda ending: ending[0].recovered_after_clear)
            why = {
                "reason": summarize(trace),
                "had_no_retry_left": past.had_no_retry_left,
                "recovered_after_clear": past.recovered_after_clear,
            }
            self.wrongly_failed.append((history.position, _named(history, past) | why))

    def add_hurried(self, history: TaskHistory, hurried: Hurried) -> None:
        if not hurried.is_lost:
            self.at_risk_from_shorter_delay += 1
            return
        times = {f"{name}_seconds": round(value, 1) for name, value in hurried._asdict().items()}
        known = {"retries_known": "max_tries" in history.failures[-1].facts}
        self.lost_to_shorter_delay.append(
            (history.position, _named(history, history.failures[0]) | times | known)
        )

    def absorb(self, other: "Tally") -> None:
        self.actions.update(other.actions)
        self.rungs.update(other.rungs)
        self.figures.update(other.figures)
        self.change.update(other.change)
        self.wrongly_failed += other.wrongly_failed
        self.failed_with_unknown_outcome += other.failed_with_unknown_outcome
        self.lost_to_shorter_delay += other.lost_to_shorter_delay
        self.at_risk_from_shorter_delay += other.at_risk_from_shorter_delay
        self.against_logged.update(other.against_logged)
        self.unknown_facts.update(other.unknown_facts)
        for key, alike in other.undecided.items():
            self.undecided.setdefault(key, Undecided(alike.cause, Counter())).outcomes.update(alike.outcomes)

    def summary(self) -> dict[str, Any]:
        rungs = [{"rung": rung, "action": act, "count": n} for (rung, act), n in self.rungs.most_common()]
        cleared = sum(row["recovered_after_clear"] for _, row in self.wrongly_failed)
        return {
            "policy": self.policy,
            "actions": dict.fromkeys(ACTIONS, 0) | self.actions,  # a reschedule appears only if there is one
            **{name: round(self.figures[name], 1) for name in (*FIGURES, "retries_saved_live")},
            "wrongly_failed": in_source_order(self.wrongly_failed),
            "wrongly_failed_automatic": len(self.wrongly_failed) - cleared,
            "wrongly_failed_after_clear": cleared,
            "failed_with_unknown_outcome": self.failed_with_unknown_outcome,
            "rungs": rungs,
            "undecided": commonest(self.undecided.values()),
            "lost_to_shorter_delay": in_source_order(self.lost_to_shorter_delay),
            "at_risk_from_shorter_delay": self.at_risk_from_shorter_delay,
            "against_logged": [
                {"logged": then, "now": now, "count": n}
                for (then, now), n in sorted(self.against_logged.items())
            ],
            "unknown_facts": dict(sorted(self.unknown_facts.items())),
        }


def _named(history: TaskHistory, past: PastFailure) -> dict[str, Any]:
    assert past.failure is not None
    error = redact_line(f"{past.failure.exception_type}: {past.failure.message}", 200)
    return history.instance._asdict() | {"try_number": past.try_number, "error": error, "link": past.link}
