"""The replay itself, as one JSON-ready object."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from .._redaction import redact_line
from ..combinators import Layer
from .records import Instance, PastFailure, Problems, Story
from .replaying import Replayer
from .tally import Tally, action_of

NOTES = (
    "A failed try with no later try has an unknown outcome.",
    "A later success may be a person's fix, after which the task was cleared.",
    "Logs keep only a bare class name and the message, so a live run can decide differently.",
)


@dataclass
class Report:
    replayer: Replayer = field(default_factory=Replayer)
    problems: Problems = field(default_factory=Problems)
    tallies: dict[str, Tally] = field(default_factory=dict)
    failures: list[dict[str, Any]] = field(default_factory=list)
    instances: int = 0

    def replay(self, stories: Iterable[Story], policies: Mapping[str, Layer]) -> Self:
        self.tallies = {name: Tally(redact_line(name)) for name in policies}
        for story in stories:
            traces = [list(self.replayer.traces(policy, story)) for policy in policies.values()]
            for tally, some in zip(self.tallies.values(), traces, strict=True):
                tally.add(story, some)
            self.instances += bool(story.failures)
            for position, past in enumerate(story.failures):
                actions = [action_of(past, some[position]) for some in traces]
                self.failures.append(_row(story.instance, past, actions))
        return self

    def absorb(self, other: Self) -> None:
        for name, tally in other.tallies.items():
            self.tallies.setdefault(name, Tally(tally.policy)).absorb(tally)
        self.problems.absorb(other.problems)
        self.replayer.questions |= other.replayer.questions
        self.replayer.crashes += other.replayer.crashes
        self.failures += other.failures
        self.instances += other.instances

    def as_json(self) -> dict[str, Any]:
        outcomes = Counter(failure["later_try_succeeded"] for failure in self.failures)
        unanswered = sum(not isinstance(answer, tuple) for answer in self.replayer.questions.values())
        summary = {
            "failed_tries": len(self.failures),
            "task_instances": self.instances,
            "later_try_succeeded": outcomes[True],
            "later_tries_failed": outcomes[False],
            "outcome_unknown": outcomes[None],
            "unreadable": {"count": self.problems.count, "named": [*map(redact_line, self.problems.named)]},
            "model_calls_not_made": 0 if self.replayer.may_ask else unanswered,
            "model_calls_that_failed": unanswered if self.replayer.may_ask else 0,
            "rung_crashes": self.replayer.crashes,
            "policies": [tally.summary() for tally in self.tallies.values()],
            "notes": list(NOTES),
        }
        return {"version": 1, "summary": summary, "failures": self.failures}


def _row(instance: Instance, past: PastFailure, actions: list[str]) -> dict[str, Any]:
    return {
        **instance._asdict(),
        "try_number": past.try_number,
        "exception_type": past.failure and past.failure.exception_type,
        "later_try_succeeded": past.later_try_succeeded,
        "action": actions[0],
        "actions": actions,
    }
