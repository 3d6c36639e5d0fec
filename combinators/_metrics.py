"""The counters that a trace stands for. Plain StatsD drops tags, so the names hold the same facts."""

import re
from collections.abc import Iterator

from ._decision import verdict
from ._reason import deciding_rung
from ._trace import Trace


def counters(trace: Trace) -> Iterator[tuple[str, dict[str, str]]]:
    yield from _decision("retry_ladder", trace)
    for step in trace._walk():
        if step.layer.startswith("shadow(") and step.steps:
            yield from _decision("retry_ladder.shadow", step.steps[-1])
        if step.layer.startswith(("llm(", "classifier(")) and step.outcome in (
            "crashed",
            "timed out",
            "skipped",
        ):
            yield (
                "retry_ladder.model_errors",
                {"rung": _name(step.layer), "outcome": step.outcome.replace(" ", "_")},
            )


def _decision(prefix: str, trace: Trace) -> Iterator[tuple[str, dict[str, str]]]:
    decision = trace.decision.value_or(None)
    category = (decision and decision.category) or "none"
    tags = {
        "action": verdict(decision),
        "rung": _name(deciding_rung(trace) or "none"),
        # An LLM's category is free text, and each new value would be a new series.
        "category": category if re.fullmatch(r"[a-z_]{1,30}", category) else "other",
    }
    yield f"{prefix}.decisions.{tags['action']}", tags
    if decision:
        yield f"{prefix}.rungs.{tags['rung']}.{tags['action']}", {}
        yield f"{prefix}.categories.{tags['category']}", {}


def _name(label: str) -> str:
    return re.split(r"\W", label, maxsplit=1, flags=re.ASCII)[0]
