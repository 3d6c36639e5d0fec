"""Errors beside the one that ended a job, of which that one may be only a result.

All that the job did not get past are reported. Which of them could explain a failure is not for a reader.
"""

import re
from collections.abc import Iterable, Sequence

from ..._failure import UNCLEAR
from ..._failure.job_errors import Nearby
from ..lines import Line
from ..parsed_error import Linked
from ..wording import is_fallout, needs_a_step, stands_alone
from .blocks import Block
from .progress import went_on

_TIDYING = (
    r"(?i)\b(?:on|while|during|in) (?:\w+ )?(?:shutdown|shutting down|clos(?:e|ing)|clean ?up)\b|telemetry"
)


def earlier_errors(final: str, lines: Sequence[Line], blocks: Sequence[Block]) -> Linked:
    """Of these lines, which `final` follows."""
    if stands_alone(final):
        return ()
    may_be_fallout = is_fallout(final)
    # Installers, and code that swallows an error, tell of an outage only in a warning.
    if needs_a_step(final):
        counted = [block for block in blocks if not block.from_jvm]
    else:
        counted = [block for block in blocks if may_be_fallout or block.severity != "warning"]
    standing = (block for block in counted if not went_on(lines, block, blocks, may_be_fallout))
    return as_nearby("earlier", standing)


def as_nearby(nearby: Nearby, blocks: Iterable[Block]) -> Linked:
    """The last first, and each text once."""
    distinct = {block.text: block for block in reversed(list(blocks))}
    working = (block for block in distinct.values() if not re.search(_TIDYING, block.outermost.text[:80]))
    return tuple(pair for block in working for pair in as_doubt(block, nearby))


def as_doubt(block: Block, nearby: Nearby | None = None) -> Linked:
    """Context that forbids a FAIL, and leads to a retry if it is transient."""
    doubt = block.linked._replace(source="guessed", category=UNCLEAR, is_tentative=True, nearby=nearby)
    return (("context", doubt),)
