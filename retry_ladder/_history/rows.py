"""A CSV or JSON Lines file, as people save one, turned into rows with known column names."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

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

Row: TypeAlias = tuple[int, dict[str, str] | str]  # its line number, and its cells or what is wrong with it


class _Header(NamedTuple):
    delimiter: str
    position: int
    cells: list[str]
    columns: set[str]  # the known ones among them


def rows_of(path: Path) -> Iterator[Row]:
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


def _json_rows(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, _named(list(json.loads(line).items()))
            except (ValueError, AttributeError):
                yield number, "not a JSON object on one line"


def _csv_rows(text: str) -> Iterator[Row]:
    csv.field_size_limit(_LARGEST)
    header = _header(text)
    reader = _reader(text, header.delimiter, strict=True)
    for position in count():
        start = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield start, f"a stray or unclosed quote hides the rows up to line {reader.line_num}"
            continue
        if position <= header.position or cells == header.cells or not "".join(cells).strip():
            continue
        if "".join(cells[len(header.cells) :]).strip():
            advice = f"quote text that holds {header.delimiter!r}"
            yield reader.line_num, f"more cells than the header's {len(header.cells)}; {advice}"
        else:
            yield reader.line_num, _named(list(zip(header.cells, cells, strict=False)))


def _header(text: str) -> _Header:
    """The early row, under some separator, that names the most known columns."""

    def merit(header: _Header) -> tuple[int, ...]:
        return len(header.columns), -header.position, len(header.cells), header.delimiter == ","

    early = (
        _Header(delimiter, position, cells, set(filter(None, map(_column, cells))))
        for delimiter in "|\t;,"
        for position, cells in enumerate(islice(_reader(text, delimiter), 30))
    )
    if candidates := [header for header in early if header.columns & {"error", "exception_type"}]:
        return max(candidates, key=merit)
    raise SourceError("no header row names a column `error` or `message`; a file must be CSV or JSON Lines")


def _reader(text: str, delimiter: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
