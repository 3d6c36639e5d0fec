"""Drawing a ladder or a trace, as text and for a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

_TINTS = {"decided": "#2da44e40", "vetoed": "#d4a72c40", "timed out": "#d4a72c40", "crashed": "#cf222e40"}


class Tree(NamedTuple):
    label: str
    outcome: str = ""
    why: str = ""
    children: tuple[Tree, ...] = ()

    def __str__(self) -> str:
        return "\n".join(
            branch + node.label + (node.outcome and f": {node.outcome}") + (node.why and f", {node.why}")
            for branch, node in self._rows()
        )

    def _repr_html_(self) -> str:
        rows = ((branch + node.label, node.outcome, node.why) for branch, node in self._rows())
        return html_table(("Layer", "Outcome", "Why")[: 3 if self.outcome else 1], rows)

    def _rows(self, branch: str = "", stem: str = "") -> Iterator[tuple[str, Tree]]:
        yield branch, self
        for position, child in enumerate(self.children, 1):
            fork, beside = ("└─ ", "   ") if position == len(self.children) else ("├─ ", "│  ")
            yield from child._rows(stem + fork, stem + beside)


def html_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    def cell(tag: str, text: str, wraps: bool = False) -> str:
        style = f"text-align:left;white-space:{'pre-wrap' if wraps else 'pre'};font-family:monospace"
        tint = f";background:{_TINTS[text]}" if text in _TINTS else ""
        # The code element keeps a notebook from reading text between dollar signs as mathematics.
        return f'<{tag} style="{style}{tint}"><code style="all:unset">{escape(text)}</code></{tag}>'

    head = "".join(cell("th", name) for name in header)
    # A wrapped line would break the tree in the first column.
    cells = ((cell("td", text, place > 1) for place, text in enumerate(row[: len(header)])) for row in rows)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in cells)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
