"""How a decision was reached."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from returns.maybe import Nothing

from ._decision import Decision, Option
from ._tree import Tree, line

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
        return str(_tree(self))

    def _repr_html_(self) -> str:
        return _tree(self)._repr_html_()

    def _walk(self) -> list[Trace]:
        found = [self]
        for step in self.steps:
            found += step._walk()
        return found


def headline(trace: Trace) -> str:
    return line(trace.layer, trace.outcome, trace.why)


def _tree(trace: Trace) -> Tree:
    return Tree(trace.layer, trace.outcome, trace.why, tuple(map(_tree, trace.steps)))
