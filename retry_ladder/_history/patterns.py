"""A regular expression for one line of error text, and for its look-alikes."""

import re
from collections.abc import Sequence
from itertools import accumulate, dropwhile, pairwise, takewhile

ANY_WORD = r"\S+"
_MOST_WORDS = 20


def pattern_for(words: Sequence[str], line: str) -> str:
    """As many of the first words as still match, with a wildcard for each that varies or is masked."""
    every = (_for_word(word, before) for before, word in pairwise(["", *words[:_MOST_WORDS]]))
    parts = dropwhile(lambda part: part == ANY_WORD, every)  # such as a time
    gap = r"\s+" if re.search(r"\s\s|\t", line) else " "
    growing = accumulate(parts, lambda before, part: before + gap + part)
    return max(takewhile(lambda pattern: re.search(pattern, line), growing), key=len, default="")


def has_words(pattern: str) -> bool:
    return re.search(r"[^\W\d]{2}", pattern) is not None


def _for_word(word: str, before: str) -> str:
    looks_like_code = re.fullmatch(r"\W*(?:[45]\d\d|[A-Z]+-\d+)\W*|'\w+'", word)
    is_called_code = re.search(r"(?i)code|status|err|state", before) and re.fullmatch(r"\W*\d+\W*", word)
    if looks_like_code or is_called_code:
        return re.escape(word) + (r"\b" if word[-1].isalnum() else "")
    varies = re.search(r"[\d/@=]|\*\*\*|\w\.\w", word) or len(word) > 40
    return ANY_WORD if varies else re.escape(word)
