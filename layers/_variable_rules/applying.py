"""What the first rule that matches a failure says."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from fnmatch import fnmatchcase

from ..._support import attribute, lookup
from ..._task_failure import TaskFailure
from ...combinators import Abstention, Cause, Decision, with_its_context
from ...combinators._decision import with_terms
from .._retry_on import OnError
from .parsing import Rule, parse_rules
from .patterns import Allowance, TimedPattern

# Each rule has its own share, so that a slow one takes nothing from the others.
_SECONDS_FOR_ONE, _SECONDS_FOR_ALL = 0.5, 5


def apply_rules(
    text: str, failure: TaskFailure, variable: str
) -> tuple[Decision | Abstention | None, list[str]]:
    """The answer, where an abstention is `leave`, and why any rules were skipped."""
    rules = parse_rules(text).at(failure.failed_at)
    problems = list(rules.problems)
    for_this_task = {number: rule for number, rule in rules.numbered.items() if _covers(rule, failure)}
    for number, rule in for_this_task.items():
        limit = min(_SECONDS_FOR_ONE, _SECONDS_FOR_ALL / len(for_this_task))
        try:
            decision = _rung(rule, Allowance(limit))._decide(failure)
        except TimeoutError:
            problems.append(f"rule {number} has a pattern that took over {limit:.2g} s")
            continue
        if isinstance(decision, Decision):
            reason = f"rule {number} in the Variable {variable} {decision.reason}"
            if rule.action == "leave":
                return Abstention(Cause.DEFAULT_RULE, reason), problems
            return with_terms(replace(decision, reason=reason), is_final=rule.action == "fail"), problems
    return None, problems


def _covers(rule: Rule, failure: TaskFailure) -> bool:
    def allows(wanted: tuple[str, ...] | None, names: Iterable[object]) -> bool:
        known = [name for name in names if isinstance(name, str)]  # a replay may lack them
        return wanted is None or any(fnmatchcase(name, each) for name in known for each in wanted)

    tags = attribute(lookup(with_its_context(failure).context, "dag"), "tags") if rule.tag else ()
    return (
        allows(rule.dag_id, [failure.dag_id])
        and allows(rule.task_id, [failure.task_id])
        and allows(rule.tag, tags if isinstance(tags, set | frozenset | list | tuple) else ())
    )


def _rung(rule: Rule, allowance: Allowance) -> OnError:
    return OnError(
        decision=Decision.fail() if rule.action == "fail" else Decision.retry(),
        types=rule.types or (),
        matching=TimedPattern(rule.matching, 0, allowance) if rule.matching else None,
        exit_codes=rule.exit_code or (),
        output=TimedPattern(rule.output, re.MULTILINE, allowance) if rule.output else None,
        operators=tuple(name.rpartition(".")[2] for name in rule.operator or ()),
        handled=rule.handled,
        delays=tuple(timedelta(seconds=delay) for delay in rule.delay or ()),
    )
