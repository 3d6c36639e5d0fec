"""Finding the failure in pasted text that is no whole log."""

import re

from ..._redaction import LONGEST, MARGIN, bounded, without_colours
from ..._support.log_lines import dated_prefix
from ..lines import Line
from ..tracebacks import HEADER, LIKELY_TYPE, SEPARATORS
from .output import FAILED

_OPERATORS_ERROR = r"(?:airflow\.[\w.]+\.)?(?:AirflowException|CosmosDbtRunError): "
_LONGEST_LABEL = 200


def around_the_failure(text: str) -> str:
    """Of an enormous log, the part that `split_at_failure` would choose from."""
    if len(text) <= LONGEST:
        return text
    mark = text.find(FAILED[0])
    near = mark if mark >= 0 else text.rfind(HEADER)
    return bounded(text, start=max(near - 2 * MARGIN, 0))


def split_at_failure(text: str) -> tuple[str, list[Line]]:
    """What was printed before the failure, and its own lines."""
    plain = without_colours(text).replace("\ufeff", "").replace("\xa0", " ")  # from a terminal or a web page
    lines = _without_labels([_unprefixed(line) for line in plain.rstrip().splitlines()])
    mark = next((i for i, line in enumerate(lines[:-1]) if line.text.startswith(FAILED[0])), None)
    start = _start(lines) if mark is None else mark
    before, lines = "\n".join(line.text for line in lines[:start]), lines[start + (mark is not None) :]
    later = (i for i in _tracebacks(lines) if i and (lines[i].starts_entry or lines[i - 1].starts_entry))
    return before, lines[: None if mark is None else next(later, None)]  # a callback may log a traceback


def _start(lines: list[Line]) -> int:
    """Of the last traceback or logged error. An operator's error comes first, as it may quote the job's."""
    tracebacks = _tracebacks(lines)
    logged = [i for i, line in enumerate(lines) if line.starts_entry and re.match(LIKELY_TYPE, line.text)]
    operators = max(
        (i for i, line in enumerate(lines) if re.match(_OPERATORS_ERROR, line.text)), default=None
    )
    if operators is None or any(lines[i].starts_entry for i in tracebacks if i > operators):
        return max(tracebacks or logged, default=0)
    ends_a_traceback = operators and lines[operators - 1].text.startswith("  ")
    return max((i for i in tracebacks if i < operators and ends_a_traceback), default=operators)


def _unprefixed(line: str) -> Line:
    prefix = dated_prefix(line)
    return Line(line[prefix.end :], starts_entry=True) if prefix else Line(line)


def _label(text: str) -> str | None:
    """What stands before the first line of a traceback. None for any other line."""
    before, header, after = text.rpartition(HEADER)
    label = before.removesuffix("  + Exception Group ")
    return label if header and not after.strip() and len(label) <= _LONGEST_LABEL else None


def _without_labels(lines: list[Line]) -> list[Line]:
    """Drop what a container or a quote puts before each line, as seen on a traceback's first."""
    labels = (_label(line.text) for line in lines)
    label = next((label for label in labels if label and re.search(r"[\w>]", label)), "")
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
        if (label := _label(text)) is not None and "|" not in label and before.strip() not in SEPARATORS
    ]
