"""How a decision was reached."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from returns.maybe import Nothing

from ._decision import Decision, Option

Outcome: TypeAlias = Literal["decided", "no match", "vetoed", "timed out", "crashed", "skipped"]


@dataclass(frozen=True)
class Trace:
    """What one layer did and why, with a step for each layer that it asked. Prints as a tree."""

    layer: str
    outcome: Outcome
    why: str = ""
    decision: Option[Decision] = Nothing
    steps: tuple[Trace, ...] = ()

    def __str__(self) -> str:
        return "\n".join(_tree(self))


def headline(trace: Trace) -> str:
    return f"{trace.layer}: {trace.outcome}" + (f", {trace.why}" if trace.why else "")


def _tree(trace: Trace) -> Iterator[str]:
    yield headline(trace)
    for position, step in enumerate(trace.steps, 1):
        branch, stem = ("└─ ", "   ") if position == len(trace.steps) else ("├─ ", "│  ")
        first, *rest = _tree(step)
        yield branch + first
        yield from (stem + line for line in rest)
