"""The errors in a job's output that tell of a cause, without those that only say that something failed."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..._failure import UNCLEAR
from ..adapters import known_job
from ..lines import Line
from ..parsed_error import ParsedError
from ..reported import reported_errors
from ..wording import says_nothing, stands_alone
from .blocks import Block, blocks_of
from .go_stacks import CANCELLED

_MOST_WEIGHED = 40
_GENERIC = ("Exception", "RuntimeError", "RuntimeException", "ValueError", "SystemExit")
# How Spark passes an executor's error on, and what it says when it has none to pass.
_RELAYED = r"(?s)^Job aborted due to stage failure: .{0,400}?most recent failure: Lost task .{0,300}?\): "
_RELAYS = (
    r"An error occurred while calling|(?:\[\w+\] )?(?:Writing job|Job|Task) (?:aborted"
    r"|failed)(?: while.*)?\.?$|Exception thrown in awaitResult|Application \S+ finished with failed status"
    r"|User application exited with|An exception was thrown from the Python worker"
)
# What one end of a pipe says when the other has given up.
_HUNG_UP = r"(?i)connection unexpectedly closed|lost connection$|Broken pipe"
_IS_FULL = r"(?i:out ?of ?memory|no space left|cannot allocate)|MemoryError|\bKilled\b"
# What tools print after the line that tells why.
TRAILERS = (
    r"make(?:\[\d+\])?: \*\*\* \[|tar(?: \(child\))?: (?:Error is not|Child returned|Exiting with)"
    r"|jq: \d+ compile|Stopping at filesystem|fatal: Could not read from remote|scp: Connection closed"
    r"|rsync error: (?!timeout)|curl failed to verify|establish a secure connection to it"
    r"|\w+: try '\w+ --help'|Error: Could not create the Java Virtual|\S+: line \d+: CMD: bad array"
    r"|BEGIN failed--compilation|Execution of \S+ aborted due to compilation"
)


def telling_blocks(lines: Sequence[Line]) -> list[Block]:
    """The last ones."""
    blocks = (_with_own_words(block) for block in blocks_of(lines)[-_MOST_WEIGHED:])
    told = [block for block in blocks if block.chain]
    return [*told[:1], *(block for above, block in pairwise(told) if not _only_follows(above, block))]


def _with_own_words(block: Block) -> Block:
    return block._replace(
        chain=tuple((link, own) for link, error in block.chain if (own := _own_words(error)))
    )


def _own_words(error: ParsedError) -> ParsedError | None:
    text = re.sub(_RELAYED, "", error.text)
    if job := known_job(error.name, text):  # a script that called a hook, or another Airflow task
        first, *rest = reported_errors(job, "") or (None,)
        return first._replace(category=UNCLEAR) if first and (rest or job._is_cut_short) else first
    if re.match(f"{_RELAYS}|{TRAILERS}", text):
        return None
    if error.name in ("KeyboardInterrupt", "Terminated"):
        return error._replace(category=UNCLEAR)
    return None if error.name in _GENERIC and says_nothing(text) else error._replace(text=text)


def _only_follows(above: Block, block: Block) -> bool:
    """When one part of a program gives up, a pipe breaks, or Go cancels the others."""
    if block.text.endswith(CANCELLED):
        return above.severity != "warning"
    gave_up = above.end == block.start and (stands_alone(above.text) or re.search(_IS_FULL, above.text))
    return bool(gave_up and re.search(_HUNG_UP, block.text))
