"""Reading an error as Python prints it: a line, or a traceback with its chain and groups."""

import re
from itertools import takewhile

from ..._failure import Link
from ..parsed_error import SEPARATORS, ParsedError
from .pasted import SURELY_A_TYPE, Line

_FRAME = re.compile(r'(\s*)File ".*", line \d+')
_RAISED = re.compile(r"(\s*)((?:[\w<>]+\.)*)([^\W\d]\w*)(?:: ?(.*)|\s*)")
_MAYBE_A_TYPE = re.compile(r"(?:.+\.)?(?:[A-Z]\w*[a-z]\w*|\w*error\w*|timeout)")
_DIVIDER = re.compile(r"( *)(\+-)?\+-{4,}(?: (\d+|\.\.\.) -+)?\s*")
_GUTTER = re.compile(r"( *)[|+](?: |$)")
_DAG_MODULE = re.compile(r"^(?:__main__|unusual_prefix_\w+)$")  # names that differ with each loader
_DEEPEST_GROUP = 20  # Python itself prints ten levels


def read_chain(lines: list[Line], depth: int = 0) -> ParsedError:
    """Python prints a chain innermost first."""
    earlier: tuple[tuple[Link, ParsedError], ...] = ()
    start = 0
    for position, line in enumerate(lines):
        if link := SEPARATORS.get(line.text.strip()):
            printed = _group(lines[start:position], depth)
            earlier, start = ((link, printed._replace(links=printed.links + earlier)),), position + 1
    printed = _group(lines[start:], depth)
    return printed._replace(links=printed.links + earlier)


def _group(lines: list[Line], depth: int) -> ParsedError:
    """An exception group is drawn with a gutter, and its members between dividers two columns further in."""
    dividers = {i: found for i, line in enumerate(lines) if (found := _DIVIDER.fullmatch(line.text))}
    first = next((i for i, found in dividers.items() if found[2] and found[3] == "1"), None)
    if first is None or depth == _DEEPEST_GROUP:
        return _single(lines)
    column = len(dividers[first][1])
    starts = [first, *(i for i, d in dividers.items() if len(d[1]) == column + 2 and d[3] and not d[2])]
    members = (
        [_without_gutter(line, column + 2) for line in lines[start + 1 : end]]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    )
    group = _single([_without_gutter(line, column) for line in lines[:first]])
    return group._replace(links=tuple(("member", read_chain(member, depth + 1)) for member in members))


def _without_gutter(line: Line, column: int) -> Line:
    gutter = _GUTTER.match(line.text)
    return line._replace(text=line.text[gutter.end() :]) if gutter and len(gutter[1]) <= column else line


def _single(lines: list[Line]) -> ParsedError:
    frame_indent, first = None, True
    for position, line in enumerate(lines):
        if frame := _FRAME.match(line.text):
            frame_indent = len(frame[1])
        elif (raised := _RAISED.fullmatch(line.text)) and _names_a_type(raised, frame_indent, first):
            rest = (later.text for later in takewhile(_continues_message, lines[position + 1 :]))
            message = "\n".join([raised[4] or "", *rest]).strip()
            return ParsedError(message, name=raised[3], module=_DAG_MODULE.sub("", raised[2].rstrip(".")))
        first = first and not line.text.strip()
    return ParsedError("\n".join(line.text for line in lines).strip())


def _names_a_type(raised: re.Match[str], frame_indent: int | None, first: bool) -> bool:
    indent, module, name, message = raised.groups()
    if frame_indent is not None and len(indent) != frame_indent:
        return len(indent) < frame_indent  # deeper lines are source code
    is_likely = first and message and _MAYBE_A_TYPE.fullmatch(module + name)
    return bool(SURELY_A_TYPE.fullmatch(name) or is_likely)


def _continues_message(line: Line) -> bool:
    # Airflow's log view prints the frames, unindented, below the message.
    is_frame_below = line.text.startswith("File ") and _FRAME.match(line.text)
    return not (line.starts_record or is_frame_below or _DIVIDER.fullmatch(line.text))
