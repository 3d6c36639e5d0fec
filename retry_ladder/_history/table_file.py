"""A file of errors, one failed try a row."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from operator import itemgetter
from pathlib import Path

from .._task_failure import TaskFailure
from . import log_export
from .attempts import Attempt
from .moments import is_day_first, moment_in_cell
from .records import Filter, Instance, Layout, PastFailure, Problems, SourceError, TaskHistory, Waste, by_task
from .rows import rows_of

_YES = {"true", "t", "yes", "y", "1", "1.0", "success", "succeeded", "recovered", "retry"}
_NO = {"false", "f", "no", "n", "0", "0.0", "failed", "failure", "fail"}
_BLANK = {"", "unknown", "null", "none", "n/a", "#n/a", "na", "nan", "-"}
_NOT_FAILURES = {
    "success",
    "skipped",
    "upstream_failed",
    "removed",
    "running",
    "queued",
    "scheduled",
    "deferred",
}


def read(path: Path, wanted: Filter, layout: Layout, problems: Problems) -> Iterator[TaskHistory]:
    if wanted.since or wanted.until:
        raise SourceError("--since and --until need a logs folder or an API; a file of errors has no dates")
    rows = list(rows_of(path, layout))
    sound = [row for _, row in rows if not isinstance(row, str)]
    for line, row in rows:
        if isinstance(row, str):
            problems.add(f"{path.name}:{line}", row)
    if log_export.holds_log_lines(sound, layout):
        return log_export.histories(sound, wanted, problems)
    return _histories(path, [(line, row) for line, row in rows if not isinstance(row, str)], wanted, problems)


def _histories(
    path: Path, rows: list[tuple[int, dict[str, str]]], wanted: Filter, problems: Problems
) -> Iterator[TaskHistory]:
    instances: dict[object, tuple[Instance, list[PastFailure]]] = {}
    day_first = is_day_first(row.get("failed_at", "") for _, row in rows)
    for line, row in rows:
        link = f"{path.name}:{line}"
        try:
            instance, failure = _parsed(row)
        except ValueError as error:
            problems.add(link, error)
            continue
        if wanted.admits(instance.dag_id):
            failed_at, trouble = _failed_at(row.get("failed_at", ""), day_first)
            if trouble:
                problems.add(link, trouble)
            key = instance if instance.run_id and instance.task_id else line
            instances.setdefault(key, (instance, []))[1].append(
                failure._replace(link=link, failed_at=failed_at)
            )
    if not any(past.failure for _, some in instances.values() for past in some):
        raise SourceError(f"{path} holds no errors" + "".join(f"; {first}" for first in problems.named[:1]))
    for runs in by_task(instances.values(), itemgetter(0)):
        for position, (instance, failures) in runs:
            yield _history(instance, failures, position)


def _history(instance: Instance, rows: list[PastFailure], position: int) -> TaskHistory:
    last = max(row.try_number for row in rows)
    last_success = max((row.try_number for row in rows if row.later_try_succeeded), default=0)
    # With no numbers to order them by, a row of success is taken to be the task's last.
    ends_well = any(row.later_try_succeeded and not row.failure and row.try_number == last for row in rows)
    ends_badly = any(row.facts.get("state") == "failed" and row.try_number == last for row in rows)

    def in_hindsight(row: PastFailure) -> PastFailure:
        if row.try_number < last_success or ends_well:
            return row._replace(later_try_succeeded=True)
        if row.later_try_succeeded is False or (
            ends_badly and not row.later_try_succeeded and row.try_number < last
        ):
            return row._replace(later_try_succeeded=False, waste=Waste(retries=max(last - row.try_number, 1)))
        return row

    failed = (row for row in rows if row.failure)  # a row with no error only tells of the success
    in_order = sorted(failed, key=lambda row: row.try_number)
    failures = tuple(map(in_hindsight, in_order))
    tries = [
        Attempt(past.try_number, "failed", past.failure, failed_at=past.failed_at, max_tries=max(last, 3))
        for past in failures
    ]
    if successes := [row for row in rows if row.later_try_succeeded]:
        end = max((row.failed_at for row in successes if row.failed_at), default=None)
        tries.append(Attempt(last + 1, "success", end=end))
    elif tries and (ends_badly or any(past.later_try_succeeded is False for past in failures)):
        tries[-1] = tries[-1]._replace(is_last=True)
    return TaskHistory(instance, failures, tuple(tries), position)


def _parsed(row: Mapping[str, str]) -> tuple[Instance, PastFailure]:
    failure, state = _failure(row), re.sub(r"[\s-]+", "_", row.get("state", "").lower())
    succeeded = _answer(row, "later_try_succeeded") if "later_try_succeeded" in row else _by_state(row, state)
    if not (failure or state in _NOT_FAILURES or (succeeded and row.get("try_number"))):
        raise ValueError("it has no error")
    ids = row.get("dag_id"), row.get("run_id"), row.get("task_id")
    number, should_retry = _number(row, "try_number", 1), _answer(row, "should_retry")
    label = re.sub(r"[\s-]+", "_", row.get("category", "").lower())
    if label in ("retry", "fail"):  # an action, not a category
        label, should_retry = "", label == "retry"
    category = None if label.strip("_") in _BLANK else label
    past = PastFailure(number, failure, succeeded, Waste(), category, should_retry)
    past = past._replace(facts=_facts(row) | {"state": state})
    return Instance(*ids, _number(row, "map_index", -1)), past


def _failed_at(cell: str, day_first: bool | None) -> tuple[datetime | None, str]:
    """And why it is unknown, if the cell is not empty. The rest of the row counts even so."""
    try:
        return None if cell.lower() in _BLANK else moment_in_cell(cell, day_first), ""
    except ValueError as error:
        return None, f"failed_at is {cell!r}, {error}; write it as YYYY-MM-DD HH:MM"


def _by_state(row: Mapping[str, str], state: str) -> bool | None:
    """With a try's number, `failed` is said of that try alone. With none, it is how the task ended."""
    if state in ("success", "succeeded"):
        return True
    return False if state == "failed" and row.get("try_number", "").lower() in _BLANK else None


def _facts(row: Mapping[str, str]) -> dict[str, object]:
    facts: dict[str, object] = (
        {"tags": re.findall(r"[^\s,;|\[\]'\"][^,;|\[\]'\"]*", row["tags"])} if "tags" in row else {}
    )
    return facts | {
        name: row[name] for name in ("operator", "owner") if row.get(name, "").lower() not in _BLANK
    }


def _failure(row: Mapping[str, str]) -> TaskFailure | None:
    name, text = row.get("exception_type"), row.get("error", "")
    if name and not text.startswith((f"{name}:", "Traceback")):
        text = f'  File "row", line 1\n{name}: {text}'  # a frame makes any name a class
    return TaskFailure.from_text(text) if text else None


def _answer(row: Mapping[str, str], column: str) -> bool | None:
    said = row.get(column, "").lower()
    if said not in _YES | _NO | _BLANK:
        raise ValueError(f"{column} is {row[column]!r}; write true, false or nothing")
    return None if said in _BLANK else said in _YES


def _number(row: Mapping[str, str], column: str, default: int) -> int:
    if row.get(column, "").lower() in _BLANK:
        return default
    with suppress(ValueError):
        if (value := float(row[column].replace(",", "."))).is_integer():
            return int(value)
    raise ValueError(f"{column} is {row[column]!r}, not a whole number")
