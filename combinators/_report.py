"""A trace as Airflow takes it: a decision, one line of reason, and counters."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from .._airflow import count_decision, count_model_error, record_latency, retry_decision
from .._redaction import REASON_LIMIT, clip, redact_line
from ._decision import Decision, action, as_applied, verdict
from ._trace import ANSWERS, SHADOWED, Cause, Kind, Trace

if TYPE_CHECKING:
    from airflow.sdk import RetryDecision

_SHORTEST_ACCOUNT = 90


def to_airflow(decision: Decision | None, reason: str | None) -> RetryDecision:
    delay, bounds = (decision.delay, decision._bounds or ()) if decision else (None, ())
    return retry_decision(verdict(decision), delay, reason and redact_line(reason), *bounds)


def count(trace: Trace, latency: timedelta) -> None:
    record_latency(latency)
    shadowed = [
        inner for step in trace._walk() if step._cause in SHADOWED and step.why for inner in step.steps
    ]
    for step in (trace, *shadowed):
        decision = as_applied(step.decision.value_or(None))
        rung, category = (_name(step._decider()), decision.category) if decision else (None, None)
        count_decision(verdict(decision), rung, category, in_shadow=step is not trace)
    for step in trace._walk():
        if step._kind is Kind.MODEL and step._cause not in ANSWERS:
            count_model_error(_name(step), step.outcome)


def _name(step: Trace) -> str:
    return str(step._maker()._brief_call().function.__name__)


def summarize(trace: Trace) -> str:
    """Which rung decided, then why the earlier ones did not."""
    rungs = [rung for rung in _rungs(trace) if not rung.decision]
    if decision := trace.decision.value_or(None):
        lead, joint = f"{trace._decider().layer}: {decision.reason or action(decision)}", "after "
    else:
        lead, joint = "no rung decided, so the task's own settings apply", ""
    if not rungs:
        return clip(lead, REASON_LIMIT)
    room = REASON_LIMIT - len(f" ({joint})")
    earlier = _account(rungs, room - min(len(lead), room // 2))
    return f"{clip(lead, room - len(earlier))} ({joint}{earlier})"


def _rungs(trace: Trace) -> list[Trace]:
    """The steps to name in a reason, in order. A combinator that overruled a rung is named in its place."""
    rungs = [rung for step in trace.steps for rung in _rungs(step)]
    if rungs and (trace.decision or not trace.why):
        return rungs
    overrules = trace._kind in (Kind.COMBINATOR, Kind.TASK_STATE) and trace._cause in (
        *ANSWERS,
        Cause.TIMED_OUT,
    )
    return [*rungs[:-1], replace(trace, layer=rungs[-1].layer)] if rungs and overrules else [*rungs, trace]


def _headline(trace: Trace) -> str:
    return str(replace(trace, steps=()))


def _account(rungs: list[Trace], room: int) -> str:
    """Every rung if they fit; otherwise those that met trouble, and a count of the rest."""
    whole = "; ".join(map(_headline, rungs))
    if len(whole) <= room:
        return whole
    troubled = [
        rung
        for rung in rungs
        if rung._cause not in (Cause.NO_MATCH, Cause.DEFAULT_RULE, Cause.IDLE_IN_SHADOW)
    ]
    told = troubled[-(room // _SHORTEST_ACCOUNT) :]
    counts = {"no match": len(rungs) - len(troubled), "see the task log": len(troubled) - len(told)}
    tallies = [f"{count} rung{'s' * (count > 1)}: {what}" for what, count in counts.items() if count]
    share = (room - len("; ".join(tallies))) // max(len(told), 1) - len("; ")
    brief = (replace(rung, layer=clip(rung.layer, share // 2)) for rung in told)
    return "; ".join([*tallies, *(clip(_headline(rung), share) for rung in brief)])
