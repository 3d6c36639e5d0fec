"""A CSV or JSON Lines file of errors, one failed try a row."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from ..combinators import TaskFailure
from .records import Filter, Instance, PastFailure, Problems, SourceError, Story, Waste

_LARGEST = 100_000_000
_COLUMNS = {
    "error": "error message error_message exception exception_message exc_value traceback text",
    "exception_type": "exception_type type class error_type exception_class exc_type",
    "later_try_succeeded": "later_try_succeeded recovered outcome",
    "category": "category label",
    "should_retry": "should_retry",
    "dag_id": "dag_id dag",
    "run_id": "run_id dag_run_id",
    "task_id": "task_id task",
    "map_index": "map_index",
    "try_number": "try_number try attempt",
}
_NAMES = {spelling: column for column, spellings in _COLUMNS.items() for spelling in spellings.split()}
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
    if path.stat().st_size > _LARGEST:
        raise SourceError(f"{path} is over 100 MB; split it")
    decoded = from_bytes(path.read_bytes()).best()
    if decoded is None:
        raise SourceError(f"{path} is not text; save it as CSV or JSON Lines")
    text = str(decoded)
    instances: dict[object, tuple[Instance, list[PastFailure]]] = {}
    for line, row in (
        _json_rows if path.suffix in (".jsonl", ".ndjson") or text.lstrip().startswith("{") else _csv_rows
    )(text):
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


def _column(header: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return _NAMES.get("_".join(re.findall(r"[a-z]+", spaced.lower())))


def _named(pairs: list[tuple[str, object]]) -> dict[str, str]:
    """A column's own name beats another spelling. Beside a message, `exception` may hold just the class."""
    cells = [(header, "" if value is None else str(value).strip()) for header, value in pairs]
    filled = [(column, header, cell) for header, cell in cells if cell and (column := _column(header))]
    filled.sort(key=lambda found: found[1].strip().lower() == found[0])
    row = {column: cell for column, _, cell in filled}
    texts = sorted((cell for column, _, cell in filled if column == "error"), key=lambda cell: " " in cell)
    return row | ({"error": ": ".join(texts)} if texts else {})


def _json_rows(text: str) -> Iterator[tuple[int, dict[str, str] | str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, _named(list(json.loads(line).items()))
            except (ValueError, AttributeError):
                yield number, "not a JSON object on one line"


def _csv_rows(text: str) -> Iterator[tuple[int, dict[str, str] | str]]:
    csv.field_size_limit(_LARGEST)

    def rows(delimiter: str, strict: bool = False) -> Any:
        return csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
        )

    # The header is the early row, under some separator, that names the most known columns.
    candidates = (
        (len(columns), len(cells), -position, delimiter)
        for delimiter in "|\t;,"
        for position, cells in enumerate(islice(rows(delimiter), 30))
        if (columns := set(filter(None, map(_column, cells)))) & {"error", "exception_type"}
    )
    if not (
        best := max(
            candidates, key=lambda found: (found[0], found[2], found[1], found[3] == ","), default=None
        )
    ):
        raise SourceError(
            "no header row names a column `error` or `message`; a file must be CSV or JSON Lines"
        )
    header = next(islice(rows(best[3]), -best[2], None))
    reader = rows(best[3], strict=True)
    for position in count():
        start = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield start, f"a stray or unclosed quote hides the rows up to line {reader.line_num}"
            continue
        if position <= -best[2]:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield (
                reader.line_num,
                f"more cells than the header's {len(header)}; quote text that holds {best[3]!r}",
            )
        elif any(cell.strip() for cell in cells) and cells != header:
            yield reader.line_num, _named(list(zip(header, cells, strict=False)))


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
