"""Regular expressions that anyone may have typed, bounded in time and memory.

Nothing can interrupt a search by `re`, which holds the GIL. The `regex` library takes a timeout.
"""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from ..._support import Deadline

_LONGEST, _LONGEST_UNROLLED = 1000, 20_000
# Recursion and full case folding, which `re` lacks too, can take gigabytes.
_COSTLY = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:R|[-+]?\d|&|P>|(?!P)[a-zA-Z0]*[fV])")
_COUNT = re.compile(r"([)\s])?\{\s*(\d+)")


class TimedPattern(NamedTuple):
    """Its search raises TimeoutError at the deadline."""

    pattern: str
    flags: int
    deadline: Deadline

    def search(self, text: str) -> Any:
        if not (seconds := self.deadline.seconds_left()):
            raise TimeoutError
        return _compiled(self.pattern, self.flags).search(text, timeout=seconds)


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

    return regex.compile(pattern, flags, cache_pattern=False)
