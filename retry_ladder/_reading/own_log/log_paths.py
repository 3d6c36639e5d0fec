"""Where this try's log may be. The scheduler renders the template, from more than a worker is told."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

_UNKNOWN = "\0"  # stands for any text in a name; no path holds it
_DEEPEST = 4  # folders of loops and mapped tasks, one inside another


def log_paths(context: Mapping[str, Any]) -> list[str]:
    """The files that fit. There are several if a loop or the template leaves a part of the name open."""
    from airflow.sdk.configuration import conf

    folder = os.path.expanduser(conf.get("logging", "base_log_folder"))
    template = conf.get("logging", "log_filename_template")
    names = {name for position in _positions(context["ti"]) for name in _names(template, context, position)}
    patterns = (re.sub(f"{_UNKNOWN}+", "*", glob.escape(os.path.join(folder, name))) for name in names)
    return sorted({os.path.normpath(path) for pattern in patterns for path in glob.glob(pattern)})


def _positions(instance: Any) -> Iterator[str]:
    """In a loop, Airflow 3.4 adds folders such as `pass=2.3/map=0`. A task knows only the last index."""
    yield ""
    index = getattr(instance, "region_index", None)
    if index is not None and index >= 0:
        for depth in range(_DEEPEST):
            for fork in ("", f".{_UNKNOWN}"):
                yield f"{_UNKNOWN}={_UNKNOWN}/" * depth + f"{_UNKNOWN}={index}{fork}"


def _names(template: str, context: Mapping[str, Any], position: str) -> Iterator[str]:
    for name in _rendered(template, context, position):
        folder, file = os.path.split(name)
        yield name if "log_position" in template else os.path.join(folder, position, file)


def _rendered(template: str, context: Mapping[str, Any], position: str) -> Iterator[str]:
    instance, run = context["ti"], context.get("dag_run")
    dates = {name: getattr(run, name, None) for name in ("data_interval_start", "data_interval_end")}
    dates["logical_date"] = getattr(run, "logical_date", None) or getattr(run, "run_after", None)
    values = {name: date.isoformat() if date else "" for name, date in dates.items()}
    known = {"try_number": instance.try_number, "log_position": position}
    if "{{" not in template:
        ids = {name: getattr(instance, name) for name in ("dag_id", "task_id", "run_id")}
        yield template.format(**ids, **values, **known)
        return
    from jinja2 import Template, TemplateError

    # Airflow 3.3 gives a template only `ti`, so the other names come out empty.
    for names in ({}, {"ts": values["logical_date"], **known}):
        with suppress(TemplateError):
            yield Template(template).render(ti=_row(instance, run), **names)


def _row(instance: Any, run: Any) -> "_Unknown":
    """The task instance as the scheduler has it, as far as a worker can tell."""

    def told(source: Any, *names: str) -> dict[str, Any]:
        return {name: getattr(source, name) for name in names if hasattr(source, name)}

    dates = told(run, "logical_date", "run_after")
    dag_run = _Unknown(**dates, **told(run, "dag_id", "run_id", "data_interval_start", "data_interval_end"))
    ids = told(instance, "id", "dag_id", "task_id", "run_id", "map_index", "try_number")
    return _Unknown(**ids, **dates, dag_run=dag_run)


class _Unknown:
    """A value that only the scheduler has, but for the attributes given, and whatever is made of it."""

    def __init__(self, **known: object) -> None:
        vars(self).update(known)

    def __getattr__(self, name: str) -> "_Unknown":
        return _Unknown()

    def __call__(self, *_: object, **__: object) -> "_Unknown":
        return self

    def __str__(self) -> str:
        return _UNKNOWN
