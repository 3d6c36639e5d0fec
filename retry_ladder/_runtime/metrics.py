"""Counting through Airflow's stats. Plain StatsD drops tags, so the names hold the same facts."""

import re
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

from ..combinators import ANSWERS, SHADOWED, Kind, Trace, as_applied, verdict


def count(trace: Trace, latency: timedelta) -> None:
    _send("timing", "retry_ladder.latency", latency)
    _count_decision("retry_ladder", trace)
    for step in trace._walk():
        for shadowed in step.steps if step._cause in SHADOWED and step.why else ():
            _count_decision("retry_ladder.shadow", shadowed)
        if step._kind is Kind.MODEL and step._cause not in ANSWERS:
            tags = {"rung": _name(step), "outcome": step.outcome.replace(" ", "_")}
            _send("incr", "retry_ladder.model_errors", tags=tags)


def _count_decision(prefix: str, step: Trace) -> None:
    decision = as_applied(step.decision.value_or(None))
    action, rung = verdict(decision), _name(step._decider()) if decision else "none"
    category = (decision and decision.category) or "none"
    if not re.fullmatch(r"[a-z_]{1,30}", category):
        category = "other"  # an LLM's is free text, and each new value would be a new series
    _send("incr", f"{prefix}.decisions.{action}", tags={"action": action, "rung": rung, "category": category})
    if decision:
        _send("incr", f"{prefix}.rungs.{rung}.{action}", tags={})
        _send("incr", f"{prefix}.categories.{category}", tags={})


def _name(step: Trace) -> str:
    return str(step._maker()._brief_call().function.__name__)


def _send(method: str, *args: object, **options: object) -> None:
    with suppress(Exception):  # a metric is not worth a decision
        getattr(import_module("airflow.sdk.observability.stats"), method)(*args, **options)
