"""Which of the errors in a job's output ended it, and which earlier trouble may lie behind that one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..._failure import UNCLEAR, Link, Source
from ..adapters import Raised, job_of
from ..parsed_error import ParsedError
from .blocks import Block, blocks_of, continues, is_frame
from .lines import Line
from .wording import carries_on, may_pass, ran_out, says_nothing, shows_progress, starts_work

_NEAR = 30  # lines. An error with more after it was not what stopped the job
_MOST_WEIGHED = 40
# Syntax errors that are not in the program: it was given an empty value, an error page or half a download.
_BAD_INPUT = (
    r"syntax error: (?:operand expected|unexpected end of file)|expr: syntax error|\(standard_in\) \d+: "
    r"|syntax error near unexpected token `(?:<|newline)'|SyntaxError: .{0,200}\bJSON\b"
)
# What a program raises when a step before it failed quietly.
_FALLOUT = (
    r"(?i)UnboundLocal|NoneType|NullPointer|KeyError|IndexError|JSONDecode|EmptyData|IllegalState"
    r"|FileNotFound|no such file|(?:is|was) empty|unexpected (?:end of|EOF)|parse error|not in \w+ format"
    r"|transaction is aborted|stopped SparkContext|SparkContext (?:was|has been) shut|MetricsSystem"
    r"|(?:is|already|was) closed|No matching distribution|Unable to locate package|unresolved dependenc"
    rf"|Broken pipe|object has no attribute|indices must be|(?-i:{_BAD_INPUT})"
)
# What no earlier outage explains.
_STANDS_ALONE = (
    r"(?i)\b(?:Syntax|Indentation)Error|ClassNotFound|NoClassDefFound|InvalidClass|NoSuchMethod|syntax error"
    r"|different version|version.mismatch|authentication failed|login failed|access denied for"
    r"|invalid (?:password|credentials)|unauthorized|permission denied \("
)
# These follow only from a script's own step that failed, such as an installation.
_NEEDS_A_STEP = r"\b(?:Name|Import)Error|ModuleNotFound|command not found"
_TIDYING = (
    r"(?i)\b(?:on|while|during|in) (?:\w+ )?(?:shutdown|shutting down|clos(?:e|ing)|clean ?up)\b|telemetry"
)
_CLEAN_UP = r"(?:rm|rmdir|umount|(?:\S+: line \d+: )?kill): "
# How Spark passes an executor's error on, and what it says when it has none to pass.
_RELAYED = r"(?s)^Job aborted due to stage failure: .{0,400}?most recent failure: Lost task .{0,300}?\): "
_RELAYS = (
    r"An error occurred while calling|(?:\[\w+\] )?(?:Writing job|Job|Task) (?:aborted"
    r"|failed)(?: while.*)?\.?$|Exception thrown in awaitResult|Application \S+ finished with failed status"
    r"|User application exited with|An exception was thrown from the Python worker"
)
# What one end of a pipe says when the other has given up.
_HUNG_UP = r"(?i)connection unexpectedly closed|lost connection$|Broken pipe"
# What tools print after the line that tells why.
_TRAILERS = (
    r"make(?:\[\d+\])?: \*\*\* \[|tar(?: \(child\))?: (?:Error is not|Child returned|Exiting with)"
    r"|jq: \d+ compile|Stopping at filesystem|fatal: Could not read from remote|scp: Connection closed"
    r"|rsync error: (?!timeout)|curl failed to verify|establish a secure connection to it"
    r"|\w+: try '\w+ --help'|Error: Could not create the Java Virtual|\S+: line \d+: CMD: bad array"
    r"|BEGIN failed--compilation|Execution of \S+ aborted due to compilation"
)
# Usage text, a query or its plan, any of which runs on to the next record.
_QUOTE_FOLLOWS = r"(?i:usage:)|== SQL|'?[A-Z]\w+ \[.*#\d"
# What else a program prints as it ends, and the operator once it has.
_CLOSING = (
    r"(?:[\w.]+: )?(?i:clos(?:ing|ed)|clean(?:ing |ed )?up|shutting down|disconnecting|removing|deleting)"
    r"\b[^,:;]{0,40}$|.*line \d+: `.*'$"
    r"|Try ['`].* --help|(?:Run|See) '.*help'|Execution halted|Require stack:|- /|Stack trace:|#\d+ "
    r"|Command `dbt .*` failed at|Flushing usage events|Sending event:|Resource report:"
    r"|ECS Task stopped|AWS Batch job \("
)


def cause_in(lines: Sequence[Line]) -> tuple[tuple[Link, ParsedError], ...]:
    """The error that ended the job as a cause, and as context whatever else forbids a FAIL."""
    blocks = _telling(lines)
    errors = [block for block in blocks if block.kind != "warning"]
    final = next((block for block in reversed(errors) if block.kind == "uncaught"), None)
    if final is None or _went_on(lines, final, blocks):
        final = errors[-1] if errors else None
    if final is None or _went_on(lines, final, blocks):
        return _last_trouble(lines, blocks)
    # What a JVM logs after its main thread has died is only its shutdown.
    later = [one for one in errors if one.start >= final.end and not one.from_jvm and _may_explain(one)]
    earlier = trouble_before(
        final.text, lines[: final.start], [one for one in blocks if one.end <= final.start]
    )
    above = [one for one in errors if one.end <= final.start and not re.match(_CLEAN_UP, one.text)]
    # A script cleans up after its work has failed, for whatever reason.
    if not earlier and above and re.match(_CLEAN_UP, final.text) and not _went_on(lines, above[-1], blocks):
        earlier = _as_context(above[-1])
    is_in_doubt = _was_handled(lines, final) or any(
        _may_have_led_to(final, one, lines, blocks) for one in above
    )
    cause = _linked(final)._replace(source="guessed" if is_in_doubt else source_of(lines, final.end))
    return (("cause", cause), *(_as_context(later[-1]) if later else ()), *earlier)


def _was_handled(lines: Sequence[Line], block: Block) -> bool:
    """A program that logs an exception has caught it, so something silent may have ended the job later."""
    own = lines[block.start : block.end]
    is_pythons = any(line.text.startswith("Traceback") for line in own) or "No module named" in block.text
    is_logged = block.kind != "uncaught" and is_pythons and (len(own) > 1 or own[0].is_record)
    return is_logged or any(carries_on(line.text) for line in lines[max(block.start - 1, 0) : block.start])


def _may_have_led_to(final: Block, earlier: Block, lines: Sequence[Line], blocks: Sequence[Block]) -> bool:
    """A step that failed leaves an empty value or a missing file, which the next one takes for a bug."""
    is_the_same = any(one.text[:80] in earlier.text for _, one in final.chain) or earlier.text in final.text
    return not (is_the_same or earlier.from_jvm or _went_on(lines[: final.start], earlier, blocks))


def source_of(lines: Sequence[Line], end: int) -> Source:
    """An error that ends there is the job's last word, unless the job said anything of its own after it."""
    is_labelled = lines[end - 1].is_labelled  # then lines without a container's name are the operator's
    is_quoting = False
    for line in lines[end:]:
        is_quoting = (is_quoting and not line.is_record) or bool(re.match(_QUOTE_FOLLOWS, line.text))
        is_detail = is_quoting or line.from_jvm or is_frame(line) or continues(line.text)
        is_operators = is_labelled and not line.is_labelled
        if not (is_detail or is_operators or re.match(f"$|{_TRAILERS}|{_CLOSING}", line.text)):
            return "guessed"
    return "last word"


