"""`retry-ladder failed`, and the connection that it shares with `rerun`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated
from urllib.parse import urlsplit

import typer
from typer import Argument, BadParameter, Option

from .._history import SourceError
from .._recovery import Deployment, NoAnswer, as_json, describe_causes, listed
from .._redaction import redact_line
from .._support import quietly
from . import sources

Url = Annotated[str, Argument(metavar="URL", help="Airflow's, as in your browser.")]


def failed(
    url: Url,
    since: sources.Since = None,
    dags: sources.Dags = None,
    token: sources.Token = None,
    wants_json: Annotated[bool, Option("--json", help="Print one JSON object, with every task.")] = False,
) -> None:
    """Show the tasks that are failed now, grouped by cause."""
    with connected(url, token) as airflow:
        report = as_json(listed(airflow, sources.wanted(dags, since, None), sources.tracked), airflow.url)
    print(json.dumps(report) if wants_json else "\n".join(describe_causes(report)))


@contextmanager
def connected(url: str, token: str | None) -> Iterator[Deployment]:
    try:
        parts = urlsplit(url)
        is_url = url.startswith(("http://", "https://")) and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url:
        raise BadParameter("give Airflow's address, such as https://airflow.example.com", param_hint="URL")
    if token and not (token.isascii() and token.strip().isprintable()):
        raise BadParameter("it holds a character that no token has", param_hint="AIRFLOW_API_TOKEN")
    try:
        with Deployment(url, token) as airflow, quietly():
            yield airflow
    except (SourceError, NoAnswer) as error:
        typer.echo(f"Error: {redact_line(str(error))}.", err=True)
        raise typer.Exit(2) from None
