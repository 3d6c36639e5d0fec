"""The replay itself, as one JSON-ready object."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any, Self

from .._redaction import redact_line
from ..combinators import Layer, Trace
from .breakdown import breakdown
from .cautions import warnings_in
from .locations import page_of
from .real_decisions import fail_outcomes, real_decisions
from .records import Instance, PastFailure, Problems, TaskHistory
from .replaying import Replayer
from .shorter_delays import hurried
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
    unread_outcomes: int = 0

    def replay(self, histories: Iterable[TaskHistory], policies: Mapping[str, Layer]) -> Self:
        self.tallies = {name: Tally(redact_line(name)) for name in policies}
        for history in histories:
            if not history.failures:
                continue
            traces = [self._tallied(history, policy, self.tallies[name]) for name, policy in policies.items()]
            self.instances += 1
            for position, (past, outcome) in enumerate(
                zip(history.failures, fail_outcomes(history), strict=True)
            ):
                actions = [action_of(past, some[position]) for some in traces]
                self.failures.append(_row(history.instance, past, actions) | {"fail_outcome": outcome})
                self.unread_outcomes += past.is_followed_by_an_unread_try
        return self

    def _tallied(self, history: TaskHistory, policy: Layer, tally: Tally) -> list[Trace | None]:
        traces = list(self.replayer.traces(policy, history, tally.unknown_facts))
        tally.add(history, traces)
        if too_soon := hurried(history, traces, policy, self.replayer):
            tally.add_hurried(history, too_soon)
        return traces

    def link_to(self, airflow: str) -> None:
        """To each try's page in that Airflow, in place of its log."""
        listed = (tally.wrongly_failed + tally.lost_to_shorter_delay for tally in self.tallies.values())
        for row in chain(self.failures, *listed):
            instance = Instance(*(row[name] for name in Instance._fields))
            row["link"] = page_of(airflow, instance, row["try_number"]) or row["link"]

    def absorb(self, other: Self) -> None:
        for name, tally in other.tallies.items():
            self.tallies.setdefault(name, Tally(tally.policy)).absorb(tally)
        self.problems.absorb(other.problems)
        self.replayer.questions |= other.replayer.questions
        self.replayer.crashes += other.replayer.crashes
        self.failures += other.failures
        self.instances += other.instances
        self.unread_outcomes += other.unread_outcomes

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
            "outcome_unreadable": self.unread_outcomes,
            "decided": real_decisions(self.failures),
            "by_dag": breakdown(self.failures, "dag_id"),
            "by_operator": breakdown(self.failures, "operator"),
        }
        return {
            "version": 1,
            "summary": summary | {"warnings": list(warnings_in(summary))},
            "failures": self.failures,
        }


_name = lru_cache(redact_line)  # a few names make up most rows


def _row(instance: Instance, past: PastFailure, actions: list[str]) -> dict[str, Any]:
    return {
        **instance._asdict(),
        "try_number": past.try_number,
        "exception_type": past.failure and _name(past.failure.exception_type),
        "later_try_succeeded": past.later_try_succeeded,
        "action": actions[0],
        "actions": actions,
        "operator": past.operator and _name(past.operator),
        "failed_at": past.failed_at and past.failed_at.isoformat(),
        "link": past.link,
        "decided": past.logged and past.logged._asdict(),
    }
