"""A table as the terminal and the page share it, and how its cells are spelled."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from .._redaction import redact_line
from .._support import in_words


class Link(NamedTuple):
    name: str
    location: str | None  # a URL, a log's path, or a file's line

    @property
    def href(self) -> str | None:
        if self.location and self.location.startswith("/"):
            return Path(self.location).as_uri()
        return self.location if self.location and self.location.startswith(("http://", "https://")) else None


class Row(NamedTuple):
    cells: list[Any]
    tries: tuple[Link, ...] = ()


class Section(NamedTuple):
    title: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    is_a_list: bool = True  # and so may be cut short


def task_name(task: dict[str, Any]) -> str:
    name = " / ".join(filter(None, (task["dag_id"], task["run_id"], task["task_id"]))) or "(unnamed)"
    name += f", pass {task['loop_pass']}" if task.get("loop_pass") else ""
    return redact_line(name + (f" [{task['map_index']}]" if task["map_index"] >= 0 else ""))


def link_to(task: dict[str, Any]) -> Link:
    return Link(f"{task_name(task)}, try {task['try_number']}", task["link"])


def span(seconds: float) -> str:
    hours = round(seconds / 3600)
    return f"{hours:,} h" if hours >= 100 else in_words(timedelta(seconds=seconds))


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def without_zero_columns(section: Section) -> Section:
    kept = [at for at in range(len(section.header)) if any(row.cells[at] != 0 for row in section.rows)]

    def picked(cells: Sequence[Any]) -> list[Any]:
        return [cells[at] for at in kept]

    rows = [row._replace(cells=picked(row.cells)) for row in section.rows]
    return section._replace(header=picked(section.header), rows=rows)
