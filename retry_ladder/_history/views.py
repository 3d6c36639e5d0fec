"""A replay's summary, for the terminal and as a page."""

from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..combinators import Layer
from .outward import automatic_first, outward
from .sections import Section, link_to, sections, task_name

_HEADLINE = (
    "{failed_tries:,} failed tries in {task_instances:,} task instances. After {later_try_succeeded:,} "
    "a later try succeeded ({recovered_after_clear:,} only after a clear), "
    "after {later_tries_failed:,} none did, and {outcome_unknown:,} have no known outcome."
)
_WRONG = "Tasks that recovered, but would have been failed"
_NO_RULE = "No rule: the log shows no cause, and a rule on the wrapper would match every failure."
_AUTOMATIC, _AFTER_CLEAR = "Of those, by an automatic retry", "Of those, only after a clear"
_CLEARED = " (It recovered only after a clear.)"
_ACTIONS = {
    "retry": "Retry",
    "reschedule": "Reschedule",
    "fail": "Fail",
    "default": "Left to the task",
    "not_asked": "Never shown to a policy",
    "unknown": "Its log could not be read",
}
_COUNTED = {
    "model_calls_not_made": "Remote models were not asked. --ask-models would make at most {:,} calls.",
    "model_calls_that_failed": "{:,} model calls failed or timed out.",
    "rung_crashes": "A rung crashed {:,} times, and so abstained. check_policy can find out why.",
    "unreadable": "{:,} files or rows could not be read in full:",
}
_MOST_IN_TERMINAL, _MOST_ON_PAGE = 10, 500


def page(report: dict[str, Any], policies: Iterable[Layer] = ()) -> str:
    import jinja2

    report = outward(report, policies, _MOST_ON_PAGE)
    summary, source = report["summary"], Path(__file__).with_name("page.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True).from_string(source)
    headline, comparison, notes = _HEADLINE.format_map(summary), _comparison(summary), _notes(summary)
    fixed = {
        "actions": _ACTIONS,
        "wrong": _WRONG,
        "most": _MOST_ON_PAGE,
        "link_to": link_to,
        "no_rule": _NO_RULE,
        "cleared": _CLEARED,
        "automatic": _AUTOMATIC,
    }
    parts = {"headline": headline, "comparison": comparison, "notes": notes, "sections": sections(report)}
    return template.render(summary | fixed | parts)


def show(report: dict[str, Any], console: Console) -> None:
    summary = report["summary"]
    console.print(Text(_HEADLINE.format_map(summary)))
    names = [policy["policy"] for policy in summary["policies"]]
    console.print(table("", ["", *names], [[title, *cells] for title, cells in _comparison(summary)]))
    for policy in summary["policies"]:
        _show_policy(policy, console)
    for section in sections(report):
        _show_section(section, console)
    console.print()
    for note in (*_notes(summary), *summary["unreadable"]["named"][:_MOST_IN_TERMINAL]):
        console.print(Text(note, "dim"), soft_wrap=True)
    for warning in summary["warnings"]:
        console.print(Text(f"Warning: {warning}", "yellow"), soft_wrap=True)


def _show_section(section: Section, console: Console) -> None:
    """Links stand below the table, where they are not folded and so can be copied."""
    rows = section.rows[:_MOST_IN_TERMINAL]
    cut = f" ({len(rows)} of {len(section.rows)})" * (len(rows) < len(section.rows))
    console.print(table(section.title + cut, section.header, [row.cells for row in rows]))
    if section.note:
        console.print(Text(f" {section.note}"))
    for link in (link for row in rows for link in row.tries[:1] if link.location):
        console.print(Text(f" {link.name}: {link.location}", "dim"), soft_wrap=True)


def _show_policy(policy: dict[str, Any], console: Console) -> None:
    name = policy["policy"]
    if wrong := automatic_first(policy["wrongly_failed"]):
        rows = [
            [task_name(task), task["error"], task["reason"] + _CLEARED * task["recovered_after_clear"]]
            for task in wrong[:_MOST_IN_TERMINAL]
        ]
        title = f"{name}: {_WRONG.lower()} ({len(rows)} of {len(wrong)})"
        console.print(table(title, ["Task", "Error", "Why"], rows, "bold red"))
    if rows := [list(rung.values()) for rung in policy["rungs"]]:
        console.print(table(f"{name}: what each rung decided", ["Rung", "Action", "Tries"], rows))
    if policy["undecided"]:
        console.print(Text(f"\n{name}: the commonest undecided errors, with rules to paste", "bold"))
    for alike in policy["undecided"]:
        counts = "tries: {count}, recovered: {recovered}, never did: {never_recovered}".format_map(alike)
        console.print(Text(f" {alike['error']} ({counts})\n   {alike['rule'] or _NO_RULE}"), soft_wrap=True)


def table(title: str, header: list[str], rows: list[list[Any]], style: str = "bold") -> Table:
    """Cells are Text, so that nothing in them is read as markup."""
    heading = Text(f"\n{title}" if title else "", style)
    drawn = Table(title=heading, title_justify="left", box=None, min_width=len(title))
    for name in header:
        drawn.add_column(Text(name), overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(str(cell)) for cell in row))
    return drawn


def _comparison(summary: dict[str, Any]) -> list[tuple[str, list[str]]]:
    def figures(policy: dict[str, Any]) -> dict[str, object]:
        return {
            "Futile retries saved": policy["retries_saved"],
            "Task time saved": timedelta(seconds=round(policy["task_seconds_saved"])),
            "Waiting saved": timedelta(seconds=round(policy["waiting_seconds_saved"])),
            _WRONG: len(policy["wrongly_failed"]),
            _AUTOMATIC: policy["wrongly_failed_automatic"],
            _AFTER_CLEAR: policy["wrongly_failed_after_clear"],
            "Tasks lost to a shorter delay": len(policy["lost_to_shorter_delay"]),
            "Tasks that a shorter delay may have lost": policy["at_risk_from_shorter_delay"],
            "Tasks failed whose outcome is unknown": policy["failed_with_unknown_outcome"],
            **{title: policy["actions"].get(action, 0) for action, title in _ACTIONS.items()},
        }

    columns = list(map(figures, summary["policies"]))
    return [(title, [str(column[title]) for column in columns]) for title in columns[0]]


def _notes(summary: dict[str, Any]) -> list[str]:
    counts = summary | {"unreadable": summary["unreadable"]["count"]}
    return [*summary["notes"], *(note.format(counts[key]) for key, note in _COUNTED.items() if counts[key])]
