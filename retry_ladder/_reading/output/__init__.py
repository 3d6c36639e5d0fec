"""Finding, in what a job printed, the error that ended it."""

from functools import lru_cache

from ..._failure import Link
from ..parsed_error import ParsedError
from .dbt import dbt_complaints
from .ending import cause_in, is_fallout, source_of, trouble_before
from .lines import lines_of
from .wording import says_nothing


@lru_cache(16)  # a failure is read as it is made, and again in each copy
def complaints_in(output: str) -> tuple[tuple[Link, ParsedError], ...]:
    """Each cause, and as context any passing trouble that may lie behind it."""
    lines = lines_of(output)
    nodes, end = dbt_complaints(lines)
    source = source_of(lines, end) if nodes else "guessed"
    return (*(("cause", node._replace(source=source)) for node in nodes), *cause_in(lines[end:]))
