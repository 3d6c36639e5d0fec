"""Whether a job got past an error that it printed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ..lines import Line
from ..tracebacks import is_frame
from ..wording import carries_on, shows_progress, starts_work
from .blocks import Block

_NEAR = 30  # lines. An error with more after it was not what stopped the job
_ENDING = r"(?i)fail|exit|abort|giving up|^Traceback"


def went_on(lines: Sequence[Line], block: Block, blocks: Sequence[Block], to_fallout: bool = False) -> bool:
    after = list(islice(ordinary_lines_after(lines, block, blocks), _NEAR + 1))
    if len(after) > _NEAR:
        return True
    progress = sum(shows_progress(line.text) for line in after)
    if to_fallout:  # a program that swallowed an error goes on for a little, and may even claim success
        return progress > 2
    is_excused = any(carries_on(line.text) for line in after[:3])
    if block.outermost.name == "Exception" and block.severity != "uncaught":  # a line alone stops nothing
        progress += sum(starts_work(line.text) for line in after)
    return is_excused or progress > (2 if block.severity == "uncaught" else 0)


def ordinary_lines_after(lines: Sequence[Line], block: Block, blocks: Sequence[Block]) -> Iterator[Line]:
    """No error, stack frame, usage text, table or chatter from a JVM."""
    in_errors = {position for other in blocks for position in range(other.start, other.end)}
    for position, line in enumerate(lines[block.end :], block.end):
        if line.text.lower().startswith("usage:"):
            return
        is_detail = position in in_errors or line.from_jvm or not line.text[:1].isalpha() or is_frame(line)
        if not (is_detail or line.level == "error" or re.search(_ENDING, line.text)):
            yield line
