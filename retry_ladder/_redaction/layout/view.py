"""A rewritten text that knows where each of its parts came from."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from ..registered import Span

Edit: TypeAlias = tuple[int, int, str]  # from, to, and what goes there


class View(NamedTuple):
    text: str
    origin: Callable[[Span], Span] = lambda span: span

    def replaced(self, pattern: str, by: str = "") -> View:
        """If the pattern has groups, only the last that matched is replaced."""
        return self.edited(
            (*found.span(found.lastindex or 0), by) for found in re.finditer(pattern, self.text)
        )

    def edited(self, edits: Iterable[Edit]) -> View:
        """The edits come in order, and do not overlap."""
        pieces: list[str] = []
        starts, ends, old_starts, old_ends = [-1], [0], [0], [0]  # of each edit, after one that is empty
        for start, end, new in edits:
            pieces += self.text[old_ends[-1] : start], new
            starts.append(ends[-1] + start - old_ends[-1])
            ends.append(starts[-1] + len(new))
            old_starts.append(start)
            old_ends.append(end)
        if not pieces:
            return self
        earlier = self.origin

        def origin(span: Span) -> Span:
            """What was removed inside the span belongs to it, and what was removed beside it does not."""
            start, end = span
            first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
            old_start = old_starts[first] if start < ends[first] else old_ends[first] + start - ends[first]
            return earlier((old_start, old_ends[last] + max(end - ends[last], 0)))

        return View("".join([*pieces, self.text[old_ends[-1] :]]), origin)
