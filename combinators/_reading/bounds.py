"""Keeping enormous text small, in a way that lets a redactor mend the cut."""

from collections.abc import Callable

LONGEST = 128 * 1024
CUT = "[...cut-by-retry-ladder...]"
_KEPT = 56 * 1024
MARGIN = 16 * 1024


def bounded(text: str, start: int = 0) -> str:
    """The text from `start`, or if that is too long, its two ends."""
    lead = CUT if start else ""
    if len(text) - start <= LONGEST:
        return lead + text[start:]
    return lead + text[start : start + _KEPT] + CUT + text[-_KEPT:]


def across_cuts(hide: Callable[[str], str], text: str, margin: int) -> str:
    """Hide secrets, then drop what is near each cut: half a secret there would not have been recognised."""
    pieces = bounded(text).split(CUT)
    last = len(pieces) - 1
    return CUT.join(
        hide(piece)[margin if i else 0 : -margin if i < last else None] for i, piece in enumerate(pieces)
    )
