"""`retry-ladder demo`."""

from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .demo_run import DAG_FILE, Try, run


def demo() -> None:
    """Run an example DAG whose tasks really fail, in a throwaway Airflow."""
    console = Console(markup=False, highlight=False)
    console.print(f"Every task of this DAG has default_ladder(): {DAG_FILE}", soft_wrap=True)
    with console.status("Working"):
        tries = run(lambda step: console.print(f"  {step}", style="dim"))
    console.print(_table(tries))
    for row in tries:
        if line := (row.reason or "").partition(", in: ")[2].partition("; ")[0]:
            console.print(f"{row.task_id} was decided by what it printed: {line}", soft_wrap=True)
    recovered = sum(row.state == "success" and row.try_number > 1 for row in tries)
    stopped = sum(row.action == "fail" for row in tries)
    saved = sum(map(_retries_saved, tries))
    console.print(f"{recovered} tasks recovered, {stopped} failed fast, {saved} retries saved.", style="bold")


def _retries_saved(row: Try) -> int:
    return row.max_tries + 1 - row.try_number if row.action == "fail" else 0


def _table(tries: list[Try]) -> Table:
    headings = ("Task, try and outcome", "Decision", "Deciding rung", "Retries\nsaved")
    table = Table(*headings, box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for task_id, rows in groupby(tries, key=lambda row: row.task_id):
        table.add_row(Text(task_id, "bold"))
        for row in rows:
            rung = "" if row.action == "default" else (row.reason or "").partition(": ")[0]
            saved = str(_retries_saved(row) or "")
            table.add_row(f" {row.try_number} {row.error or row.state}", _decision(row), rung, saved)
        table.add_section()
    return table


def _decision(row: Try) -> Text:
    if row.action == "fail":
        return Text("FAIL", "red")
    if row.action == "default":
        return Text("keeps its retries", "green")
    when = "as scheduled" if row.delay is None else f"in {row.delay:.1f}s"
    return Text(f"{row.action.upper()} {when}" if row.action else "", "green")
