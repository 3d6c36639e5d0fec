"""The `retry-ladder` command."""

import io
import sys

import typer

from .calibrate import calibrate
from .check import check
from .demo import demo
from .explain import explain
from .failed import failed
from .replay import replay
from .rerun import rerun
from .train import train


def _print_any_character() -> None:
    """A log may hold half of a surrogate pair, or a letter that this terminal lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


# Typer's own tracebacks can print local variables, which here hold unredacted errors.
app = typer.Typer(
    help="Composable retry policies for Airflow.",
    callback=_print_any_character,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (explain, check, failed, rerun, replay, calibrate, train, demo):
    app.command()(command)
