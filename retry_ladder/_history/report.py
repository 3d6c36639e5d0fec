"""The replay itself, as one JSON-ready object."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, Self

from .._redaction import redact_line
from ..combinators import Layer
from ..layers._variable_rules import reads_the_variable
from .archive import Archive
from .breakdown import breakdown
from .cautions import warnings_in
from .change import change_in
from .effects import real_effects, replayed_effects, total
from .leads import Lead, leads_in
from .locations import page_of
from .payoff import Payoff
from .playing import PlayedRun, Player, play_task
from .real_decisions import fail_outcomes, real_decisions
from .records import Instance, PastFailure, Problems, TaskHistory
from .replaying import Replayer
from .root_cause import root_cause
from .rules_trial import trial
from .shorter_delays import hurried
from .suggestions import Advised, suggestions
from .tally import Placed, Tally, action_of, in_source_order

NOTES = (
    "A failed try with no later try has an unknown outcome.",
    "A later success may be a person's fix, after which the task was cleared.",
    "Logs keep only a bare class name and the message, so a live run can decide differently.",
)


@dataclass
class Report:
    replayer: Replayer = field(default_factory=Replayer)
    archive: Archive = field(default_factory=Archive)
    tries_rules: bool = False  # then each policy is followed by itself with the rules
    problems: Problems = field(default_factory=Problems)
    payoff: Payoff = field(default_factory=Payoff)
    leads: dict[object, Lead] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=dict)
    failures: list[Placed] = field(default_factory=list)
    instances: int = 0
    unread_outcomes: int = 0

    def replay(self, histories: Iterable[TaskHistory], policies: Mapping[str, Layer]) -> Self:
        self.tallies = {name: Tally(redact_line(name)) for name in policies}
        players = [Player(policy, self.tallies[name].unknown_facts) for name, policy in policies.items()]
        for _, runs in groupby(histories, lambda history: history.instance.task or object()):
            for at, run in enumerate(play_task(runs, players, self.replayer)):
                figures = self._judge(run, policies) if run.history.failures else Counter()
                self.archive.add(run, at == 0, figures)
        return self

    def _judge(self, run: PlayedRun, policies: Mapping[str, Layer]) -> Counter[str]:
        """Gives the figures of the policy that rules are suggested for."""
        history, effects = run.history, []
        causes = [
            root_cause(past.failure, past.operator) if past.failure else None for past in history.failures
        ]
        for (name, policy), traces in zip(policies.items(), run.traces, strict=True):
            if too_soon := hurried(history, traces, run.habits, policy, self.replayer):
                self.tallies[name].add_hurried(history, too_soon)
            effects.append(replayed_effects(history, traces, too_soon))
            self.tallies[name].add(history, traces, causes)
        self.payoff.add(history, causes, real_effects(history, run.habits), effects)
        self._add_rows(run)
        self._add_figures(figures := [*map(total, effects)])
        advised = int(self.tries_rules)
        self._add_leads(leads_in(history, run.traces[advised], causes, effects[advised]))
        return figures[advised]

    def _add_figures(self, figures: Sequence[Counter[str]]) -> None:
        for at, tally in enumerate(self.tallies.values()):
            tally.figures.update(figures[at])
            if self.tries_rules and at % 2 == 0:
                tally.change.update(change_in(*figures[at : at + 2]))

    def _add_leads(self, leads: Mapping[object, Lead]) -> None:
        for key, lead in leads.items():
            if self.leads.setdefault(key, lead) is not lead:
                self.leads[key].absorb(lead)

    def _add_rows(self, run: PlayedRun) -> None:
        history = run.history
        self.instances += 1
        for past, outcome, *of_each in zip(
            history.failures, fail_outcomes(history), *run.traces, strict=True
        ):
            row = _row(history, past, [action_of(past, trace) for trace in of_each])
            self.failures.append((history.position, row | {"fail_outcome": outcome}))
            self.unread_outcomes += past.is_followed_by_an_unread_try

    def absorb(self, other: Self) -> None:
        for name, tally in other.tallies.items():
            self.tallies.setdefault(name, Tally(tally.policy)).absorb(tally)
        self.problems.absorb(other.problems)
        self.payoff.absorb(other.payoff)
        self.archive.absorb(other.archive)
        self._add_leads(other.leads)
        self.replayer.questions |= other.replayer.questions
        self.replayer.crashes += other.replayer.crashes
        self.failures += other.failures
        self.instances += other.instances
        self.unread_outcomes += other.unread_outcomes

    def as_json(self, advised: Advised, airflow: str | None) -> dict[str, Any]:
        """With an Airflow's URL, each try links to its page there, and not to its log."""
        policies = [tally.summary() for tally in self.tallies.values()]
        failures = in_source_order(self.failures)
        outcomes = Counter(failure["later_try_succeeded"] for failure in failures)
        unanswered = sum(not isinstance(answer, tuple) for answer in self.replayer.questions.values())
        on_trial = [*enumerate(self.tallies.values())][::2] if self.tries_rules else []
        summary: dict[str, Any] = {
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
            "policies": policies,
            "notes": list(NOTES),
            "outcome_unreadable": self.unread_outcomes,
            "decided": real_decisions(failures),
            "by_dag": breakdown(failures, "dag_id"),
            "by_operator": breakdown(failures, "operator"),
            "payoff": self.payoff.summary([policy["policy"] for policy in policies]),
            "suggested_rules": [*suggestions(self.leads.values(), advised, self.archive, self.replayer)],
            "why_no_rules_were_tried": self.archive.trouble or None,
            "reads_variable_rules": reads_the_variable(advised.policy),
            "rules_trial": [trial(at, tally.policy, tally.change, failures) for at, tally in on_trial],
        }
        if airflow:
            listed = (policy["wrongly_failed"] + policy["lost_to_shorter_delay"] for policy in policies)
            _link_to(airflow, chain(failures, summary["payoff"]["causes"], *listed))
        return {
            "version": 1,
            "summary": summary | {"warnings": list(warnings_in(summary))},
            "failures": failures,
        }


def _link_to(airflow: str, rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        instance = Instance(*(row[name] for name in Instance._fields))
        row["link"] = page_of(airflow, instance, row["try_number"]) or row["link"]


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
