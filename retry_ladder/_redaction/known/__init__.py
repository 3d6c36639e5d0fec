"""Keeping only what is known: each token of the text is graded, and doubt spreads from the unknown."""

from collections.abc import Iterable, Iterator

from .grades import Grade, kept_ending
from .spreading import spread
from .tokens import Token, tokens_of


def reduced(text: str, names: frozenset[str], phrases: Iterable[str]) -> str:
    tokens = tokens_of(text, names, phrases)
    kept, position = [], 0
    for start, end in _hidden(text, tokens, spread(text, tokens)):
        kept.append(text[position:start])
        position = end
    return "***".join([*kept, text[position:]])


def _hidden(text: str, tokens: list[Token], doubted: set[int]) -> Iterator[tuple[int, int]]:
    """Neighbours go as one, so that a placeholder tells neither a length nor a count of words."""
    start = None
    for at in sorted(doubted):
        token = tokens[at]
        start = token.start if start is None else start
        ending = kept_ending(token.text) if token.grade is Grade.UNKNOWN else 0
        if ending or at + 1 not in doubted or _gives_shape(tokens[at + 1].gap):
            yield start, token.end - ending
            start = None


def _gives_shape(gap: str) -> bool:
    return gap in ("://", "=", "(", "[", ": ", " (", " [") or "\n" in gap or (" " in gap and len(gap) > 2)
