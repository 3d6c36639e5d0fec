"""Which of the errors in a job's output ended it, and how surely."""

import re
from collections.abc import Sequence

from ..._failure.job_errors import Source
from ..lines import Line
from ..parsed_error import Linked
from ..tracebacks import continues, is_frame
from ..wording import carries_on
from .blocks import Block
from .go_stacks import CANCELLED
from .nearby import as_doubt, as_nearby, earlier_errors
from .progress import ordinary_lines_after, went_on
from .telling import TRAILERS, telling_blocks

_CLEAN_UP = r"(?:rm|rmdir|umount|(?:\S+: line \d+: )?kill): "
# Usage text, a query or its plan, any of which runs on to the next entry.
_QUOTE_FOLLOWS = r"(?i:usage:)|== SQL|'?[A-Z]\w+ \[.*#\d"
# What else a program prints as it ends, and the operator once it has.
_CLOSING = (
    r"(?:[\w.]+: )?(?i:clos(?:ing|ed)|clean(?:ing |ed )?up|shutting down|disconnecting|removing|deleting)"
    r"\b[^,:;]{0,40}$|.*line \d+: `.*'$"
    r"|Try ['`].* --help|(?:Run|See) '.*help'|Execution halted|Require stack:|- /|Stack trace:|#\d+ "
    r"|Command `dbt .*` failed at|Flushing usage events|Sending event:|Resource report:"
    rf"|ECS Task stopped|AWS Batch job \(|{CANCELLED}$"
)


def cause_in(lines: Sequence[Line]) -> Linked:
    """The error that ended the job as a cause, and those near it as context."""
    blocks = telling_blocks(lines)
    errors = [block for block in blocks if block.severity != "warning"]
    last_uncaught = [block for block in errors if block.severity == "uncaught"][-1:]
    final = next(
        (block for block in (*last_uncaught, *errors[-1:]) if not went_on(lines, block, blocks)), None
    )
    if final is None:
        return _last_trouble(lines, blocks)
    above = [block for block in errors if block.end <= final.start and not re.match(_CLEAN_UP, block.text)]
    is_in_doubt = _was_handled(lines, final) or any(
        _may_have_led_to(final, block, lines, blocks) for block in above
    )
    cause = final.linked._replace(source="guessed" if is_in_doubt else source_of(lines, final.end))
    # What a JVM logs after its main thread has died is only its shutdown.
    later = as_nearby("later", (block for block in errors if block.start >= final.end and not block.from_jvm))
    # A script cleans up after its work has failed, for whatever reason.
    work = [
        block for block in above[-1:] if re.match(_CLEAN_UP, final.text) and not went_on(lines, block, blocks)
    ]
    before = [block for block in blocks if block.end <= final.start and block not in work]
    earlier = earlier_errors(final.text, lines[: final.start], before)
    return (("cause", cause), *later, *(as_doubt(work[0]) if work else ()), *earlier)


def _last_trouble(lines: Sequence[Line], blocks: Sequence[Block]) -> Linked:
    """A job that gives up may print nothing after its last warning."""
    is_last = blocks and all(
        carries_on(line.text) for line in ordinary_lines_after(lines, blocks[-1], blocks)
    )
    return as_nearby("earlier", blocks[-1:]) if is_last else ()


def _was_handled(lines: Sequence[Line], block: Block) -> bool:
    """A program that logs an exception has caught it, so something silent may have ended the job later."""
    own = lines[block.start : block.end]
    is_pythons = any(line.text.startswith("Traceback") for line in own) or "No module named" in block.text
    is_logged = block.severity != "uncaught" and is_pythons and (len(own) > 1 or own[0].starts_entry)
    return is_logged or any(carries_on(line.text) for line in lines[max(block.start - 1, 0) : block.start])


def _may_have_led_to(final: Block, earlier: Block, lines: Sequence[Line], blocks: Sequence[Block]) -> bool:
    """A step that failed leaves an empty value or a missing file, which the next one takes for a bug."""
    is_the_same = (
        any(error.text[:80] in earlier.text for _, error in final.chain) or earlier.text in final.text
    )
    return not (is_the_same or earlier.from_jvm or went_on(lines[: final.start], earlier, blocks))


def source_of(lines: Sequence[Line], end: int) -> Source:
    """An error that ends there is the job's last word, unless the job said anything of its own after it."""
    is_labelled = lines[end - 1].is_labelled  # then lines without a container's name are the operator's
    is_quoting = False
    for line in lines[end:]:
        is_quoting = (is_quoting and not line.starts_entry) or bool(re.match(_QUOTE_FOLLOWS, line.text))
        is_detail = is_quoting or line.from_jvm or is_frame(line) or continues(line.text)
        is_operators = is_labelled and not line.is_labelled
        if not (is_detail or is_operators or re.match(f"$|{TRAILERS}|{_CLOSING}", line.text)):
            return "guessed"
    return "last word"
