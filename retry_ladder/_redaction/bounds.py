"""Shortening text without leaving half of a secret."""

from collections.abc import Callable, Iterable
from os.path import commonprefix

from .registered import mask_spans, registered_spans

DEFAULT_LIMIT = 4096  # of a truncator
LONGEST = 128 * 1024
CUT = "[...cut-by-retry-ladder...]"
_KEPT = 56 * 1024
MARGIN = 16 * 1024
_SEARCHED = 8192


def bounded(text: str, start: int = 0) -> str:
    """The text from `start`, or if that is too long, its two ends."""
    lead = CUT if start else ""
    if len(text) - start <= LONGEST:
        return lead + text[start:]
    return lead + text[start : start + _KEPT] + CUT + text[-_KEPT:]


def excerpt(text: str) -> str:
    """What is searched for evidence. Codes are printed near the start, and a root cause near the end."""
    return text if len(text) <= _SEARCHED else f"{text[: _SEARCHED // 2]}\n{text[-_SEARCHED // 2 :]}"


def across_cuts(hide: Callable[[str], str], text: str, margin: int) -> str:
    """Hide secrets, and drop what is near each cut: half a secret there would not have been recognised.

    A piece is redacted with its margin and without, and what the two results agree on is kept.
    """
    pieces = bounded(text).split(CUT)
    kept, is_open = [], False
    for position, piece in enumerate(pieces):
        if is_open:  # a long secret ran into the cut, and may fill the rest of its line
            piece = " " * margin + piece.partition("\n")[2]
        whole = hide(piece)
        start, end = 0, len(whole)
        if position:
            start = end - len(commonprefix([whole[::-1], hide(piece[margin:])[::-1]]))  # noqa: RUF071
        is_open = whole.endswith("***")
        if position < len(pieces) - 1 and not piece.endswith("***"):  # else an earlier redactor closed it
            end = len(commonprefix([whole, hide(piece[:-margin])]))  # noqa: RUF071
        kept.append(whole[start:end])
    return CUT.join(kept)


def keep_start(limit: int, text: str, secrets: Iterable[str] = ()) -> str:
    spans = (span for span in registered_spans(text, secrets) if span[0] < limit)
    return mask_spans(text[:limit], spans) + "... (truncated)" * (len(text) > limit)


def keep_end(limit: int, text: str, secrets: Iterable[str] = ()) -> str:
    cut = max(len(text) - limit, 0)
    spans = ((max(start - cut, 0), end - cut) for start, end in registered_spans(text, secrets) if end > cut)
    return "(truncated) ..." * (cut > 0) + mask_spans(text[cut:], spans)
