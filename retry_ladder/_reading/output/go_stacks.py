"""Errors as Go programs such as Sling print them: a line for each caller that wrapped it, and the cause last.

fatal:
--- task_run.go:155 Execute ---
~ could not read from the source
read tcp 192.0.2.1:5432: i/o timeout
"""

import re
from collections.abc import Sequence

from ..lines import Line
from ..tracebacks import is_frame, message_at
from ..wording import complains

CANCELLED = "context canceled"  # what the other goroutines say once one has failed
_WRAPPER = "~ "
_FRAME = r"--- \S+\.go:\d+ .*---\s*$"
_HEADING = r"(?i)(?:fatal|error):\s*$"
_LONGEST = 100  # lines


def stack_at(lines: Sequence[Line], start: int) -> tuple[list[str], int] | None:
    """Its messages, outermost first, and where it ends."""
    has_heading = bool(re.match(_HEADING, lines[start].text or f"{lines[start].level}:"))
    first = start + has_heading
    if first == len(lines) or not _is_mark(lines[first]):
        return None
    marks = _marks(lines, first)
    messages = [
        lines[at].text.removeprefix(_WRAPPER).strip() for at in marks if lines[at].text.startswith(_WRAPPER)
    ]
    if not (has_heading or len(messages) < len(marks) or any(map(complains, messages[:5]))):
        return None  # a plan or a diff, which marks its changes so
    end = marks[-1] + 1
    if end < len(lines) and _is_plain(lines[end]):
        cause, end = message_at(lines, end, lines[end].text)
        messages.append(cause)
    return (messages, end) if messages else None


def _marks(lines: Sequence[Line], first: int) -> list[int]:
    """Where its wrappers and frames are. A wrapper that ends in a colon quotes something, such as a query."""
    marks = [first]
    for at in range(first + 1, min(first + _LONGEST, len(lines))):
        if _is_mark(lines[at]):
            marks.append(at)
        elif lines[at].starts_entry or (lines[at].text.strip() and not lines[marks[-1]].text.endswith(":")):
            break
    return marks


def _is_mark(line: Line) -> bool:
    return line.level != "info" and (line.text.startswith(_WRAPPER) or bool(re.match(_FRAME, line.text)))


def _is_plain(line: Line) -> bool:
    return bool(line.text.strip()) and not (line.level or is_frame(line))
