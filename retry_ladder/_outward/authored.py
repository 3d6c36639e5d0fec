"""The text that a ladder's author wrote, which no failure put there."""

import os
import re
from collections.abc import Iterable
from types import CodeType

from .._redaction import REASON_LIMIT, redact_line
from .._support import Built
from .._support.functions import reachable
from .text import AuthorsText

_BLANKS = r"\{[^{}]{0,60}\}|%(?:\(\w{1,60}\))?[-\d.]{0,6}[sdrf]|[\x00-\x1f]"  # of a template, and line breaks


def authored(ladder: object) -> AuthorsText:
    words, written, held = AuthorsText(set(), set(), set())
    for value, is_written, _ in reachable([ladder]):
        if issubclass(kind := type(value), str):
            (written if is_written else held).add(str.__str__(value))
        elif issubclass(kind, Built) and hasattr(kind, "evaluate"):  # a layer
            words.update(value._own_words)
            written.add(value._label)
        elif kind is CodeType:
            written.update((value.co_name, os.path.basename(value.co_filename)))
    return AuthorsText(words, _pieces(written), _pieces(held))


def _pieces(literals: Iterable[str]) -> set[str]:
    """As they would stand in a reason: filled in, redacted, on one line, and perhaps cut."""
    pieces = {piece.strip(". ") for text in literals for piece in re.split(_BLANKS, text[: 4 * REASON_LIMIT])}
    masked = {redact_line(piece) for piece in pieces if re.search(r"[@=:]", piece)}
    return {piece[:size] for piece in pieces | masked for size in (90, 400, REASON_LIMIT)} - {""}
