"""`retry-ladder calibrate`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from typer import BadParameter, Option

from .._history import Share, TradeOff, choose, fewest_recoveries, observe, table, trade_off
from ..layers import classifier, confidence_gate
from . import sources

_LIMIT_HELP = "Of the tasks that recover, how many may be failed: 0.02 or 2%."


def calibrate(
    source: sources.Source,
    max_wrong_fails: Annotated[str, Option(metavar="SHARE", help=_LIMIT_HELP)] = "2%",
    model: Annotated[Path | None, Option(metavar="FILE", help="From train, if not the built-in one.")] = None,
    dags: sources.Dags = None,
    since: sources.Since = None,
    until: sources.Until = None,
    token: sources.Token = None,
    columns: sources.Columns = None,
    encoding: sources.Encoding = None,
) -> None:
    """Pick the offline classifier's confidence thresholds from past outcomes. Exits with 1 if it cannot."""
    limit = _share(max_wrong_fails)
    try:
        layer = classifier(model=model)
    except ValueError as error:
        raise BadParameter(str(error), param_hint="--model") from None
    with sources.refusing_bad_sources():
        only, layout = sources.wanted(dags, since, until), sources.layout(columns, encoding)
        tasks = observe(sources.histories(source, token, only, layout), layer)
    recovered = [task for task in tasks if task.recovered]
    distinct = len({task.fingerprint for task in recovered})
    lost = len(tasks) - len(recovered)
    print(f"{len(recovered):,} tasks recovered, from {distinct:,} distinct errors, and {lost:,} did not.")
    if len(recovered) < (needed := fewest_recoveries(limit)):
        why = f"a limit of {limit:.3g} takes at least {needed:,} tasks that recovered"
        _decline(f"That is too little data: {why}.")
    rows = trade_off(tasks)
    header = ["Threshold", "Wrong FAILs", "At most", "Futile stopped", "Retries that helped"]
    Console().print(table("", header, list(map(_cells, rows))))
    print('"At most" is a 95% bound. It takes tasks as independent, which repeats of one error are not.')
    if by_signals := sum(task.failed_by_signals for task in recovered):
        failed = _told(Share(by_signals, len(recovered)))
        print(f"Whatever the threshold, signals() fails {failed} of those that recovered; see replay.")
    if not (thresholds := choose(rows, limit, distinct)):
        advice = "Put rules above the classifier, or train it."
        _decline(f"No threshold keeps wrong FAILs within {limit:.1%}. {advice}")
    to_retry, to_fail = thresholds
    print(f"\nFor at most {limit:.1%} wrong FAILs:\n  {confidence_gate(to_retry, fail=to_fail)!r}")


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise BadParameter("give a share between 0 and 1, such as 0.02 or 2%", param_hint="--max-wrong-fails")
    return share


def _cells(row: TradeOff) -> list[object]:
    threshold, wrong, stopped, helped = row
    return [threshold, _told(wrong), f"{wrong.bound(1):.1%}", _told(stopped), _told(helped)]


def _told(share: Share) -> str:
    return f"{share.part:,} ({share.part / share.whole:.1%})" if share.whole else "-"


def _decline(why: str) -> NoReturn:
    print(why)
    raise typer.Exit(1)
