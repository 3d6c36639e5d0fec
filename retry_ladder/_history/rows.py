"""A CSV or JSON Lines file, as people save one, turned into rows with known column names."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from .records import SourceError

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


def rows_of(path: Path) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Each row's line number, and its cells or what is wrong with it."""
    if path.stat().st_size > _LARGEST:
        raise SourceError(f"{path} is over 100 MB; split it")
    decoded = from_bytes(path.read_bytes()).best()
    if decoded is None:
        raise SourceError(f"{path} is not text; save it as CSV or JSON Lines")
    text = str(decoded)
    is_json = path.suffix in (".jsonl", ".ndjson") or text.lstrip().startswith("{")
    return _json_rows(text) if is_json else _csv_rows(text)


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
