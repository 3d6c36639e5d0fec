"""An Airflow 3 logs folder: dag_id=D/run_id=R/task_id=T/[map_index=N/]attempt=K.log, in JSON lines."""

import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeAlias

from .events import LAST_EVENTS, Ending, Event, ending, is_failure, may_matter
from .records import Attempt, Filter, Instance, Part, Problems, SourceError, Story, story

BATCH = 500  # task instances in a part
_FOLDER = re.compile(r"dag_id=([^/]+)/run_id=([^/]+)/task_id=([^/]+)(?:/map_index=(-?\d+))?$")
_FILE = re.compile(r"attempt=(\d+)\.log")
_NOT_TASKS = ("dag_processor", "dag_processor_manager", "scheduler")

_TaskLogs: TypeAlias = tuple[Instance, dict[int, str]]  # a task instance, and its log files by try number


def parts(root: Path, wanted: Filter, problems: Problems) -> list[Part]:
    root = root.absolute()
    if not (tasks := list(_tasks(root, wanted, problems))):
        which = " for that DAG" if wanted.dags else ""
        layout = "dag_id=D/run_id=R/task_id=T/attempt=K.log"
        raise SourceError(f"{root} holds no task logs{which}, laid out as {layout}")
    batches = (tasks[start : start + BATCH] for start in range(0, len(tasks), BATCH))
    return [partial(_stories, root, batch, wanted) for batch in batches]


def _tasks(root: Path, wanted: Filter, problems: Problems) -> Iterator[_TaskLogs]:
    def note(error: OSError) -> None:
        problems.add(error.filename, error.strerror)

    for folder, folders, files in os.walk(root, followlinks=True, onerror=note):
        folders[:] = sorted(name for name in folders if _is_entered(folder, name, wanted))
        place, logs = _FOLDER.search(folder), {}
        for name in sorted(files):
            path = os.path.join(folder, name)
            if place and (numbered := _FILE.fullmatch(name)):
                logs[int(numbered[1])] = path
            elif ".log.trigger." not in name:
                problems.add(os.path.relpath(path, root), "not a task's log")
        if place and logs:
            yield Instance(place[1], place[2], place[3], int(place[4] or -1)), logs


def _is_entered(parent: str, name: str, wanted: Filter) -> bool:
    is_dag = name.startswith("dag_id=")
    if name in _NOT_TASKS or (is_dag and not wanted.admits(name.removeprefix("dag_id="))):
        return False
    # Only a link to a DAG's folder is followed, so none leads in a circle.
    return (is_dag and "dag_id=" not in parent) or not os.path.islink(f"{parent}/{name}")


def _stories(root: Path, tasks: list[_TaskLogs], wanted: Filter, problems: Problems) -> Iterator[Story]:
    for instance, logs in tasks:
        attempts = list(_attempts(logs, root, problems))
        if wanted.admits(instance.dag_id, attempts[-1].start):
            yield story(instance, attempts)


def _attempts(logs: dict[int, str], root: Path, problems: Problems) -> Iterator[Attempt]:
    runs_python = False
    for number, path in sorted(logs.items()):
        log = _Log(path)
        try:
            end = ending(log.events())
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            end, log.trouble = Ending("unfinished"), log.trouble or f"unreadable ({type(error).__name__})"
        if log.trouble:
            problems.add(os.path.relpath(path, root), log.trouble)
            if end.state == "success":  # the damaged line may have been its failure
                end = Ending("unfinished")
        runs_python = runs_python or end.runs_python
        # A skip with no message logs what a success does, except for the operator's own last line.
        is_bare_skip = end.state == "success" and runs_python and not end.returned
        yield Attempt(number, "skipped" if is_bare_skip else end.state, end.failure, log.start, log.end)


class _Log:
    """One pass over a file, which notes its times and any damage on the way."""

    def __init__(self, path: str) -> None:
        self.path, self.trouble = path, ""
        self.start: datetime | None = None
        self.end: datetime | None = None

    def events(self) -> Iterator[Event]:
        with open(self.path, "rb") as lines:
            first = last = lines.readline()
            if not first.lstrip().startswith(b"{"):
                self.trouble = "not JSON lines, as Airflow 3 writes them" if first else "empty"
                return
            lines.seek(0)
            for line in _worth_parsing(lines):
                last = line
                if event := self._parsed(line):
                    yield event
        self.start, self.end = (_time(self._parsed(line)) for line in (first, last))

    def _parsed(self, line: bytes) -> Event | None:
        try:
            event = json.loads(line)
        except ValueError:
            self.trouble = "torn; the rest of it was read"
            return None
        if isinstance(event, dict) and "event" in event:
            return event
        self.trouble = "not an Airflow log"
        return None


def _worth_parsing(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Those that tell how a try went or are torn, the last, and around a failure those of its output."""
    recent: deque[bytes] = deque(maxlen=LAST_EVENTS)
    still_wanted = 0
    for line in filter(bytes.strip, lines):
        if is_failure(line):
            yield from recent
            recent.clear()
            still_wanted = LAST_EVENTS
        if line.startswith(b"{") and (still_wanted or not line.rstrip().endswith(b"}")):
            still_wanted = max(still_wanted - 1, 0)
            yield line
        elif line.startswith(b"{"):
            if len(recent) == LAST_EVENTS and may_matter(recent[0]):
                yield recent[0]
            recent.append(line)
    yield from (line for line in list(recent)[:-1] if may_matter(line))
    yield from list(recent)[-1:]


def _time(event: Event | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat((event or {})["timestamp"])
    except (KeyError, TypeError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)
