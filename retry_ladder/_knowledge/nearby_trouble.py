"""What a reader leaves open: whether trouble near a job's last error matters, and if a category holds."""

import re
from dataclasses import replace
from functools import lru_cache

from .._failure import Error, with_all_behind, without
from .._failure.job_errors import JobError
from .assessment import is_known_transient
from .table import RETRYABLE

# Of memory or disk, which may or may not happen again.
_RAN_OUT = r"(?i:out ?of ?memory|no space left|cannot allocate)|MemoryError|\bKilled\b"


def without_idle_trouble(errors: tuple[Error, ...]) -> tuple[Error, ...]:
    """A transient error loses its tentative category. A nearby one stays if it may explain the failure."""
    if not any(isinstance(error, JobError) and error.is_tentative for error in errors):
        return errors
    settled, idle = list(errors), set()
    told: set[tuple[int, str | None]] = set()  # under one parent, a second of a kind adds nothing
    for position, error in enumerate(errors):
        if not (isinstance(error, JobError) and error.is_tentative):
            continue
        kind = error._place.parent, error.nearby or error.category
        chain = [found for found in with_all_behind(errors, position) if isinstance(found, JobError)]
        if error.nearby and kind in told:
            idle.add(position)
        elif any(map(_is_transient, chain)):
            settled[position] = replace(error, category=None, is_tentative=False)
            told |= {kind} if error.nearby else set()
        elif kind in told or (error.nearby and not any(map(_ran_out, chain))):
            idle.add(position)
        else:
            told.add(kind)
    return without(settled, idle)


@lru_cache(128)  # each copy of a failure asks again
def _is_transient(error: JobError) -> bool:
    """By what a platform has settled, or else by its own words."""
    if error.category and not error.is_tentative:
        return error.category in RETRYABLE
    return is_known_transient(replace(error, category=None))


def _ran_out(error: Error) -> bool:
    return bool(re.search(_RAN_OUT, f"{error.exception_type}: {error.message}"))
