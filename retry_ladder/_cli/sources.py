"""The SOURCE argument and its filters, which replay, calibrate and train share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from typer import Argument, BadParameter, Option

from .._history import COLUMNS, Filter, Layout, Problems, SourceError, TaskHistory, histories_of, parts_of
from .._redaction import redact_line
from .times import typed_time

T = TypeVar("T")

_TIMES = "a time ago (30m, 1h, 2d, 1w), or 2026-11-01, 2026-11-01T14:30 or 14:30"


def _time(text: str) -> datetime:
    if found := typed_time(text, datetime.now(UTC)):
        return found
    raise BadParameter(f"{text!r} is no time. Give {_TIMES}, in UTC or with an offset such as +01:00")


_time_option = partial(Option, parser=_time, metavar="TIME")
_SOURCE_HELP = "A logs folder, an Airflow's URL, or a CSV or JSON Lines file."

Source = Annotated[str, Argument(metavar="SOURCE", help=_SOURCE_HELP)]
Dags = Annotated[list[str] | None, Option("--dag", help="Only this DAG. May be repeated.")]
Since = Annotated[datetime | None, _time_option(help=f"Tasks last tried from then: {_TIMES}, in UTC.")]
Until = Annotated[datetime | None, _time_option(help="Tasks last tried before then.")]
Token = Annotated[str | None, Option(envvar="AIRFLOW_API_TOKEN", help="For the REST API.")]
_COLUMN_HELP = "Which of a file's columns holds what, as in error=Details. May be repeated."
Columns = Annotated[list[str] | None, Option("--column", metavar="NAME=HEADER", help=_COLUMN_HELP)]
Encoding = Annotated[str | None, Option(help="A file's, if it is not UTF-8, UTF-16 or cp1252.")]


def layout(columns: list[str] | None, encoding: str | None) -> Layout:
    named = {name.strip(): header for name, _, header in (pair.partition("=") for pair in columns or ())}
    if not all(name in COLUMNS and header for name, header in named.items()):
        raise BadParameter(
            f"write NAME=HEADER, where NAME is one of {', '.join(COLUMNS)}", param_hint="--column"
        )
    try:
        b"text".decode(encoding or "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise BadParameter(
            f"{encoding!r} is no encoding that Python knows", param_hint="--encoding"
        ) from None
    return Layout(named, encoding)


def wanted(dags: list[str] | None, since: datetime | None, until: datetime | None) -> Filter:
    start, end = (moment and moment.replace(tzinfo=moment.tzinfo or UTC) for moment in (since, until))
    if start and end and start >= end:
        raise BadParameter("it must come before --until", param_hint="--since")
    return Filter(frozenset(dags or ()), start, end)


def histories(source: str, token: str | None, only: Filter, laid_out: Layout) -> Iterator[TaskHistory]:
    """With a progress bar, and at the end a word on what was not read."""
    problems, failing = Problems(), set()
    for history in tracked(histories_of(parts_of(source, token, only, laid_out, problems), problems), None):
        if history.failures:
            failing.add(history.instance.dag_id)
        yield history
    problems.require_something_read()
    if problems.count:
        named = "".join(f"\n  {redact_line(name)}" for name in problems.named[:10])
        typer.echo(f"{problems.count:,} files or rows could not be read in full:{named}", err=True)
    warn_of_absent_dags(only, failing)


def warn_of_absent_dags(only: Filter, failing: Iterable[str | None]) -> None:
    for name in sorted(only.dags.difference(failing)):
        typer.echo(f"Warning: --dag {name!r} matches no failed try. Is it misspelt?", err=True)


def tracked(steps: Iterable[T], total: int | None) -> Iterator[T]:
    console = Console(stderr=True)
    columns = TextColumn("Reading"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=total)
        for step in steps:
            yield step
            progress.advance(bar)


@contextmanager
def refusing_bad_sources() -> Iterator[None]:
    try:
        yield
    except (SourceError, OSError) as error:
        raise BadParameter(redact_line(str(error)), param_hint="SOURCE") from None


def writable(path: Path | None, source: str, option: str) -> None:
    """Checked first, so that a long run is not lost at its end."""
    if path is None:
        return
    is_source = path.resolve() == Path(source).resolve()
    if is_source or path.is_dir() or not path.absolute().parent.is_dir():
        message = f"{path} must be a file other than SOURCE, in a folder that exists"
        raise BadParameter(message, param_hint=option)
