"""A CSV or JSON Lines file, as people save one, turned into rows with known column names."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from .._support.decoding import decoded
from .columns import ERROR_COLUMNS, by_column, column_of
from .records import Layout, SourceError

_LARGEST = 100_000_000

FileRow: TypeAlias = tuple[
    int, dict[str, str] | str
]  # its line number, and its cells or what is wrong with it


class _Header(NamedTuple):
    delimiter: str
    position: int
    cells: list[str]
    columns: set[str]  # the known ones among them


def rows_of(path: Path, layout: Layout) -> Iterator[FileRow]:
    if path.stat().st_size > _LARGEST:
        raise SourceError(f"{path} is over 100 MB; split it")
    text = decoded(path.read_bytes(), layout.encoding).lstrip("\ufeff")
    is_json = path.suffix in (".jsonl", ".ndjson") or re.match(r"\s*(?:\{|\[\s*\{)", text)
    return (_json_rows if is_json else _csv_rows)(text, layout.columns)


def _json_rows(text: str, named: Mapping[str, str]) -> Iterator[FileRow]:
    headers: set[str] = set()
    for number, value in _json_values(text):
        if isinstance(value, dict):
            headers |= value.keys()
            yield number, by_column(value.items(), named)
        else:
            yield number, "not a JSON object on one line"
    _require(named, headers)


def _json_values(text: str) -> Iterator[tuple[int, object]]:
    """One a line; or those of a list, which `aws logs` keeps under `events`."""
    whole = _json(text)
    if isinstance(listed := whole.get("events") if isinstance(whole, dict) else whole, list):
        return enumerate(listed, 1)
    return ((number, _json(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _require(named: Mapping[str, str], headers: Iterable[str]) -> None:
    found = {column_of(header, named) for header in headers}
    for column in sorted(named.keys() - found):
        raise SourceError(f"--column {column}: the file has no column {named[column]!r}")


def _csv_rows(text: str, named: Mapping[str, str]) -> Iterator[FileRow]:
    csv.field_size_limit(_LARGEST)
    header = _header(text, named)
    _require(named, header.cells)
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
            yield reader.line_num, by_column(zip(header.cells, cells, strict=False), named)


def _header(text: str, named: Mapping[str, str]) -> _Header:
    """The early row, under some separator, that names the most known columns."""

    def merit(header: _Header) -> tuple[int, ...]:
        return len(header.columns), -header.position, len(header.cells), header.delimiter == ","

    early = (
        _Header(delimiter, position, cells, {column for cell in cells if (column := column_of(cell, named))})
        for delimiter in "|\t;,"
        for position, cells in enumerate(islice(_reader(text, delimiter), 30))
    )
    if candidates := [header for header in early if header.columns & ERROR_COLUMNS]:
        return max(candidates, key=merit)
    wanted = repr(named["error"]) if "error" in named else "`error` or `message`"
    advice = "a file must be CSV or JSON Lines; --column error=HEADER names the column, and see --encoding"
    raise SourceError(f"no header row names a column {wanted}; {advice}")


def _reader(text: str, delimiter: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
