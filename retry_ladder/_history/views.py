"""A replay's summary, for the terminal and as a page."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..combinators import Layer
from . import advice, answer
from .chart import weeks_to_draw
from .outward import outward
from .sections import ACTIONS, comparison, sections
from .tables import Section

_OUTCOMES = {
    "later_try_succeeded": "followed by a success",
    "recovered_after_clear": "of those only after a clear",
    "later_tries_failed": "followed only by failures",
    "outcome_unknown": "with no known outcome",
}
_COUNTED = {
    "model_calls_not_made": "Remote models were not asked. --ask-models would make at most {:,} calls.",
    "model_calls_that_failed": "{:,} model calls failed or timed out.",
    "rung_crashes": "A rung crashed {:,} times, and so abstained. check_policy can find out why.",
    "unreadable": "{:,} files or rows could not be read in full:",
}
_MOST_AT_FIRST, _MOST_IN_TERMINAL, _MOST_ON_PAGE = 5, 10, 500


def page(report: dict[str, Any], policies: Iterable[Layer] = ()) -> str:
    import jinja2

    report = outward(report, policies, _MOST_ON_PAGE)
    summary, source = report["summary"], Path(__file__).with_name("page.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["cell"] = _cell
    longer = (
        answer.causes(summary)._replace(title="More causes"),
        answer.teams(summary)._replace(title="More teams"),
    )
    return environment.from_string(source).render(
        summary,
        extent=answer.extent(summary),
        header=answer.HEADER,
        totals=answer.totals(summary),
        unchanged=answer.unchanged(summary),
        weeks=weeks_to_draw(summary["payoff"]["weeks"]),
        causes=answer.causes(summary, _MOST_AT_FIRST),
        teams=answer.teams(summary, _MOST_AT_FIRST),
        trials=list(advice.trials(report)),
        suggested=advice.suggested(summary),
        to_paste=advice.to_paste(summary),
        comparison=comparison(summary),
        sections=[*sections(report), *(each for each in longer if len(each.rows) > _MOST_AT_FIRST)],
        is_new_policy=any(pair["logged"] != pair["now"] for pair in summary["policies"][0]["against_logged"]),
        actions=ACTIONS,
        notes=_notes(summary),
        most=_MOST_ON_PAGE,
    )


def show(report: dict[str, Any], console: Console) -> None:
    summary = report["summary"]
    console.print(Text(answer.extent(summary), "bold"), soft_wrap=True)
    for total in answer.totals(summary):
        console.print(Text(f"\n{total.title} ({total.note})", "bold"), soft_wrap=True)
        for name, figure in zip(answer.HEADER, total.figures, strict=True):
            line = f" {name:<16} {figure.text}" + f" ({figure.note})" * bool(figure.note)
            console.print(Text(line, "red" * figure.is_bad), soft_wrap=True)
    if unchanged := answer.unchanged(summary):
        console.print(Text(unchanged), soft_wrap=True)
    for section in (
        answer.causes(summary, _MOST_AT_FIRST),
        answer.teams(summary, _MOST_AT_FIRST),
        *advice.trials(report),
    ):
        _show_section(section, console)
    if summary["suggested_rules"]:
        _show_section(advice.suggested(summary), console)
        console.print(Text(advice.to_paste(summary)), soft_wrap=True)
    for section in (*[comparison(summary)] * bool(summary["failed_tries"]), *sections(report)):
        _show_section(section, console)
    console.print()
    for note in (*_notes(summary), *summary["unreadable"]["named"][:_MOST_IN_TERMINAL]):
        console.print(Text(note, "dim"), soft_wrap=True)
    for warning in summary["warnings"]:
        console.print(Text(f"Warning: {warning}", "yellow"), soft_wrap=True)


def _show_section(section: Section, console: Console) -> None:
    """Links stand below the table, where they are not folded and so can be copied."""
    rows = section.rows[: _MOST_IN_TERMINAL if section.is_a_list else None]
    cut = f" ({len(rows)} of {len(section.rows)})" * (len(rows) < len(section.rows))
    if rows:
        console.print(table(section.title + cut, section.header, [row.cells for row in rows]))
    elif section.note:
        console.print(Text(f"\n{section.title}", "bold"))
    if section.note:
        console.print(Text(f" {section.note}"), soft_wrap=True)
    for link in (link for row in rows for link in row.tries[:1] if link.location):
        console.print(Text(f" {link.name}: {link.location}", "dim"), soft_wrap=True)


def table(title: str, header: list[str], rows: list[list[Any]]) -> Table:
    """Cells are Text, so that nothing in them is read as markup."""
    heading = Text(f"\n{title}" if title else "", "bold")
    drawn = Table(title=heading, title_justify="left", box=None, min_width=len(title))
    for name in header:
        drawn.add_column(Text(name), overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(_cell(cell)) for cell in row))
    return drawn


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _notes(summary: dict[str, Any]) -> list[str]:
    counts = summary | {"unreadable": summary["unreadable"]["count"]}
    outcomes = ", ".join(f"{summary[key]:,} {words}" for key, words in _OUTCOMES.items() if summary[key])
    about_tries = [f"Failed tries: {outcomes}.", *summary["notes"]] if outcomes else []
    return [*about_tries, *(note.format(counts[key]) for key, note in _COUNTED.items() if counts[key])]
