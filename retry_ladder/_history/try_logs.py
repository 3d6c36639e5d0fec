"""A task instance's history, from the log of each of its tries, whichever Airflow wrote them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

from .events import Ending, ending
from .json_log import JsonLog
from .records import Attempt, Filter, Instance, Problems, TaskHistory, task_history
from .text_log import read_text_log

_CLOCKS_APART = timedelta(hours=1)  # as two workers' may be, or local times around a change of the clocks


class TryLog(NamedTuple):
    number: int
    name: str  # for a message about it
    lines: Iterable[str]
    link: str | None = None


class TryReading(NamedTuple):
    ending: Ending
    start: datetime | None = None
    end: datetime | None = None
    is_foreign: bool = False


def history_of(
    instance: Instance, logs: Sequence[TryLog], wanted: Filter, problems: Problems
) -> Iterator[TaskHistory]:
    """One, unless the filter leaves it out."""
    attempts = list(_attempts(logs, problems))
    if wanted.admits(instance.dag_id, attempts[-1].start):
        yield task_history(instance, attempts)


def read_try(lines: Iterable[str]) -> TryReading:
    try:
        return _read(iter(lines))
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        return _foreign(f"unreadable ({type(error).__name__})")


def _read(lines: Iterator[str]) -> TryReading:
    # Airflow puts lines with three stars above a log that is downloaded.
    first = next((line for line in lines if line.strip() and not line.startswith("*** ")), None)
    if first is None:
        return _foreign("empty")
    if not (first := first.lstrip("\ufeff \t")).startswith("{"):
        found = read_text_log(chain([first], lines))
        return TryReading(*found) if found else _foreign("no line of Airflow's says how this try went")
    log = JsonLog()
    end = ending(log.events(first, lines))
    if log.trouble:  # the damaged line may have been its failure
        end = end._replace(state="unfinished" if end.state == "success" else end.state, trouble=log.trouble)
    return TryReading(end, end.restarted_at or log.start, log.end, is_foreign=not log.has_events)


def _foreign(why: str) -> TryReading:
    return TryReading(Ending("unfinished", trouble=why), is_foreign=True)


def _attempts(logs: Sequence[TryLog], problems: Problems) -> Iterator[Attempt]:
    runs_python, latest_start, leeway = False, None, _CLOCKS_APART
    for log in logs:
        end, start, stop, is_foreign = read_try(log.lines)
        problems.logs += 1
        problems.foreign_logs += is_foreign
        if stop and latest_start and latest_start - stop > leeway:
            problems.add(log.name, "left by an earlier run with the same ID")
            continue
        latest_start, leeway = start or latest_start, timedelta() if end.restarted_at else leeway
        if end.trouble:
            problems.add(log.name, end.trouble)
        runs_python = runs_python or end.runs_python
        # A skip with no message logs what a success does, except for the operator's own last line.
        is_bare_skip = end.state == "success" and runs_python and not end.returned
        named = {"operator": end.failure.operator} if end.failure and end.failure.operator else {}
        told = end.failed_at, {**named, **end.facts}, end.logged, log.link
        yield Attempt(
            log.number, "skipped" if is_bare_skip else end.state, end.failure, start, stop, False, *told
        )