def trouble_before(
    error: str, lines: Sequence[Line], blocks: Sequence[Block] | None = None
) -> tuple[tuple[Link, ParsedError], ...]:
    """Trouble at the end of these lines, of which the error that follows them may be only a result."""
    is_fallout, needs_a_step = re.search(_FALLOUT, error), re.search(_NEEDS_A_STEP, error)
    if re.search(_STANDS_ALONE, error) and not re.search(_BAD_INPUT, error):
        return ()
    blocks = _telling(lines) if blocks is None else blocks
    for block in reversed(blocks):
        # Installers, and code that swallows an error, tell of an outage only in a warning.
        counts = not block.from_jvm if needs_a_step else is_fallout or block.kind != "warning"
        if counts and _may_explain(block):
            return () if _went_on(lines, block, blocks, is_fallout=bool(is_fallout)) else _as_context(block)
    return ()


def _may_explain(block: Block) -> bool:
    is_trouble = may_pass(block.text) or ran_out(block.text)
    return is_trouble and not re.search(_TIDYING, block.chain[0][1].text[:80])


def is_fallout(error: str) -> bool:
    return bool(re.search(_FALLOUT, error))


def _last_trouble(lines: Sequence[Line], blocks: Sequence[Block]) -> tuple[tuple[Link, ParsedError], ...]:
    """A job that gives up may print nothing after its last warning."""
    is_last = blocks and all(carries_on(line.text) for line in _lines_after(lines, blocks[-1], blocks))
    return _as_context(blocks[-1]) if is_last and may_pass(blocks[-1].text) else ()


