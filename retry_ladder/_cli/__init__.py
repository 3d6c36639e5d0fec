"""The `retry-ladder` command."""

import typer

from .calibrate import calibrate
from .check import check
from .demo import demo
from .explain import explain
from .replay import replay
from .train import train

# Typer's own tracebacks can print local variables, which here hold unredacted errors.
app = typer.Typer(
    help="Composable retry policies for Airflow.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (explain, check, replay, calibrate, train, demo):
    app.command()(command)
