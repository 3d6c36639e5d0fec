"""Text as graded tokens: words, numbers and identifiers. What lies between them is only punctuation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..colours import ESCAPES
from ..registered import Span
from .grades import Grade, grade, parts_of
from .places import explained

_PUNCTUATION = r"""\s/\\:=,;()\[\]{}<>'"`|\u00ab\u00bb\u2010-\u2027\u2190-\u21ff\u2500-\u25ff"""
# Whatever is not punctuation is part of a token, so a character that nobody thought of is masked.
_TOKEN = re.compile(
    rf"""{ESCAPES} | \\[nrt] | \*{{3,}} | \.{{2,}} | [?&](?=[\w.-]{{1,40}}=) | (
        (?: [^{_PUNCTUATION}\x1b*.?&] | \*(?!\*\*) | \.(?![.{_PUNCTUATION}]|$) | [?&](?![\w.-]{{1,40}}=)
          | (?<=[A-Za-z]{{2}})['\u2019](?=(?i:t|s|re|ve|ll|d|m)\b)
        )++ )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    gap: str  # what lies between it and the token before
    grade: Grade


def tokens_of(text: str, names: frozenset[str], phrases: Iterable[str]) -> list[Token]:
    spans, own = sorted([*explained(text), *_whole(text, {*names, *phrases})], reverse=True), _words_of(names)
    tokens, last, vouched = [], 0, 0
    for found in _TOKEN.finditer(text):
        if word := found[1]:
            start, end = found.span()
            while spans and spans[-1][0] <= start:  # one span must hold it all, or short ones could spell it
                vouched = max(vouched, spans.pop()[1])
            graded = Grade.VOUCHED if end <= vouched else grade(word, own)
            tokens.append(Token(word, start, end, text[last:start], graded))
            last = end
    return tokens


@lru_cache(16)
def _words_of(names: frozenset[str]) -> frozenset[str]:
    """Those that would be unknown. The rest keep their grade, and so can still go with a value."""
    parts = (part for name in names for token in _TOKEN.findall(name) for part in parts_of(token))
    return frozenset(part for part in parts if grade(part, frozenset()) is Grade.UNKNOWN)


def _whole(text: str, phrases: Iterable[str]) -> Iterator[Span]:
    for phrase in filter(None, phrases):
        start = text.find(phrase)
        while start >= 0:
            yield start, start + len(phrase)
            start = text.find(phrase, start + len(phrase))
