"""The replay itself, as one JSON-ready object."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, Self

from .._redaction import redact_line
from ..combinators import Layer
from .breakdown import breakdown
from .cautions import warnings_in
from .locations import page_of
from .playing import PlayedRun, Player, play_task
from .real_decisions import fail_outcomes, real_decisions
from .records import Instance, PastFailure, Problems, TaskHistory
from .replaying import Replayer
from .shorter_delays import hurried
from .tally import Placed, Tally, action_of, in_source_order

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
    failures: list[Placed] = field(default_factory=list)
    instances: int = 0
    unread_outcomes: int = 0

    def replay(self, histories: Iterable[TaskHistory], policies: Mapping[str, Layer]) -> Self:
        self.tallies = {name: Tally(redact_line(name)) for name in policies}
        players = [Player(policy, self.tallies[name].unknown_facts) for name, policy in policies.items()]
        for _, runs in groupby(histories, lambda history: history.instance.task or object()):
            for run in play_task(runs, players, self.replayer):
                if run.history.failures:
                    self._add(run, policies)
        return self

    def _add(self, run: PlayedRun, policies: Mapping[str, Layer]) -> None:
        history = run.history
        for (name, policy), traces in zip(policies.items(), run.traces, strict=True):
            self.tallies[name].add(history, traces)
            if too_soon := hurried(history, traces, run.habits, policy, self.replayer):
                self.tallies[name].add_hurried(history, too_soon)
        self.instances += 1
        for past, outcome, *of_each in zip(
            history.failures, fail_outcomes(history), *run.traces, strict=True
        ):
            row = _row(history, past, [action_of(past, trace) for trace in of_each])
            self.failures.append((history.position, row | {"fail_outcome": outcome}))
            self.unread_outcomes += past.is_followed_by_an_unread_try

    def link_to(self, airflow: str) -> None:
        """To each try's page in that Airflow, in place of its log."""
        listed = (tally.wrongly_failed + tally.lost_to_shorter_delay for tally in self.tallies.values())
        for _, row in chain(self.failures, *listed):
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
        failures = in_source_order(self.failures)
        outcomes = Counter(failure["later_try_succeeded"] for failure in failures)
        unanswered = sum(not isinstance(answer, tuple) for answer in self.replayer.questions.values())
        summary = {
            "failed_tries": len(failures),
            "task_instances": self.instances,
            "later_try_succeeded": outcomes[True],
            "recovered_after_clear": sum(failure["recovered_after_clear"] for failure in failures),
            "later_tries_failed": outcomes[False],
            "outcome_unknown": outcomes[None],
            "unreadable": {"count": self.problems.count, "named": [*map(redact_line, self.problems.named)]},
            "model_calls_not_made": 0 if self.replayer.may_ask else unanswered,
            "model_calls_that_failed": unanswered if self.replayer.may_ask else 0,
            "rung_crashes": self.replayer.crashes,
            "policies": [tally.summary() for tally in self.tallies.values()],
            "notes": list(NOTES),
            "outcome_unreadable": self.unread_outcomes,
            "decided": real_decisions(failures),
            "by_dag": breakdown(failures, "dag_id"),
            "by_operator": breakdown(failures, "operator"),
        }
        return {
            "version": 1,
            "summary": summary | {"warnings": list(warnings_in(summary))},
            "failures": failures,
        }


_name = lru_cache(redact_line)  # a few names make up most rows


def _row(history: TaskHistory, past: PastFailure, actions: list[str]) -> dict[str, Any]:
    return {
        **history.instance._asdict(),
        "try_number": past.try_number,
        "exception_type": past.failure and _name(past.failure.exception_type),
        "later_try_succeeded": past.later_try_succeeded,
        "recovered_after_clear": past.recovered_after_clear,
        "run_was_deleted": history.is_deleted,
        "action": actions[0],
        "actions": actions,
        "operator": past.operator and _name(past.operator),
        "failed_at": past.failed_at and past.failed_at.isoformat(),
        "link": past.link,
        "decided": past.logged and past.logged._asdict(),
    }
