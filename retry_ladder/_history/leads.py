"""Where a rule might have changed an outcome, and the rule to try there."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from .._redaction import Known, only_known, redact_line
from ..combinators import Trace
from .effects import Effect, rounds_of
from .patterns import ANY_WORD, has_words, pattern_for
from .records import TaskHistory
from .root_cause import RootCause

Rule: TypeAlias = dict[str, Any]  # as in the Variable
_ENOUGH_RUNS = 3  # in which retries were futile, before a rule may fail a task
_MOST_NAMED = 10  # DAGs or tasks in one rule


@dataclass
class Lead:
    action: Literal["retry", "fail"]
    cause: RootCause
    # What is at stake, the weightiest first: runs lost, runs that may have been, and futile retries.
    stakes: tuple[int, ...] = (0, 0, 0)
    dags: set[Any] = field(default_factory=set)
    tasks: set[Any] = field(default_factory=set)
    runs: set[Any] = field(default_factory=set)

    def absorb(self, other: Self) -> None:
        self.stakes = tuple(map(sum, zip(self.stakes, other.stakes, strict=True)))
        for ours, theirs in ((self.dags, other.dags), (self.tasks, other.tasks), (self.runs, other.runs)):
            if len(ours) <= _MOST_NAMED:
                ours |= theirs


def leads_in(
    history: TaskHistory,
    traces: Sequence[Trace | None],
    causes: Sequence[RootCause | None],
    effects: Iterable[Effect],
) -> dict[object, Lead]:
    """The policy's wrong FAILs, and the futile retries that it left alone."""
    instance, leads = history.instance, dict[object, Lead]()

    def add(action: Literal["retry", "fail"], at: int, *stakes: int) -> None:
        if cause := causes[at]:
            run = instance.run_id or history.position
            key = action, cause.key(instance), None if cause.found_in else (instance.dag_id, instance.task_id)
            leads[key] = Lead(action, cause, stakes, {instance.dag_id}, {instance.task_id}, {run})

    for _, at, figures in effects:
        if figures.get("runs_lost") or figures.get("runs_maybe_lost"):
            add("retry", at, figures.get("runs_lost", 0), figures.get("runs_maybe_lost", 0), 0)
    for at, *_ in rounds_of(history):
        past, trace = history.failures[at], traces[at]
        is_futile = past.waste.retries and past.later_try_succeeded is False
        # An outage outlasts its retries too, and the next one may not.
        if (
            is_futile
            and trace
            and not trace.decision
            and past.failure
            and not past.failure._sighting.may_pass
        ):
            add("fail", at, 0, 0, past.waste.retries)
    return leads


def rule_for(lead: Lead, known: Known) -> Rule | None:
    """As narrow as the lead allows. None if nothing would tell these failures from any other."""
    cause, scope = lead.cause, _names("dag_id", lead.dags) | _names("task_id", lead.tasks)
    pattern = _pattern(lead, known) if cause.found_in else ""
    name = cause.exception_type
    conditions = {"types": name} if name.isidentifier() and only_known(name, known) == name else {}
    if cause.found_in and has_words(pattern):
        is_enough = lead.action == "retry" or len(lead.runs) >= _ENOUGH_RUNS
        return {"action": lead.action, **conditions, cause.found_in: pattern, **scope} if is_enough else None
    is_narrow = "task_id" in scope or name not in ("Exception", "AirflowException")
    if lead.action == "fail" or not conditions or not is_narrow:
        return None
    return {"action": "retry", **conditions, **scope}


def _names(key: str, names: set[str | None]) -> Rule:
    plain = sorted(name for name in names if name and redact_line(name) == name)
    if len(plain) != len(names) or len(names) > _MOST_NAMED:
        return {}
    return {key: plain[0] if len(plain) == 1 else plain}


def _pattern(lead: Lead, known: Known) -> str:
    """Of known words alone: a Variable is open to more people than a task's log."""
    cause, message = lead.cause, redact_line(lead.cause.message)
    shown = set(only_known(message, known).split())
    if lead.action == "retry":  # "job 511" is no status, and to match too much only keeps retries
        shown = {word for word in shown if re.sub(r"\D", "", word) in ("", str(cause.http_status))}
    pattern = pattern_for([word if word in shown else "***" for word in message.split()], cause.line)
    while pattern.endswith(ANY_WORD):
        pattern = pattern.removesuffix(ANY_WORD).removesuffix(r"\s+").rstrip()
    return pattern
