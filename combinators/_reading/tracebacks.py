"""Reading an error as people paste it: a line, a traceback or a stretch of log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from .error import Error, Link, walk
from .evidence import evidence

_COLOUR = re.compile(r"\x1b\[[\d;]*m|\ufeff")
_LOG_PREFIX = re.compile(
    r"\[?\d{4}-\d\d-\d\d[^\n]{0,120}?\b(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)\b(?: *\]| ?[-:])? ?",
    re.IGNORECASE,
)
_HEADER = re.compile(r"[\s+]*(?:Exception Group )?Traceback \(most recent call last\):")
_FRAME = re.compile(r'(\s*)File ".*", line \d+')
_RAISED = re.compile(r"(\s*)((?:[\w<>]+\.)*)([^\W\d]\w*)(?:: ?(.*)|\s*)")
_SURELY_A_TYPE = re.compile(r"\w*(?:Error|Exception|Exit|Interrupt|Timeout|Warning|ExceptionGroup)")
_MAYBE_A_TYPE = re.compile(r"[A-Z]\w*[a-z][A-Z]\w*|.+\.(?:[A-Z]\w*|\w*error|timeout)")
_DIVIDER = re.compile(r"( *)(\+-)?\+-{4,}(?: (\d+|\.\.\.) -+)?\s*")
_GUTTER = re.compile(r"( *)[|+](?: |$)")
_SEPARATORS: dict[str, Link] = {
    "The above exception was the direct cause of the following exception:": "cause",
    "During handling of the above exception, another exception occurred:": "context",
}
_DEEPEST_GROUP = 20  # Python itself prints ten levels


class _Line(NamedTuple):
    text: str
    starts_record: bool  # it had a log prefix, so it is not part of the message above it


class _Printed(NamedTuple):
    module: str
    name: str
    message: str
    links: tuple[tuple[Link, _Printed], ...] = ()


def read(text: str, now: datetime) -> Iterator[Error]:
    lines = [_unprefixed(line) for line in _COLOUR.sub("", text).splitlines()]
    for printed, parent, only_handled in walk(_chain(_last_record(lines), 0), lambda node: node.links):
        yield Error(
            exception_type=printed.name,
            message=printed.message,
            module=printed.module,
            **evidence(printed.name, printed.message, now),
            _parent=parent,
            _only_handled=only_handled,
        )


def _unprefixed(line: str) -> _Line:
    prefix = _LOG_PREFIX.match(line)
    return _Line(line[prefix.end() :], True) if prefix else _Line(line, False)


def _last_record(lines: list[_Line]) -> list[_Line]:
    """In a log with several tracebacks, the last one is the failure."""
    start, previous = 0, _Line("", False)
    for position, line in enumerate(lines):
        logged = line.starts_record or previous.starts_record
        if logged and _HEADER.match(line.text) and previous.text.strip() not in _SEPARATORS:
            start = position
        previous = line if line.text.strip() else previous
    return lines[start:]


def _chain(lines: list[_Line], depth: int) -> _Printed:
    """Python prints a chain innermost first."""
    earlier: tuple[tuple[Link, _Printed], ...] = ()
    start = 0
    for position, line in enumerate(lines):
        if link := _SEPARATORS.get(line.text.strip()):
            printed = _group(lines[start:position], depth)
            earlier, start = ((link, printed._replace(links=printed.links + earlier)),), position + 1
    printed = _group(lines[start:], depth)
    return printed._replace(links=printed.links + earlier)


def _group(lines: list[_Line], depth: int) -> _Printed:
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
    return group._replace(links=tuple(("member", _chain(member, depth + 1)) for member in members))


def _without_gutter(line: _Line, column: int) -> _Line:
    gutter = _GUTTER.match(line.text)
    return line._replace(text=line.text[gutter.end() :]) if gutter and len(gutter[1]) <= column else line


def _single(lines: list[_Line]) -> _Printed:
    frame_indent, first = None, True
    for position, line in enumerate(lines):
        if frame := _FRAME.match(line.text):
            frame_indent = len(frame[1])
        elif (raised := _RAISED.fullmatch(line.text)) and _names_a_type(raised, frame_indent, first):
            rest = (later.text for later in takewhile(_continues_message, lines[position + 1 :]))
            return _Printed(raised[2].rstrip("."), raised[3], "\n".join([raised[4] or "", *rest]).strip())
        first = first and not line.text.strip()
    return _Printed("", "Exception", "\n".join(line.text for line in lines).strip())


def _names_a_type(raised: re.Match[str], frame_indent: int | None, first: bool) -> bool:
    indent, module, name, _ = raised.groups()
    if frame_indent is not None and len(indent) != frame_indent:
        return len(indent) < frame_indent  # deeper lines are source code
    return bool(_SURELY_A_TYPE.fullmatch(name) or (first and _MAYBE_A_TYPE.fullmatch(module + name)))


def _continues_message(line: _Line) -> bool:
    # Airflow's log view prints the frames, unindented, below the message.
    is_frame_below = line.text.startswith("File ") and _FRAME.match(line.text)
    divider = _DIVIDER.fullmatch(line.text)
    return not (line.starts_record or is_frame_below or divider)
