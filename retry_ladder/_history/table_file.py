"""A file of errors, one failed try a row."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..combinators import TaskFailure
from .records import Filter, Instance, PastFailure, Problems, SourceError, Story, Waste
from .rows import rows_of

_ANSWERS = {
    **dict.fromkeys(
        ("true", "t", "yes", "y", "1", "1.0", "success", "succeeded", "recovered", "retry"), True
    ),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "failed", "failure", "fail"), False),
    **dict.fromkeys(("", "unknown", "null", "none", "n/a", "na", "nan", "-"), None),
}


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
        failures.sort(key=lambda failure: failure.try_number)
        last = failures[-1].try_number
        successes = [f.try_number for f in failures if f.later_try_succeeded]
        failures = [
            f._replace(later_try_succeeded=True) if f.try_number < max(successes, default=0) else f
            for f in failures
            if f.failure  # a row with no error only tells of the success
        ]
        futile = (Waste(max(last - f.try_number, 1) * (f.later_try_succeeded is False)) for f in failures)
        yield Story(
            instance, tuple(f._replace(waste=w) for f, w in zip(failures, futile, strict=True)), max(last, 3)
        )


def _parsed(row: Mapping[str, str]) -> tuple[Instance, PastFailure]:
    def answer(column: str) -> bool | None:
        if (said := row.get(column, "").lower()) not in _ANSWERS:
            raise ValueError(f"{column} is {row[column]!r}; write true, false or nothing")
        return _ANSWERS[said]

    def number(column: str, default: int) -> int:
        with suppress(ValueError):
            if (value := float(row.get(column, str(default)).replace(",", "."))).is_integer():
                return int(value)
        raise ValueError(f"{column} is {row[column]!r}, not a whole number")

    name, text = row.get("exception_type"), row.get("error", "")
    if not (name or text or (answer("later_try_succeeded") and row.get("try_number"))):
        raise ValueError("it has no error")
    is_whole = not name or text.startswith((f"{name}:", "Traceback"))
    whole = text if is_whole else f'  File "row", line 1\n{name}: {text}'  # a frame makes any name a class
    failure = TaskFailure.from_text(whole) if whole else None
    label: str | None = "_".join(re.split(r"[\s-]+", row.get("category", "").lower()))
    label = None if _ANSWERS.get(label or "", "named") is None else label
    should_retry = answer("should_retry")
    if label in ("retry", "fail"):
        label, should_retry = None, label == "retry"
    instance = Instance(row.get("dag_id"), row.get("run_id"), row.get("task_id"), number("map_index", -1))
    return instance, PastFailure(
        number("try_number", 1), failure, answer("later_try_succeeded"), Waste(), label, should_retry
    )
