"""A file of errors, one failed try a row."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from .._failure import TaskFailure
from .records import Filter, Instance, PastFailure, Problems, SourceError, Story, Waste
from .rows import rows_of

_YES = {"true", "t", "yes", "y", "1", "1.0", "success", "succeeded", "recovered", "retry"}
_NO = {"false", "f", "no", "n", "0", "0.0", "failed", "failure", "fail"}
_BLANK = {"", "unknown", "null", "none", "n/a", "na", "nan", "-"}


def read(path: Path, wanted: Filter, problems: Problems) -> Iterator[Story]:
    if wanted.since or wanted.until:
        raise SourceError("--since and --until need a logs folder or an API; a file of errors has no dates")
    instances: dict[object, tuple[Instance, list[PastFailure]]] = {}
    for line, row in rows_of(path):
        try:
            if isinstance(row, str):
                raise ValueError(row)
            instance, failure = _parsed(row)
        except ValueError as error:
            problems.add(f"{path.name}:{line}", error)
        else:
            if wanted.admits(instance.dag_id):
                is_identified = instance.run_id and instance.task_id
                instances.setdefault(instance if is_identified else line, (instance, []))[1].append(failure)
    if not instances:
        raise SourceError(f"{path} holds no errors" + "".join(f"; {first}" for first in problems.named[:1]))
    for instance, failures in instances.values():
        yield _story(instance, failures)


def _story(instance: Instance, rows: list[PastFailure]) -> Story:
    last = max(row.try_number for row in rows)
    last_success = max((row.try_number for row in rows if row.later_try_succeeded), default=0)

    def in_hindsight(row: PastFailure) -> PastFailure:
        if row.try_number < last_success:
            return row._replace(later_try_succeeded=True)
        if row.later_try_succeeded is False:
            return row._replace(waste=Waste(retries=max(last - row.try_number, 1)))
        return row

    failed = (row for row in rows if row.failure)  # a row with no error only tells of the success
    in_order = sorted(failed, key=lambda row: row.try_number)
    return Story(instance, tuple(map(in_hindsight, in_order)), max(last, 3))


def _parsed(row: Mapping[str, str]) -> tuple[Instance, PastFailure]:
    failure, succeeded = _failure(row), _answer(row, "later_try_succeeded")
    if not (failure or (succeeded and row.get("try_number"))):
        raise ValueError("it has no error")
    ids = row.get("dag_id"), row.get("run_id"), row.get("task_id")
    number, should_retry = _number(row, "try_number", 1), _answer(row, "should_retry")
    label = re.sub(r"[\s-]+", "_", row.get("category", "").lower())
    if label in ("retry", "fail"):  # an action, not a category
        label, should_retry = "", label == "retry"
    category = None if label.strip("_") in _BLANK else label
    past = PastFailure(number, failure, succeeded, Waste(), category, should_retry)
    return Instance(*ids, _number(row, "map_index", -1)), past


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
    with suppress(ValueError):
        if (value := float(row.get(column, str(default)).replace(",", "."))).is_integer():
            return int(value)
    raise ValueError(f"{column} is {row[column]!r}, not a whole number")
