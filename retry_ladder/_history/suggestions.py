"""A rule to paste, for look-alike errors that a policy left undecided."""

import builtins
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, takewhile
from typing import Self

from .._failure import TaskFailure
from .._redaction import redact_line

_ENOUGH_TO_FAIL = 3  # futile failures, with no recovery, before a rule to fail is suggested


@dataclass
class Undecided:
    exception_type: str
    message: str  # redacted
    first_line: str  # as it was, only to try patterns on
    outcomes: Counter[bool | None] = field(default_factory=Counter)

    @classmethod
    def like(cls, failure: TaskFailure) -> Self:
        first_line = failure.message.strip().partition("\n")[0]
        return cls(failure.exception_type, redact_line(failure.message), first_line[:500])


def rule_for(alike: Undecided, recovered: list[str]) -> str:
    """It fails only on several futile failures, and if it matches none of the `recovered` lines."""
    name, pattern = redact_line(alike.exception_type), _pattern(alike)
    if not re.search(r"[^\W\d]{2}", pattern):  # the class is all there is to go by, and too little to fail on
        return f"when(lambda f: f.exception_type == {name!r}, always(Decision.retry()))"
    is_futile = alike.outcomes[False] >= _ENOUGH_TO_FAIL
    fails = is_futile and not any(re.search(pattern, line) for line in recovered)
    cls = getattr(builtins, name, None)
    by_class = f"{name}, " if isinstance(cls, type) and issubclass(cls, BaseException) else ""
    return f"{'fail_on' if fails else 'retry_on'}({by_class}matching={pattern!r})"


def _pattern(alike: Undecided) -> str:
    """As many of the first words as still match, with a wildcard for each that varies."""
    words = alike.message.split()[:20]
    parts = (_pattern_for(word, before) for before, word in pairwise(["", *words]))
    gap = r"\s+" if re.search(r"\s\s|\t", alike.first_line) else " "
    growing = accumulate(parts, lambda before, part: before + gap + part)
    return max(takewhile(lambda pattern: re.search(pattern, alike.first_line), growing), key=len, default="")


def _pattern_for(word: str, before: str) -> str:
    looks_like_code = re.fullmatch(r"\W*(?:[45]\d\d|[A-Z]+-\d+)\W*|'\w+'", word)
    is_called_code = re.search(r"(?i)code|status|err|state", before) and re.fullmatch(r"\W*\d+\W*", word)
    if looks_like_code or is_called_code:
        return re.escape(word) + (r"\b" if word[-1].isalnum() else "")
    varies = re.search(r"[\d/@=]|\*\*\*|\w\.\w", word) or len(word) > 40
    return r"\S+" if varies else re.escape(word)
