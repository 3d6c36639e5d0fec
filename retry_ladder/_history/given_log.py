"""A log or an error that a person hands over, in any form and of any size."""

from io import StringIO
from itertools import chain
from typing import NamedTuple, TextIO

from .._task_failure import TaskFailure
from .attempts import TaskFacts
from .excerpt import excerpt
from .log_reply import OPENING, lines_in_reply
from .long_lines import BLOCK, chunks_of, regrouped
from .try_logs import read_try


class GivenLog(NamedTuple):
    failure: TaskFailure  # with no traceback, if the log holds none
    facts: TaskFacts


def read_given(file: TextIO) -> GivenLog | None:
    """None if it is blank. Raises ValueError for a long reply of the REST API that is damaged."""
    chunks = chunks_of(file)
    start = next(chunks)
    chunks = chain([start], chunks)
    if len(start) > BLOCK / 2 and OPENING.match(start):
        chunks = regrouped(lines_in_reply(chunks))
    if not (text := "".join(regrouped(excerpt(chunks)))).strip():
        return None
    return GivenLog(TaskFailure.from_text(text), read_try(StringIO(text)).ending.facts)
