"""Finding, in what a job printed, the error that ended it.

A failure is read as it is made and again in each copy, so the last few readings are kept.
"""

from functools import lru_cache

from ..lines import lines_of
from ..parsed_error import Linked
from .dbt import dbt_errors
from .ending import cause_in, source_of
from .nearby import earlier_errors
from .telling import telling_blocks


@lru_cache(16)
def errors_in(output: str) -> Linked:
    """Each cause, and as context the errors near it that the job did not get past."""
    lines = lines_of(output)
    nodes, end = dbt_errors(lines)
    source = source_of(lines, end) if nodes else "guessed"
    return (*(("cause", node._replace(source=source)) for node in nodes), *cause_in(lines[end:]))


@lru_cache(4)
def errors_before(raised: str, output: str) -> Linked:
    """As context, those of which an exception that the task itself raised may be only a result."""
    lines = lines_of(output)
    return earlier_errors(raised, lines, telling_blocks(lines))
