"""Regular expressions that anyone may have typed, bounded in time and memory.

Nothing can interrupt a search by `re`, which holds the GIL. The `regex` library takes a timeout.
"""

import math
import re
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

_LONGEST, _LONGEST_UNROLLED = 1000, 20_000
# Recursion and full case folding, which `re` lacks too, can take gigabytes.
_COSTLY = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:R|[-+]?\d|&|P>|(?!P)[a-zA-Z0]*[fV])")
_BRACE = re.compile(r"(?s)(\\N\{|\\.)|\{(?!\d*,?\d*\})")
_COUNT = re.compile(r"([)\s])?\{\s*(\d+)")


@dataclass
class Allowance:
    """The time that one rule's searches have left."""

    seconds: float


class TimedPattern(NamedTuple):
    """Its search raises TimeoutError once the allowance is spent."""

    pattern: str
    flags: int
    allowance: Allowance

    def search(self, text: str) -> Any:
        if self.allowance.seconds <= 0:
            raise TimeoutError
        compiled, start = _compiled(self.pattern, self.flags), time.thread_time()
        found = compiled.search(text, timeout=self.allowance.seconds)
        self.allowance.seconds -= time.thread_time() - start
        return found


def checked_pattern(pattern: str) -> str:
    if not 0 < len(pattern) <= _LONGEST:
        raise ValueError(f"must have from 1 to {_LONGEST:,} characters")
    if _COSTLY.search(pattern):
        raise ValueError("must keep to the syntax of Python's re")
    if _most_copies(pattern) * len(pattern) > _LONGEST_UNROLLED:
        raise ValueError("repeats too often in {...}; use + or *")
    try:
        _compiled(pattern, 0)
    except Exception as error:  # its parser raises several kinds
        raise ValueError(f"is not a regular expression ({error})") from None
    return pattern


def _most_copies(pattern: str) -> int:
    """The library unrolls each `{n}` as it compiles, with no timeout. Those of groups may nest."""
    counts = [(is_of_a_group, max(int(count), 1)) for is_of_a_group, count in _COUNT.findall(pattern)]
    nested = math.prod(count for is_of_a_group, count in counts if is_of_a_group)
    return nested * max((count for is_of_a_group, count in counts if not is_of_a_group), default=1)


@lru_cache(maxsize=32)  # the library would keep hundreds, each of up to a megabyte
def _compiled(pattern: str, flags: int) -> Any:
    import regex

    # To `re` a brace that holds no count is text, but here `{e}` would ask for a fuzzy match.
    plain = _BRACE.sub(lambda found: found[1] or r"\{", pattern)
    return regex.compile(plain, flags, cache_pattern=False)
