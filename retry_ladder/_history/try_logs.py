"""A task instance's history, from the log of each of its tries, whichever Airflow wrote them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple, TypeAlias

from .attempts import Attempt
from .events import Ending, ending
from .json_log import JsonLog
from .records import Filter, Instance, Problems, TaskHistory, task_history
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


_ReadLogs: TypeAlias = list[tuple[TryLog, TryReading]]


def history_of(
    instance: Instance, logs: Sequence[TryLog], position: int, wanted: Filter, problems: Problems
) -> Iterator[TaskHistory]:
    """The run's, and then that of each deleted run with the same ID that left a failed try behind."""
    read = [(log, read_try(log.lines)) for log in logs]
    problems.logs += len(read)
    problems.foreign_logs += sum(reading.is_foreign for _, reading in read)
    for age, run in enumerate(_by_run(read)):
        if age and not any(reading.ending.state == "failed" for _, reading in run):
            for log, _ in run:
                problems.add(log.name, "left by an earlier run with the same ID")
            continue
        history = task_history(instance, list(_attempts(run, problems)), position)._replace(
            is_deleted=age > 0
        )
        yield history if wanted.admits(instance.dag_id, history.tries[-1].start) else history.left_out()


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


def _by_run(read: _ReadLogs) -> Iterator[_ReadLogs]:
    """The latest first. A try that ended before an earlier one began is an older run's."""
    while read:
        own: _ReadLogs = []
        older: _ReadLogs = []
        latest_start, leeway = None, _CLOCKS_APART
        for log, reading in read:
            if reading.end and latest_start and latest_start - reading.end > leeway:
                older.append((log, reading))
                continue
            own.append((log, reading))
            latest_start = reading.start or latest_start
            leeway = timedelta() if reading.ending.restarted_at else leeway
        yield own
        read = older


def _attempts(read: _ReadLogs, problems: Problems) -> Iterator[Attempt]:
    runs_python = False
    for log, (end, start, stop, _) in read:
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
