"""Which of an export's columns hold what, by their headers."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

_SPELLINGS = {
    "error": "error message error_message exception exception_message exc_value traceback text",
    "exception_type": "exception_type type class error_type exception_class exc_type",
    "later_try_succeeded": "later_try_succeeded recovered outcome",
    "state": "state status task_state",
    "category": "category label",
    "should_retry": "should_retry",
    "dag_id": "dag_id dag",
    "run_id": "run_id dag_run_id",
    "task_id": "task_id task",
    "map_index": "map_index",
    "try_number": "try_number try attempt",
    "operator": "operator operator_name task_type",
    "tags": "tags dag_tags",
    "owner": "owner owners team",
    "failed_at": "failed_at end_date timestamp",
    # Sentry's
    "value": "error_value exception_value",
    "title": "title",
    # A log collector's
    "log_stream": "log_stream log_stream_name logstream",
    "level": "level levelname",
    "ingested": "ingestion_time",
}
_NAMES = {spelling: column for column, spellings in _SPELLINGS.items() for spelling in spellings.split()}
COLUMNS = tuple(name for name in _SPELLINGS if name not in ("value", "title", "level", "ingested"))
ERROR_COLUMNS = frozenset({"error", "exception_type", "value", "title"})


def column_of(header: str, named: Mapping[str, str]) -> str | None:
    """A column that the user has named has no other spelling."""
    for column, given in named.items():
        if header.strip().casefold() == given.strip().casefold():
            return column
    usual = _by_spelling(header)
    return None if usual in named or ("error" in named and usual in ("value", "title")) else usual


@cache
def _by_spelling(header: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return _NAMES.get("_".join(re.findall(r"[a-z]+", spaced.lower())))


def by_column(pairs: Iterable[tuple[str, object]], named: Mapping[str, str]) -> dict[str, str]:
    """A column's own name beats another spelling. Beside a message, `exception` may hold just the class."""
    cells = [(header, "" if value is None else str(value).rstrip()) for header, value in pairs]
    filled = [
        (column, header, cell) for header, cell in cells if cell and (column := column_of(header, named))
    ]
    filled.sort(key=lambda found: found[1].strip().lower() == found[0])
    row = {column: cell.lstrip() for column, _, cell in filled}
    texts = sorted((cell for column, _, cell in filled if column == "error"), key=lambda cell: " " in cell)
    if texts:
        row["error"] = ": ".join(text.lstrip() for text in texts)
        row["line"] = texts[0]  # with its indent, which a traceback's lines need
    if any(header.strip() == "@message" for header, _ in cells):
        row["ingested"] = "by CloudWatch"
    return _from_sentry(row)


def _from_sentry(row: dict[str, str]) -> dict[str, str]:
    """Its `message` is often empty, or the error's words run together with a function's name."""
    if "exception_type" in row:
        row["exception_type"] = _outermost(row["exception_type"])
    titled = re.match(r"([^\W\d][\w.]*(?:Error|Exception|Timeout)): ", row.get("title", ""))
    if "value" in row:
        return {**({"exception_type": titled[1]} if titled else {}), **row, "error": _outermost(row["value"])}
    if "title" in row and ("error" not in row or (titled and "Traceback" not in row["error"])):
        return row | {"error": row["title"]}
    return row


def _outermost(cell: str) -> str:
    """Sentry lists a chain's types and values, innermost first."""
    if cell.startswith(("['", '["')):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return str(ast.literal_eval(cell)[-1])
    return "" if cell == "[]" else cell
