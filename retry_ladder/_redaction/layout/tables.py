"""Cells that stand beside a secret's name, or beneath it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

from ..names import holds_secret, may_name_a_secret, secret_name
from ..registered import Span
from .frames import BARS

_TABLE = r"(?m)^(?:[^|\n]*+\|[^\n]*+\n?|[ \t]*+[-+=\u2500-\u257f][-+= \u2500-\u257f]*+(?:\n|$))++"
_RULE = r"[-+=:| \u2500-\u257f]*"


def table_spans(text: str) -> Iterator[Span]:
    for bar in BARS:
        text = text.replace(bar, "|")
    if "|" not in text or not may_name_a_secret(text):
        return
    named = cache(secret_name)
    for table in re.finditer(_TABLE, text):
        if re.search(r"\| *+[^\s|]", table[0]) and may_name_a_secret(table[0]):
            yield from _secret_cells(table[0].split("\n"), table.start(), named)


def _secret_cells(
    lines: list[str], offset: int, named: Callable[[str], re.Match[str] | None]
) -> Iterator[Span]:
    is_rule = re.compile(_RULE).fullmatch
    starts = accumulate((len(line) + 1 for line in lines), initial=offset)
    has_rows = sum(not is_rule(line) for line in lines) > 1
    heading: list[str] | None = None
    for line, below, start in zip(lines, [*lines[1:], ""], starts, strict=False):
        if is_rule(line):
            continue
        cells = line.split("|")
        values = [cell.strip() for cell in cells]
        if heading is None:  # only a rule beneath it tells a heading from the first of some settings
            heading = values if has_rows and below and is_rule(below) else []
            if heading:
                continue
        above = heading if len(heading) == len(values) else [""] * len(values)
        for cell, value, *names in zip(cells, values, ["", *values], above, strict=False):
            if value and any(holds_secret(name, value) for name in map(named, names) if name):
                yield start + cell.index(value), start + cell.index(value) + len(value)
            start += len(cell) + 1
