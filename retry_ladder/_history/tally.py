"""What one policy would have done, added up as the stories stream by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._failure import TaskFailure, fingerprint
from .._redaction import redact_line
from ..combinators import Trace, summarize, verdict
from .records import PastFailure, Story
from .suggestions import Undecided, rule_for

ACTIONS = ("retry", "fail", "default", "not_asked", "unknown")
_COMMONEST = 10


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

    def add(self, story: Story, traces: Sequence[Trace | None]) -> None:
        has_ended = False
        for past, trace in zip(story.failures, traces, strict=True):
            self.actions[action := action_of(past, trace)] += 1
            if trace is None or past.failure is None:
                continue
            if trace.decision:
                self.rungs[trace._decider().layer, action] += 1
            else:
                if (key := fingerprint(past.failure)) not in self.undecided:
                    self.undecided[key] = Undecided.like(past.failure)
                self.undecided[key].outcomes[past.later_try_succeeded] += 1
            if action == "fail" and not has_ended:  # the task would have ended at its first FAIL
                has_ended = True
                self.saved.update(past.waste._asdict())
                self.failed_with_unknown_outcome += past.later_try_succeeded is None
                if past.later_try_succeeded:
                    which = story.instance._asdict() | {"try_number": past.try_number}
                    why = {"error": _headline(past.failure), "reason": summarize(trace)}
                    self.wrongly_failed.append(which | why)

    def absorb(self, other: "Tally") -> None:
        self.actions.update(other.actions)
        self.rungs.update(other.rungs)
        self.saved.update(other.saved)
        self.wrongly_failed += other.wrongly_failed
        self.failed_with_unknown_outcome += other.failed_with_unknown_outcome
        for key, alike in other.undecided.items():
            self.undecided.setdefault(key, replace(alike, outcomes=Counter())).outcomes.update(alike.outcomes)

    def summary(self) -> dict[str, Any]:
        recovered = [alike.first_line for alike in self.undecided.values() if alike.outcomes[True]]
        commonest = sorted(self.undecided.values(), key=lambda alike: -alike.outcomes.total())[:_COMMONEST]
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
                    "rule": rule_for(alike, recovered),
                }
                for alike in commonest
            ],
        }


def _headline(error: TaskFailure | Undecided) -> str:
    return redact_line(f"{error.exception_type}: {error.message}", 200)
