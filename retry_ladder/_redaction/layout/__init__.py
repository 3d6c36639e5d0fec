"""Secrets that a printer has coloured, framed, wrapped or tabulated.

The text is rewritten as if printed plainly, and what is found there is traced back to the original.
"""

from collections.abc import Callable, Iterable, Iterator

from ..registered import Span
from .frames import without_boxes, without_colours, without_prefixes
from .tables import table_spans
from .view import View
from .wrapping import unwrapped


def laid_out_spans(text: str, find: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    colourless = without_colours(View(text))
    lines = without_prefixes(colourless)
    yield from map(lines.origin, table_spans(lines.text))
    plain = unwrapped(without_boxes(lines))
    # An escaped newline may end a value or be part of it, so it is read both ways.
    for earlier, view in ((text, colourless), (colourless.text, plain)):
        if view.text != earlier:
            yield from map(view.origin, find(view.text))