def _as_context(block: Block) -> tuple[tuple[Link, ParsedError], ...]:
    trouble = _linked(block)._replace(source="guessed")
    return (("context", trouble if may_pass(block.text) else trouble._replace(category=UNCLEAR)),)


def _telling(lines: Sequence[Line]) -> list[Block]:
    """The last errors, without the parts that only say that something failed."""
    blocks = blocks_of(lines)[-_MOST_WEIGHED:]
    chains = (tuple((link, own) for link, one in block.chain if (own := _own_words(one))) for block in blocks)
    told = [block._replace(chain=chain) for block, chain in zip(blocks, chains, strict=True) if chain]
    return [*told[:1], *(block for above, block in pairwise(told) if not _only_hung_up(above, block))]


def _only_hung_up(above: Block, block: Block) -> bool:
    gave_up = above.end == block.start and (re.search(_STANDS_ALONE, above.text) or ran_out(above.text))
    return bool(gave_up and re.search(_HUNG_UP, block.text))


def _own_words(complaint: ParsedError) -> ParsedError | None:
    text = re.sub(_RELAYED, "", complaint.text)
    job = job_of(Raised(complaint.name, text))
    if job:  # a script that called a hook, or another Airflow task
        first, *rest = job.complaints or (job.logged("") if job.logged else ()) or (None,)
        is_doubtful = any(one and (one.category or may_pass(one.text)) for one in rest)
        return first._replace(category=UNCLEAR) if first and is_doubtful else first
    if re.match(f"{_RELAYS}|{_TRAILERS}", text):
        return None
    if complaint.name in ("KeyboardInterrupt", "Terminated"):
        return complaint._replace(category=UNCLEAR)
    is_generic = complaint.name in (
        "Exception",
        "RuntimeError",
        "RuntimeException",
        "ValueError",
        "SystemExit",
    )
    return None if is_generic and says_nothing(text) else complaint._replace(text=text)


def _lines_after(lines: Sequence[Line], block: Block, blocks: Sequence[Block]) -> list[Line]:
    """The ordinary ones: no error, stack frame, usage text, table or chatter from a JVM."""
    in_errors = {position for one in blocks for position in range(one.start, one.end)}
    found = []
    for position, line in enumerate(lines[block.end :], block.end):
        if line.text.lower().startswith("usage:"):
            break
        is_detail = line.from_jvm or not line.text[:1].isalpha() or is_frame(line)
        if not (is_detail or position in in_errors or (line.level == "error" or _is_ending(line))):
            found.append(line)
    return found


def _is_ending(line: Line) -> bool:
    return bool(re.search(r"(?i)fail|exit|abort|giving up|^Traceback", line.text))


def _went_on(lines: Sequence[Line], block: Block, blocks: Sequence[Block], is_fallout: bool = False) -> bool:
    """Whether the job got past this error."""
    after = _lines_after(lines, block, blocks)
    progress = sum(shows_progress(line.text) for line in after[:_NEAR])
    if is_fallout:  # a program that swallowed an error goes on for a little, and may even claim success
        return len(after) > _NEAR or progress > 2
    is_excused = any(carries_on(line.text) for line in after[:3])
    if block.chain[0][1].name == "Exception" and block.kind != "uncaught":  # a line alone stops nothing
        progress += sum(starts_work(line.text) for line in after[:_NEAR])
    return is_excused or len(after) > _NEAR or progress > (2 if block.kind == "uncaught" else 0)


def _linked(block: Block) -> ParsedError:
    (_, outer), *rest = block.chain
    if any(link == "member" for link, _ in rest):
        return outer._replace(links=tuple(("member", one) for _, one in rest))
    links: tuple[tuple[Link, ParsedError], ...] = ()
    for link, one in reversed(rest):
        links = ((link, one._replace(links=links)),)
    return outer._replace(links=links)
