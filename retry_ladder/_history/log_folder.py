"""A logs folder, in the default layout of Airflow 2.3 and later, or in the one before."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import TextIO, TypeAlias

from .excerpt import excerpt
from .locations import LAYOUT, instance_at, try_number_of
from .long_lines import chunks_of
from .records import Filter, Instance, Part, Problems, SourceError, TaskHistory, by_task
from .try_logs import TryLog, history_of

BATCH = 500  # task instances in a part, and then the rest of the last task's
_NOT_TASKS = ("dag_processor", "dag_processor_manager", "scheduler")
_BESIDE_A_LOG = re.compile(r"\.log\.(?:trigger|SchedulerJob)\.")

_TaskLogs: TypeAlias = tuple[Instance, dict[int, str]]  # a task instance, and its log files by try number


def parts(root: Path, wanted: Filter, problems: Problems) -> list[Part]:
    root = root.resolve()
    if not (tasks := list(_tasks(root, wanted, problems))):
        which = " for that DAG" if wanted.dags else ""
        raise SourceError(f"{root} holds no task logs{which}, laid out as {LAYOUT}")
    batches: list[list[tuple[int, _TaskLogs]]] = [[]]
    for runs in by_task(tasks, itemgetter(0)):
        if len(batches[-1]) >= BATCH:
            batches.append([])
        batches[-1] += runs
    return [partial(_histories, root, batch, wanted) for batch in batches]


def _tasks(root: Path, wanted: Filter, problems: Problems) -> Iterator[_TaskLogs]:
    def note(error: OSError) -> None:
        problems.add(error.filename, error.strerror)

    seen = set()
    for folder, folders, files in os.walk(root, followlinks=True, onerror=note):
        entered = (name for name in folders if _is_entered(folder, name, wanted))
        folders[:] = sorted(
            entered, key=lambda name: ("dag_id=" in name and os.path.islink(f"{folder}/{name}"), name)
        )
        instance, logs = instance_at(folder), dict[int, str]()
        if instance and files:
            found = os.stat(folder)  # a link may lead to a folder that is also reached by its own name
            if (identity := (found.st_dev, found.st_ino or folder)) in seen:
                continue
            seen.add(identity)
        for name in sorted(files):
            path = os.path.join(folder, name)
            if instance and (number := try_number_of(name)) is not None:
                logs.setdefault(number, path)  # the plain file, if it was kept beside its .gz
            elif not _BESIDE_A_LOG.search(name):
                problems.add(os.path.relpath(path, root), "not a task's log")
        if instance and logs and wanted.admits(instance.dag_id):
            yield instance, logs


def _is_entered(parent: str, name: str, wanted: Filter) -> bool:
    is_dag = name.startswith("dag_id=")
    if name in _NOT_TASKS or (is_dag and not wanted.admits(name.removeprefix("dag_id="))):
        return False
    # Only a link to a DAG's folder is followed, so none leads in a circle.
    return (is_dag and "dag_id=" not in parent) or not os.path.islink(f"{parent}/{name}")


def _histories(
    root: Path, tasks: list[tuple[int, _TaskLogs]], wanted: Filter, problems: Problems
) -> Iterator[TaskHistory]:
    for position, (instance, paths) in tasks:
        logs = [
            TryLog(number, path[len(str(root)) :].lstrip("/"), _lines(path), path)
            for number, path in sorted(paths.items())
        ]
        yield from history_of(instance, logs, position, wanted, problems)


def _lines(path: str) -> Iterator[str]:
    try:
        with _opened(path) as file:
            yield from excerpt(chunks_of(file))
    except (EOFError, zlib.error) as error:
        raise gzip.BadGzipFile from error


def _opened(path: str) -> TextIO:
    opener = gzip.open if path.endswith(".gz") else open
    return opener(path, "rt", encoding="utf-8", errors="replace", newline="\n")
