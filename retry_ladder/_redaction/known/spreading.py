"""A value is often several tokens, of which some look harmless. Each rule finds the rest of one kind."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise

from .grades import Grade, digits_in
from .tokens import Token
from .vocabulary import ALSO_NAMES, GRAMMAR, STOCK

_LONG_NUMBER, _LONG_UNSPACED = 7, 5
_SHORT_VALUE = 4  # words
_QUOTED = [
    re.compile(rf"(?<![\w{close}])[bru]?{start}([^{close}\n]{{1,300}}+){close}(?!\w)")
    for start, close in ("''", '""', "``", "\u2018\u2019", "\u201c\u201d", "\u00ab\u00bb")
]


def spread(text: str, tokens: list[Token]) -> set[int]:
    """The places of the tokens to mask."""
    doubted = {at for at, token in enumerate(tokens) if token.grade is Grade.UNKNOWN}
    doubted.update([*_long_numbers(tokens), *_plain_names(tokens)])
    if doubted:
        doubted.update([*_quoted_values(text, tokens, doubted), *_phrases(tokens)])
        for step in (1, -1):
            for at in range(len(tokens))[::step]:
                if at - step in doubted and at not in doubted and _belongs(tokens, at, at - step):
                    doubted.add(at)
    return {at for at in doubted if tokens[at].grade is not Grade.VOUCHED}


def _runs(tokens: list[Token], fits: Callable[[Token], bool], gap: str) -> Iterator[range]:
    """Each stretch of two or more tokens that fit, with such gaps between them."""
    start, joins = 0, re.compile(gap).fullmatch
    for at in range(1, len(tokens) + 1):
        if not (at < len(tokens) and fits(tokens[at]) and fits(tokens[at - 1]) and joins(tokens[at].gap)):
            if at - start > 1:
                yield range(start, at)
            start = at


def _long_numbers(tokens: list[Token]) -> Iterator[int]:
    """Phones, accounts and dates are written in groups, and a secret may have been split into its letters."""
    for gap, least in ((r"[^*]{1,4}", _LONG_NUMBER), (r"[,/]", _LONG_UNSPACED)):
        for run in _runs(tokens, lambda token: token.grade is Grade.SLIGHT, gap):
            texts = [tokens[at].text for at in run]
            if sum(digits_in(text) or 1 + text.isupper() for text in texts) >= least or _is_date(
                texts, tokens[run[1]].gap
            ):
                yield from run


def _is_date(texts: list[str], gap: str) -> bool:
    numbers = [int(text) for text in texts if text.isdecimal()]
    has_a_year = any(1900 <= number <= 2100 for number in numbers) or gap == "/"
    return len(numbers) >= 3 and has_a_year and sum(1 <= number <= 31 for number in numbers) >= 2


def _plain_names(tokens: list[Token]) -> Iterator[int]:
    for at, (first, second) in enumerate(pairwise(tokens)):
        is_alike = first.text.istitle() and second.text.istitle() and second.gap == " "
        if is_alike and first.text.lower() in ALSO_NAMES and second.text.lower() not in STOCK:
            yield from (at, at + 1)


def _quoted_values(text: str, tokens: list[Token], doubted: set[int]) -> Iterator[int]:
    """Not a path or a URL, whose shape is worth keeping, nor a sentence that only holds a value."""
    starts = [token.start for token in tokens]
    for found in (found for pattern in _QUOTED for found in pattern.finditer(text)):
        inside = range(bisect_left(starts, found.start(1)), bisect_left(starts, found.end(1)))
        if doubted.isdisjoint(inside) or re.match(r"[~.]{0,2}/|[\w+:]+://|[A-Z]:\\", found[1]):
            continue
        size = len(found[1].split())
        strange = sum(at in doubted and tokens[at].text.isalpha() for at in inside)
        is_sentence = sum(tokens[at].grade >= Grade.COMMON for at in inside) >= max(2, size / 2)
        if size == 1 or (not is_sentence and (size <= _SHORT_VALUE or 3 * strange >= size)):
            yield from inside


def _phrases(tokens: list[Token]) -> Iterator[int]:
    """Several unknown words with no grammar between them are a passphrase, or another language."""
    for run in _runs(tokens, lambda token: token.text.isalpha() and token.text.lower() not in GRAMMAR, " "):
        unknown = [at for at in run if tokens[at].grade is Grade.UNKNOWN and tokens[at].text.islower()]
        if len(unknown) > 1:
            start, end = unknown[0], unknown[-1]
            while start - 1 in run and tokens[start - 1].grade < Grade.COMMON:
                start -= 1
            while end + 1 in run and tokens[end + 1].grade < Grade.COMMON:
                end += 1
            yield from range(start, end + 1)


def _belongs(tokens: list[Token], at: int, beside: int) -> bool:
    """Whether a token is more of the value that its masked neighbour is part of."""
    token, other, gap = tokens[at], tokens[beside], tokens[max(at, beside)].gap
    if token.grade is Grade.VOUCHED or other.grade is Grade.VOUCHED or "\n" in gap or "***" in gap:
        return False
    if not re.search(r"\s", gap):  # a password may hold any punctuation
        is_port = gap == ":" and at > beside and token.text.isdigit() and "." in other.text
        is_name = token.grade is Grade.RARE and token.text.istitle()
        is_scrap = len(token.text) <= 4 and not re.fullmatch(r"""\\?['"]?[/=:(\[?&,]\\?['"]?""", gap)
        return gap != "://" and not is_port and (token.grade is Grade.SLIGHT or is_name or is_scrap)
    if gap not in (" ", ", ", ". ", ") ", " (") or (gap == ". " and len(tokens[min(at, beside)].text) > 3):
        return False
    if token.grade is Grade.SLIGHT:
        return not _is_status(tokens, at) and (not other.text.islower() or not other.text.isalpha())
    is_name = other.text[0].isupper() and not digits_in(other.text)
    if token.grade is Grade.RARE:
        is_address = token.text.istitle() and other.grade is Grade.SLIGHT
        return token.text[0].isupper() and gap in (" ", ", ") and (is_name or is_address)
    # A common word in capitals begins a sentence or ends a heading as often as it is part of a name.
    is_first = at == 0 or token.gap not in (" ", ", ")
    is_alike = (
        token.text.isalpha() and token.text[0].isupper() and token.text.isupper() == other.text.isupper()
    )
    return is_name and gap == " " and is_alike and not is_first and token.text.lower() not in STOCK


def _is_status(tokens: list[Token], at: int) -> bool:
    """Before its phrase, or as all that follows a URL."""
    after = tokens[at + 1 : at + 2]
    is_placed = after[0].grade >= Grade.COMMON if after else at > 0 and "/" in tokens[at - 1].gap
    return is_placed and bool(re.fullmatch(r"[45]\d\d", tokens[at].text))
