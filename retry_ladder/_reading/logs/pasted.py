"""Finding the failure in pasted text that is no whole log."""

import re
from typing import NamedTuple

from ..._redaction import LONGEST, MARGIN, bounded, without_colours
from ..parsed_error import SEPARATORS

SURELY_A_TYPE = re.compile(r"[\w.]*(?:Error|Exception|Exit|Interrupt|Timeout|Warning|ExceptionGroup)\b")

LOG_PREFIX = re.compile(
    r"\[?\d{4}-\d\d-\d\d\S* \[(?:debug|info|warning|error|critical) *\] |"
    r"\[?\d{4}-\d\d-\d\d.{0,120}?\b(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)\b(?: *\]| ?[-:])? ?"
)
_HEADER = re.compile(r"(.{0,200}?)(  \+ Exception Group )?Traceback \(most recent call last\):\s*")
_OPERATORS_ERROR = re.compile(r"(?:airflow\.[\w.]+\.)?(?:AirflowException|CosmosDbtRunError): ")
_AIRFLOWS_MARK = "Task failed with exception"


class Line(NamedTuple):
    text: str
    starts_record: bool  # it had a log prefix, so it is not part of the message above it


def around_the_failure(text: str) -> str:
    """Of an enormous log, the part that `split_at_failure` would choose from."""
    if len(text) <= LONGEST:
        return text
    mark = text.find(_AIRFLOWS_MARK)
    near = mark if mark >= 0 else text.rfind("Traceback (most recent call last)")
    return bounded(text, start=max(near - 2 * MARGIN, 0))


def split_at_failure(text: str) -> tuple[str, list[Line]]:
    """What was printed before the failure, and its own lines."""
    plain = without_colours(text).replace("\ufeff", "").replace("\xa0", " ")  # from a terminal or a web page
    lines = _without_labels([_unprefixed(line) for line in plain.rstrip().splitlines()])
    mark = next((i for i, line in enumerate(lines[:-1]) if line.text.startswith(_AIRFLOWS_MARK)), None)
    start = _start(lines) if mark is None else mark
    before, lines = "\n".join(line.text for line in lines[:start]), lines[start + (mark is not None) :]
    later = (i for i in _tracebacks(lines) if i and (lines[i].starts_record or lines[i - 1].starts_record))
    return before, lines[: None if mark is None else next(later, None)]  # a callback may log a traceback


def _start(lines: list[Line]) -> int:
    """Of the last traceback or logged error. An operator's error comes first, as it may quote the job's."""
    tracebacks = _tracebacks(lines)
    logged = [i for i, line in enumerate(lines) if line.starts_record and SURELY_A_TYPE.match(line.text)]
    operators = max((i for i, line in enumerate(lines) if _OPERATORS_ERROR.match(line.text)), default=None)
    if operators is None or any(lines[i].starts_record for i in tracebacks if i > operators):
        return max(tracebacks or logged, default=0)
    ends_a_traceback = operators and lines[operators - 1].text.startswith("  ")
    return max((i for i in tracebacks if i < operators and ends_a_traceback), default=operators)


def _unprefixed(line: str) -> Line:
    prefix = LOG_PREFIX.match(line)
    return Line(line[prefix.end() :], True) if prefix else Line(line, False)


def _without_labels(lines: list[Line]) -> list[Line]:
    """Drop what a container or a quote puts before each line, as seen on a traceback's first."""
    headers = (_HEADER.fullmatch(line.text) for line in lines)
    label = next((header[1] for header in headers if header and re.search(r"[\w>]", header[1])), "")
    if not label or label.endswith(("Exception Group ", "Exception: ")):  # which may quote a traceback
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
