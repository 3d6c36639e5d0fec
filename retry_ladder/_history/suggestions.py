"""Rules for the Variable, each offered only once a replay has shown that it changes an outcome."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from .._outward import Outward
from ..combinators import Layer
from ..layers._variable_rules import trying_rules
from .archive import Archive, KeptRun
from .change import change_in, in_all
from .effects import replayed_effects, total
from .leads import Lead, Rule, rule_for
from .playing import Player, play_task
from .replaying import Replayer
from .root_cause import RootCause
from .shorter_delays import hurried

_GAINS = ("runs_saved", "runs_maybe_saved", "retries_saved")
_LOSSES = ("runs_lost", "runs_maybe_lost")
_MOST_TRIED, _MOST_LOOKED_AT = 8, 200
# Runs that are played again, so that a long history takes little longer. A task is always played whole.
_RUNS_FOR_ONE, _RUNS_FOR_ALL = 1000, 3000


class Advised(NamedTuple):
    """The policy that rules are suggested for, and the Variable's text that it was replayed with."""

    policy: Layer
    rules: str = "[]"

    def with_rule(self, rule: Rule) -> Layer:
        others = json.loads(self.rules.removeprefix("\ufeff"))
        return trying_rules(
            self.policy, json.dumps([rule, *(others if isinstance(others, list) else [others])])
        )


class _Match(NamedTuple):
    """Of any of a task's runs. The greatest is the most worth playing."""

    was_lost: bool = False
    recovered: bool = False


class _Candidate(NamedTuple):
    rule: Rule
    cause: RootCause
    tasks: dict[int, _Match]  # those that it may match, by their place in the archive


def suggestions(
    leads: Iterable[Lead], advised: Advised, archive: Archive, replayer: Replayer
) -> Iterator[dict[str, Any]]:
    """Those for wrong FAILs come first."""
    candidates, runs_left = list(islice(_candidates(leads, advised.policy), _MOST_TRIED)), _RUNS_FOR_ALL
    if not candidates or archive.trouble:
        return
    _find_tasks(candidates, archive)
    offline = replace(replayer, may_ask=False, questions=dict(replayer.questions))
    for rule, cause, tasks in candidates:
        if runs_left <= 0 or (rule["action"] == "fail" and any(match.recovered for match in tasks.values())):
            continue
        change, played, places = Counter[str](), 0, sorted(tasks, key=lambda place: tasks[place])
        ladder = advised.with_rule(rule)
        while places and played < _RUNS_FOR_ONE:
            for differs in _changes(archive.task_at(places.pop()), ladder, offline):
                change.update(differs)
                played += 1
        runs_left -= played
        if any(change[name] > 0 for name in _GAINS) and not any(change[name] for name in _LOSSES):
            yield {"rule": rule, "error": cause.headline(), **in_all(change), "tried_on_all": not places}


def _candidates(leads: Iterable[Lead], policy: Layer) -> Iterator[_Candidate]:
    seen, author = [], Outward(policy)
    for lead in sorted(leads, key=lambda lead: lead.stakes, reverse=True)[:_MOST_LOOKED_AT]:
        if (rule := rule_for(lead, author.known_in(""))) and rule not in seen:
            seen.append(rule)
            yield _Candidate(rule, lead.cause, {})


def _find_tasks(candidates: Sequence[_Candidate], archive: Archive) -> None:
    """By their text alone, which may find too many but never too few."""
    patterns = [re.compile(rule.get("matching") or rule.get("output") or "") for rule, *_ in candidates]
    for place, run in archive.runs():
        texts = None
        for (rule, _, tasks), pattern in zip(candidates, patterns, strict=True):
            if _is_in_scope(rule, run):
                texts = texts or run.texts()
                in_recovered, in_other = (bool(text and pattern.search(text)) for text in texts)
                if in_recovered or in_other:
                    was_lost = in_recovered and not run.figures.keys().isdisjoint(_LOSSES)
                    tasks[place] = max(tasks.get(place, _Match()), _Match(was_lost, in_recovered))


def _is_in_scope(rule: Rule, run: KeptRun) -> bool:
    def allows(wanted: str | list[str] | None, name: str | None) -> bool:
        return wanted is None or name in (wanted if isinstance(wanted, list) else [wanted])

    return allows(rule.get("dag_id"), run.instance.dag_id) and allows(
        rule.get("task_id"), run.instance.task_id
    )


def _changes(task: Sequence[KeptRun], ladder: Layer, replayer: Replayer) -> Iterator[dict[str, int]]:
    in_order = sorted(task, key=lambda kept: kept.number)
    for run in play_task((kept.opened() for kept in in_order), [Player(ladder, Counter())], replayer):
        if run.history.failures:
            (traces,) = run.traces
            too_soon = hurried(run.history, traces, run.habits, ladder, replayer)
            yield change_in(
                in_order[run.number].figures, total(replayed_effects(run.history, traces, too_soon))
            )
