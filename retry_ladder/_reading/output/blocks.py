"""Every error in a job's output: chains of exceptions, Go's stacks, and lines that complain."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from ..._failure import Link
from ..lines import Line
from ..parsed_error import Linked, ParsedError
from ..tracebacks import PrintedException, is_frame, message_at, scan
from ..wording import carries_on, complains, is_start_up_noise, warns
from .go_stacks import stack_at

_LONGEST_CHAIN = 20
_USAGE = r"\s|-|$|(?i:usage:|(?!.*(?:error|traceback))[\w ,]+:$)"

Severity: TypeAlias = Literal["uncaught", "error", "warning"]


class Block(NamedTuple):
    chain: Linked  # outermost first, each with its link to the one before
    severity: Severity
    start: int
    end: int
    from_jvm: bool = False

    @property
    def outermost(self) -> ParsedError:
        return self.chain[0][1]

    @property
    def text(self) -> str:
        errors = (error for _, outer in self.chain for _, error in (("raised", outer), *outer.links))
        return "\n".join(error.line for error in errors)

    @property
    def linked(self) -> ParsedError:
        """The outermost error, with the rest behind it."""
        behind: Linked = ()
        for link, error in reversed(self.chain):
            behind = ((link, error._replace(links=error.links + behind)),)
        return behind[0][1]


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    found: list[Block] = []
    for link, block in _pieces(lines):
        last = found[-1] if found else None
        if last is None or link == "raised" or (block.from_jvm and not _follows(lines, last, block)):
            found.append(block)
        else:  # Java prints a chain outermost first, and Python innermost first
            outer, inner = (last, block) if block.from_jvm else (block, last)
            chain = (*outer.chain, (link, inner.outermost), *inner.chain[1:])
            found[-1] = last._replace(chain=_shortened(chain), end=block.end)
    return found


def _follows(lines: Sequence[Line], above: Block, cause: Block) -> bool:
    """Java prints a cause below the frames of its error. Other threads may log in between."""
    between = lines[above.end : cause.start]
    return above.outermost.name != "Exception" or not any(line.starts_entry for line in between)


def _shortened(chain: Linked) -> Linked:
    half = _LONGEST_CHAIN // 2
    return chain[:half] + chain[half:][-half:]


def _pieces(lines: Sequence[Line]) -> Iterator[tuple[Link, Block]]:
    """Each error, with its link to the one printed before it."""
    read_to = 0
    for found in scan(lines):
        if isinstance(found, PrintedException):
            if found.raised_at >= read_to:
                yield "cause" if found.is_javas_cause else found.link, _of_exception(lines, found)
        elif found < read_to:
            continue
        elif lines[found].text.lower().startswith("usage:"):
            read_to = _end_of_usage(lines, found + 1)
        elif block := _of_go_stack(lines, found) or _of_line(lines, found):
            read_to = block.end
            yield "raised", block


def _end_of_usage(lines: Sequence[Line], position: int) -> int:
    """A program's help can hold any word. It is indented, below headings."""
    while (
        position < len(lines) and not lines[position].starts_entry and re.match(_USAGE, lines[position].text)
    ):
        position += 1
    return position


def _of_exception(lines: Sequence[Line], printed: PrintedException) -> Block:
    start = printed.start
    from_jvm = (
        printed.is_javas_cause or lines[max(start - 1, 0)].from_jvm or lines[printed.raised_at].from_jvm
    )
    return Block((("raised", printed.error),), _severity(lines, printed), start, printed.end, from_jvm)


def _severity(lines: Sequence[Line], printed: PrintedException) -> Severity:
    """A trace takes the level of the line that logged it."""
    first = printed.start
    above = lines[first] if first == 0 or lines[first].level else lines[first - 1]
    if printed.lead.startswith("Exception in thread"):
        return "uncaught" if '"main"' in printed.lead else "error"
    is_warning = above.level == "warning" and not (above.from_jvm and is_start_up_noise(above.text))
    if above.text.startswith("Exception ignored") or (is_warning and complains(above.text)):
        return "warning"
    is_logged = above.level == "error" or above.text.startswith("Exception in thread")
    return "uncaught" if first < printed.raised_at and not is_logged else "error"


def _of_go_stack(lines: Sequence[Line], start: int) -> Block | None:
    if (stack := stack_at(lines, start)) is None:
        return None
    messages, end = stack
    is_warning = any(line.level == "warning" for line in lines[max(start - 1, 0) : start + 1])
    chain: Linked = tuple(("cause", ParsedError(message)) for message in messages)
    return Block(_shortened(chain), "warning" if is_warning else "error", start, end)


def _of_line(lines: Sequence[Line], start: int) -> Block | None:
    line = lines[start]
    if line.level == "info" or not (line.level == "error" or complains(line.text)):
        return None
    message, end = message_at(lines, start, line.text)  # after a bare "ERROR:", it is all below
    if not message or is_frame(line) or is_start_up_noise(line.text):
        return None
    is_warning = line.level == "warning" or warns(line.text) or carries_on(line.text)
    return Block(
        (("raised", ParsedError(message)),), "warning" if is_warning else "error", start, end, line.from_jvm
    )
