"""A log collector's export, such as CloudWatch's, in which a row is a line of a log and not a failure."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from .excerpt import excerpt
from .locations import LAYOUT, instance_at, loop_position, try_number_of
from .long_lines import regrouped
from .moments import is_day_first, moment_in_cell
from .records import Filter, Instance, Layout, Problems, SourceError, TaskHistory, by_task
from .try_logs import TryLog, history_of

_CHATTER = re.compile(
    r"""[\[\d].{0,120}?\b(?:INFO|DEBUG|\[info *\])|\[?(?:INFO|DEBUG)\b|\{.*"level": ?"info\""""
)
_WAYS_OUT = (
    "its rows are lines of a log, not one failure each. Export them with their log stream (@logStream), "
    f"named as {LAYOUT}; or, if each row is a failure, say so with --column error=HEADER"
)


def holds_log_lines(rows: Sequence[Mapping[str, str]], layout: Layout) -> bool:
    if "error" in layout.columns and "log_stream" not in layout.columns:
        return False
    if any("log_stream" in row or "ingested" in row for row in rows):
        return True
    return sum(map(_is_chatter, rows)) > len(rows) / 5


def _is_chatter(row: Mapping[str, str]) -> bool:
    """A row may also hold a whole log, which only begins so."""
    text = row.get("error", "")
    return "\n" not in text and (
        bool(_CHATTER.match(text)) or row.get("level", "").lower() in ("info", "debug")
    )


def histories(rows: Sequence[Mapping[str, str]], wanted: Filter, problems: Problems) -> Iterator[TaskHistory]:
    streams = defaultdict(list)
    for row in rows:
        streams[row.get("log_stream", "")].append(row)
    # By position too, as a loop's pass that is run again has a folder of its own.
    tasks: dict[tuple[Instance, str], dict[int, TryLog]] = defaultdict(dict)
    for name, lines in streams.items():
        folder, _, file = name.rpartition("/")
        if (instance := instance_at(folder)) and (number := try_number_of(file)) is not None:
            tasks[instance, loop_position(folder)][number] = TryLog(
                number, name, excerpt(regrouped(_in_order(lines)))
            )
        else:
            problems.add(name or "rows with no log stream", "not a task's log")
    if not tasks:
        raise SourceError(_WAYS_OUT)
    for runs in by_task(tasks, itemgetter(0)):
        for position, key in runs:
            logs = [log for _, log in sorted(tasks[key].items())]
            yield from history_of(key[0], logs, position, wanted, problems)


def _in_order(rows: list[Mapping[str, str]]) -> list[str]:
    """Logs Insights exports the newest line first. Lines of one millisecond keep their order."""
    timed = list(zip(_times([row.get("failed_at", "") for row in rows]), rows, strict=True))
    if timed[0][0] > timed[-1][0]:
        timed.reverse()
    return [f"{row.get('line', '')}\n" for _, row in sorted(timed, key=lambda pair: pair[0])]


def _times(cells: list[str]) -> Sequence[Any]:
    """Only to sort by. A spreadsheet's do not sort as text."""
    day_first = bool(is_day_first(cells))
    try:
        return [moment_in_cell(cell, day_first) for cell in cells]
    except ValueError:
        return cells
