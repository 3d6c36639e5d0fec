"""The counters that a trace stands for. Plain StatsD drops tags, so the names hold the same facts."""

import re
from functools import lru_cache
from typing import TypeAlias

from ._decision import verdict
from ._reason import deciding_rung
from ._trace import Trace

Counter: TypeAlias = tuple[str, dict[str, str]]  # a name, and its tags

_TROUBLE = ("crashed", "timed out", "skipped")


def counters(trace: Trace) -> list[Counter]:
    found = [*_of_decision("retry_ladder", trace)]
    for step in trace._walk():
        if step.steps and step.layer.startswith("shadow("):
            found += _of_decision("retry_ladder.shadow", step.steps[-1])
        elif step.outcome in _TROUBLE and (rung := _name(step.layer)) in ("llm", "classifier"):
            found += [
                ("retry_ladder.model_errors", {"rung": rung, "outcome": step.outcome.replace(" ", "_")})
            ]
    return found


def _of_decision(prefix: str, trace: Trace) -> tuple[Counter, ...]:
    decision = trace.decision.value_or(None)
    return _named(prefix, verdict(decision), deciding_rung(trace), decision and decision.category)


@lru_cache(maxsize=256)
def _named(prefix: str, action: str, label: str | None, category: str | None) -> tuple[Counter, ...]:
    rung, category = _name(label or "none"), category or "none"
    if not re.fullmatch(r"[a-z_]{1,30}", category):
        category = "other"  # an LLM's is free text, and each new value would be a new series
    total = f"{prefix}.decisions.{action}", {"action": action, "rung": rung, "category": category}
    if action == "default":
        return (total,)
    return total, (f"{prefix}.rungs.{rung}.{action}", {}), (f"{prefix}.categories.{category}", {})


def _name(label: str) -> str:
    return re.split(r"\W", label, maxsplit=1, flags=re.ASCII)[0]
