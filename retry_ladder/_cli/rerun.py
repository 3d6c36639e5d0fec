"""`retry-ladder rerun`."""

import re
from datetime import timedelta
from functools import partial
from typing import Annotated

import typer
from typer import BadParameter, Option

from .._recovery import Pace, Rerun, Roster, UnknownName, describe_outcome, describe_plan, how_to_go_on
from .._redaction import redact_line
from .._support import utc_now
from . import sources
from .failed import Url, connected

_SECONDS = {"s": 1, "m": 60, "h": 3600}
_INCLUDE_HELP = "Run this task once more, even if it would be left alone. May be repeated."
_WAIT_HELP = "After the first failed probe. It grows by half each time, to 5m."
_LIMIT_HELP = "Stop after this long with no progress."


def _span(text: str) -> timedelta:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?)([smh])", text)
    if not (found and float(found[1])):
        raise BadParameter(f"{text!r} is no length of time. Give one such as 30s, 10m or 2h")
    return timedelta(seconds=float(found[1]) * _SECONDS[found[2]])


_span_option = partial(Option, parser=_span, metavar="SPAN")


def rerun(
    url: Url,
    cause: Annotated[str, Option(metavar="ID", help="As retry-ladder failed shows it.")],
    since: sources.Since = None,
    dags: sources.Dags = None,
    token: sources.Token = None,
    yes: Annotated[bool, Option("--yes", help="Do it. Without this, nothing is changed.")] = False,
    include: Annotated[list[str] | None, Option(metavar="DAG.TASK", help=_INCLUDE_HELP)] = None,
    at_once: Annotated[int, Option(min=1, help="Tasks to run at a time, after the probe.")] = Pace().at_once,
    wait: Annotated[timedelta | None, _span_option(help=_WAIT_HELP, show_default="20s")] = None,
    give_up_after: Annotated[timedelta | None, _span_option(help=_LIMIT_HELP, show_default="2h")] = None,
) -> None:
    """Probe with one task of a cause until it succeeds, then run the rest again."""
    pace = Pace(wait or Pace().wait, at_once, give_up_after or Pace().give_up_after)
    with connected(url, token) as airflow:
        try:
            roster = Roster(airflow, sources.wanted(dags, since, None), cause, include or (), sources.tracked)
        except UnknownName as error:
            raise BadParameter(redact_line(str(error))) from None
        print(*describe_plan(roster, pace), "", sep="\n", flush=True)
        if not yes:
            print("Nothing was changed. To go ahead, add --yes.")
            return
        try:
            outcome = Rerun(roster, pace, _say).finish()
        except KeyboardInterrupt:
            typer.echo(f"\nInterrupted. What was cleared goes on. {how_to_go_on(roster)}", err=True)
            raise typer.Exit(130) from None
    print(*describe_outcome(outcome, roster), sep="\n")
    raise typer.Exit(0 if outcome.is_success else 1)


def _say(line: str) -> None:
    print(f"{utc_now():%H:%M:%S} {redact_line(line)}", flush=True)
