"""A log as a stream of blocks of whole lines, none of them enormous."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from .._redaction import CUT, LONGEST

BLOCK = 200_000  # characters
LONGEST_EVENT = 1_000_000  # once its strings are shortened

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?')  # the last may still be open
_WHOLE_CHARACTERS = re.compile(r"(?:[^\\]++|\\u.{4}|\\[^u])*+")


def chunks_of(file: TextIO) -> Iterator[str]:
    """CR ends a line only in a text with no LF between its lines. In another, it redraws a progress bar."""
    first = file.read(BLOCK)
    chunks = chain([first.lstrip("\ufeff")], iter(partial(file.read, BLOCK), ""))
    return chunks if "\n" in first.strip() else (re.sub(r"\r\n?", "\n", chunk) for chunk in chunks)


def regrouped(pieces: Iterable[str]) -> Iterator[str]:
    """Short pieces, joined into chunks."""
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= BLOCK:
            yield "".join(held)
            held, size = [], 0
    yield "".join(held)


def blocks_of(chunks: Iterable[str]) -> Iterator[str]:
    line = ""  # so far
    for chunk in chunks:
        end, has_ended, rest = chunk.partition("\n")
        line = shortened(line + end)
        if has_ended:
            whole, newline, start = rest.rpartition("\n")
            yield f"{line}\n{whole}{newline}"
            line = start
    if line:
        yield line


def shortened(line: str, kept: int = LONGEST) -> str:
    """Its two ends, which are all that is read of a long message. A line of JSON stays JSON."""
    if len(line) <= 2 * kept + len(CUT):
        return line
    if line.startswith("{") and len(line := with_short_strings(line, kept)) <= LONGEST_EVENT:
        return line
    return line[:kept] + CUT + line[-kept:]


def with_short_strings(json: str, kept: int = LONGEST) -> str:
    """`json` may stop anywhere, and be given again with what follows."""

    def ends(found: re.Match[str]) -> str:
        if len(string := found[0]) <= 2 * kept + len(CUT):
            return string
        head, tail = (_outside_an_escape(string, at) for at in (kept, len(string) - kept))
        return string[:head] + CUT + string[tail:]

    return json if len(json) <= 2 * kept else _JSON_STRING.sub(ends, json)


def _outside_an_escape(string: str, position: int) -> int:
    whole = _WHOLE_CHARACTERS.match(string, 0, position)
    return whole.end() if whole else 0
