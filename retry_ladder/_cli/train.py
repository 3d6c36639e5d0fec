"""`retry-ladder train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from .._default import FAIL_BAR, RETRY_BAR
from .._history import table
from . import sources


def train(
    source: sources.Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")],
    dags: sources.Dags = None,
    since: sources.Since = None,
    until: sources.Until = None,
    token: sources.Token = None,
    columns: sources.Columns = None,
    encoding: sources.Encoding = None,
) -> None:
    """Fit the offline classifier to your own labelled errors or history, on top of the built-in corpus."""
    if find_spec("sklearn") is None:
        raise typer.BadParameter("training needs scikit-learn; install the extra retry-ladder[train]")
    from .._training import likely_slips, train_on

    sources.writable(output, source, "--output")
    with sources.refusing_bad_sources():
        histories = sources.histories(
            source, token, sources.wanted(dags, since, until), sources.layout(columns, encoding)
        )
        failures = [past for history in histories for past in history.failures]
        for label, meant in likely_slips(failures):
            typer.echo(f"Warning: {label!r} is taken as a new category. Did you mean {meant!r}?", err=True)
        with Console(stderr=True).status("Training"):
            weights, own, built_in = train_on(failures)
    output.write_bytes(weights.to_bytes())
    rows = [
        [name, f"{s.decided} of {s.clear}", f"{s.right} of {s.decided}", f"{s.wrong_fails} of {s.retryable}"]
        for name, s in (("Yours", own), ("Built-in", built_in))
    ]
    title = f"On your distinct errors, each held out, behind confidence_gate({RETRY_BAR}, fail={FAIL_BAR})"
    Console().print(table(title, ["Model", "Decided", "Right", "Wrong FAILs"], rows))
    for name, retry in weights.own_actions:
        effect = "retries" if retry else "fails"
        typer.echo(f"The new category {name!r} {effect}; categories= can change that.")
    print(f"\nWrote {output}. Use it as classifier(model={str(output)!r}).")
