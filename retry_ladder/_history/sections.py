"""The tables that the terminal and the page share, each row with the tries behind it."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from .._redaction import redact_line
from .._support import in_words

_MOST_LINKS = 25  # for one row
_CHECKS = {"spot_check": "Spot checks", "shadow": "In shadow", "clear": "Cleared after the FAIL"}
_FIGURES = {
    "failed_tries": "Failed tries",
    "recovered": "Recovered",
    "would_fail": "Would fail",
    "would_fail_wrongly": "Yet recovered",
    "logged_fails": "Logged FAILs",
    "wrong_fails": "Wrong",
}


class Link(NamedTuple):
    name: str
    location: str | None  # a URL, a log's path, or a file's line

    @property
    def href(self) -> str | None:
        if self.location and self.location.startswith("/"):
            return Path(self.location).as_uri()
        return self.location if self.location and self.location.startswith(("http://", "https://")) else None


class Row(NamedTuple):
    cells: list[Any]
    tries: tuple[Link, ...] = ()


class Section(NamedTuple):
    title: str
    header: list[str]
    rows: list[Row]
    note: str = ""


def task_name(task: dict[str, Any]) -> str:
    name = " / ".join(filter(None, (task["dag_id"], task["run_id"], task["task_id"]))) or "(unnamed)"
    name += f", pass {task['loop_pass']}" if task.get("loop_pass") else ""
    return redact_line(name + (f" [{task['map_index']}]" if task["map_index"] >= 0 else ""))


def link_to(task: dict[str, Any]) -> Link:
    return Link(f"{task_name(task)}, try {task['try_number']}", task["link"])


def sections(report: dict[str, Any]) -> list[Section]:
    summary = report["summary"]
    every = (
        *map(_lost, summary["policies"]),
        *_really_decided(summary),
        _breakdown(report, "DAG", "by_dag", "dag_id"),
        _breakdown(report, "operator", "by_operator", "operator"),
    )
    return [section for section in every if section.rows]


def _lost(policy: dict[str, Any]) -> Section:
    def row(task: dict[str, Any]) -> Row:
        spans = (task[f"{name}_seconds"] for name in ("last_try", "still_failing", "recovered"))
        name = task_name(task) + " *" * (not task["retries_known"])
        return Row([name, task["error"], *(in_words(timedelta(seconds=s)) for s in spans)], (link_to(task),))

    lost = policy["lost_to_shorter_delay"]
    title = f"{policy['policy']}: tasks that recovered, but that a shorter delay would have lost"
    note = "Times are from the first failure."
    if not all(task["retries_known"] for task in lost):
        note += " * Unless it had more retries than it used, which its logs do not say."
    return Section(
        title, ["Task", "Error", "Last try at", "Still failing at", "Recovered at"], [*map(row, lost)], note
    )


def _really_decided(summary: dict[str, Any]) -> Iterator[Section]:
    decided = summary["decided"]
    rows = [
        Row([group["mode"].replace("_", " "), group["action"], group["count"]])
        for group in decided["decisions"]
    ]
    yield Section("What was really decided, as the logs tell", ["Mode", "Action", "Tries"], rows)
    for policy in summary["policies"]:
        rows = [Row(list(pair.values())) for pair in policy["against_logged"]]
        yield Section(f"{policy['policy']}: beside what was really decided", ["Then", "Now", "Tries"], rows)
    if decided["fails"]:
        rates = {_CHECKS[check]: rate for check, rate in decided["wrong_fail_rate_by_check"].items()}
        rows = [_rate(name, rate) for name, rate in rates.items() if rate["checked"]]
        note = (
            f"Of {decided['fails']:,} logged FAILs, {decided['fails_with_unknown_outcome']:,} have no known "
            "outcome and are left out. Spot checks are a fair sample; a clear often follows a person's fix."
        )
        header = ["Checked by", "Wrong", "Rate", "95% interval"]
        yield Section("The wrong-FAIL rate", header, [*rows, _rate("All", decided["wrong_fail_rate"])], note)
    rows = [_wrong_fail(task) for task in decided["wrong_fails"]]
    yield Section("Logged FAILs that were wrong", ["Task", "Checked by", "Error", "Why it was failed"], rows)


def _rate(name: str, rate: dict[str, Any]) -> Row:
    if not rate["checked"]:
        return Row([name, "none checked", "unknown", "use spot_check"])
    low, high = rate["interval"]
    return Row(
        [name, f"{rate['wrong']:,} of {rate['checked']:,}", f"{rate['rate']:.1%}", f"{low:.1%} to {high:.1%}"]
    )


def _wrong_fail(task: dict[str, Any]) -> Row:
    check = task["fail_outcome"]["checked_by"].replace("_", " ")
    return Row(
        [task_name(task), check, task["exception_type"], task["decided"]["reason"] or ""], (link_to(task),)
    )


def _breakdown(report: dict[str, Any], title: str, name: str, key: str) -> Section:
    def row(group: dict[str, Any]) -> Row:
        tries = (link_to(report["failures"][position]) for position in group["tries"][:_MOST_LINKS])
        return Row([redact_line(group[key] or "(unknown)"), *map(group.get, figures)], tuple(tries))

    groups = report["summary"][name]
    figures = list(_FIGURES)[: None if report["summary"]["decided"]["tries"] else -2]
    rows = [*map(row, groups)] if any(group[key] for group in groups) else []
    return Section(
        f"By {title}", [title[0].upper() + title[1:], *(_FIGURES[figure] for figure in figures)], rows
    )
