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
    def row(tag: str, cells: tuple[str, ...]) -> str:
        style = "text-align:left;white-space:pre-wrap;font-family:monospace"
        tints = (f";background:{_TINTS[cell]}" if cell in _TINTS else "" for cell in cells)
        # The code element keeps a notebook from reading text between dollar signs as mathematics.
        texts = (f'<code style="all:unset">{escape(cell)}</code>' for cell in cells[: len(header)])
        cells = tuple(
            f'<{tag} style="{style}{tint}">{text}</{tag}>' for text, tint in zip(texts, tints, strict=False)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f"<table><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>"
