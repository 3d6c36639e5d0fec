"""`retry-ladder replay`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer
from rich.console import Console
from typer import Argument, BadParameter, Option

from .._default import default_ladder
from .._history import Advised, Archive, Replayer, Report, page, parts_of, replay_into, show, with_and_without
from .._support import quietly
from . import sources
from .loading import POLICY_FORM, load_policy, load_rules

_POLICY_HELP = "If not default_ladder(). Repeat it to compare."
_RULES_HELP = "Compare with these rules, a JSON list, in the Variable retry_ladder_rules."
_ASK_HELP = "Ask remote models, once per distinct failure."
_URL_HELP = "Link each try to its page in this Airflow 3, and not to its log file."
_JSON_HELP = "Print one JSON object, or write it to the file that follows."
_ARCHIVE_IN_MEMORY = 2**20


def replay(
    source: sources.Source,
    json_file: Annotated[Path | None, Argument(hidden=True)] = None,
    policy: Annotated[list[str] | None, Option(metavar=POLICY_FORM, help=_POLICY_HELP)] = None,
    rules: Annotated[Path | None, Option(metavar="FILE", help=_RULES_HELP)] = None,
    dags: sources.Dags = None,
    since: sources.Since = None,
    until: sources.Until = None,
    token: sources.Token = None,
    columns: sources.Columns = None,
    encoding: sources.Encoding = None,
    ask_models: Annotated[bool, Option("--ask-models", help=_ASK_HELP)] = False,
    airflow_url: Annotated[str | None, Option(metavar="URL", help=_URL_HELP)] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write one self-contained page.")] = None,
    as_json: Annotated[bool, Option("--json", help=_JSON_HELP)] = False,
) -> None:
    """Show what a policy would have done about past failures."""
    if json_file and not (as_json and json_file.suffix == ".json"):
        raise BadParameter(f"give one SOURCE; {json_file} may only be a .json file that follows --json")
    sources.writable(html, source, "--html")
    sources.writable(json_file, source, "--json")
    if airflow_url:
        _require_url(airflow_url)
    only, layout = sources.wanted(dags, since, until), sources.layout(columns, encoding)
    tried = load_rules(rules, "--rules") if rules else "[]"
    with redirect_stdout(sys.stderr), quietly(), sources.refusing_bad_sources():  # DAG files print
        named = {name: load_policy(name) for name in policy or ()}
        policies = named or {"default_ladder()": default_ladder()}
        advised, authors = Advised(next(iter(policies.values())), tried), list(policies.values())
        if rules:
            policies = with_and_without(policies, tried, rules.name)

        def replayed(may_ask: bool) -> dict[str, Any]:
            with SpooledTemporaryFile(_ARCHIVE_IN_MEMORY, buffering=0) as file:
                report = Report(Replayer(may_ask), Archive(file), tries_rules=bool(rules))
                parts = parts_of(source, token, only, layout, report.problems)
                replay_into(report, parts, policies, sources.tracked).problems.require_something_read()
                return report.as_json(advised, airflow_url)

        result = replayed(may_ask=False)
        sources.warn_of_absent_dags(only, (failure["dag_id"] for failure in result["failures"]))
        if ask_models and (calls := result["summary"]["model_calls_not_made"]):
            typer.echo(f"Asking remote models takes at most {calls:,} calls.", err=True)
            if sys.stdin.isatty():
                typer.confirm("Go on?", abort=True, err=True)
            result = replayed(may_ask=True)
    if html:
        html.write_text(page(result, authors), "utf-8", "backslashreplace")
    if json_file:
        json_file.write_text(json.dumps(result))
    if as_json and not json_file:
        print(json.dumps(result))
        for warning in result["summary"]["warnings"]:
            typer.echo(f"Warning: {warning}", err=True)
    else:
        show(result, Console())


def _require_url(url: str) -> None:
    if not url.startswith(("http://", "https://")):
        raise BadParameter("it must begin with http:// or https://", param_hint="--airflow-url")
    try:
        urlsplit(url).geturl().encode()
    except ValueError:
        raise BadParameter("it holds a character that no URL may", param_hint="--airflow-url") from None
