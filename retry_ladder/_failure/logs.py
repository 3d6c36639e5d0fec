"""Finding the failure in a stretch of pasted log."""

import re
from typing import NamedTuple

from .._redaction import LONGEST, MARGIN, bounded
from .error import Link

SEPARATORS: dict[str, Link] = {
    "The above exception was the direct cause of the following exception:": "cause",
    "During handling of the above exception, another exception occurred:": "context",
}
SURELY_A_TYPE = re.compile(r"[\w.]*(?:Error|Exception|Exit|Interrupt|Timeout|Warning|ExceptionGroup)\b")

_COLOUR = re.compile(r"\x1b\[[\d;]*m|\ufeff")
_LOG_PREFIX = re.compile(
    r"\[?\d{4}-\d\d-\d\d.{0,120}?\b(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)\b(?: *\]| ?[-:])? ?|"
    r"\[?\d{4}-\d\d-\d\d\S* \[(?:debug|info|warning|error|critical) *\] "
)
_HEADER = re.compile(r"(.{0,200}?)(  \+ Exception Group )?Traceback \(most recent call last\):\s*")
_AIRFLOWS_MARK = "Task failed with exception"


class Line(NamedTuple):
    text: str
    starts_record: bool  # it had a log prefix, so it is not part of the message above it


def around_the_failure(text: str) -> str:
    """Of an enormous log, the part that `failure_lines` would choose from."""
    if len(text) <= LONGEST:
        return text
    mark = text.find(_AIRFLOWS_MARK)
    near = mark if mark >= 0 else text.rfind("Traceback (most recent call last)")
    return bounded(text, start=max(near - 2 * MARGIN, 0))


def failure_lines(text: str) -> list[Line]:
    """From Airflow's own mark if there is one, else from the last traceback or logged error."""
    plain = _COLOUR.sub("", text).replace("\xa0", " ")  # copied from a terminal or a web page
    lines = _without_labels([_unprefixed(line) for line in plain.rstrip().splitlines()])
    mark = next((i for i, line in enumerate(lines[:-1]) if line.text.startswith(_AIRFLOWS_MARK)), None)
    if mark is None:
        logged = [i for i, line in enumerate(lines) if line.starts_record and SURELY_A_TYPE.match(line.text)]
        return lines[max(_tracebacks(lines) or logged, default=0) :]
    lines = lines[mark + 1 :]
    later = (i for i in _tracebacks(lines) if i and (lines[i].starts_record or lines[i - 1].starts_record))
    return lines[: next(later, None)]  # a callback may log a traceback of its own


def _unprefixed(line: str) -> Line:
    prefix = _LOG_PREFIX.match(line)
    return Line(line[prefix.end() :], True) if prefix else Line(line, False)


def _without_labels(lines: list[Line]) -> list[Line]:
    """Drop what a container or a quote puts before each line, as seen on a traceback's first."""
    headers = (_HEADER.fullmatch(line.text) for line in lines)
    label = next((header[1] for header in headers if header and re.search(r"[\w>]", header[1])), "")
    if not label or label.endswith("Exception Group "):
        return lines
    alike = re.compile("^" + re.sub(r"\d", r"\\d", re.escape(label.rstrip())) + " ?")
    return [line._replace(text=alike.sub("", line.text)) for line in lines]


def _tracebacks(lines: list[Line]) -> list[int]:
    """Where each traceback starts, leaving out those that continue a chain or sit in a group."""
    filled = [(i, line.text) for i, line in enumerate(lines) if line.text.strip()]
    return [
        position
        for (position, text), (_, before) in zip(filled, [(0, ""), *filled], strict=False)
        if (header := _HEADER.fullmatch(text)) and "|" not in header[1] and before.strip() not in SEPARATORS
    ]
