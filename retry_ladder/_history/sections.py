"""The detail behind the answer, as tables whose rows link to their tries."""

from collections.abc import Iterable, Iterator
from typing import Any

from .._redaction import redact_line
from .outward import automatic_first
from .tables import Row, Section, link_to, span, task_name, without_zero_columns

ACTIONS = {
    "retry": "Retry",
    "reschedule": "Reschedule",
    "fail": "Fail",
    "default": "Left to the task",
    "not_asked": "Never shown to a policy",
    "unknown": "Its log could not be read",
}
_WRONG = "Tasks that recovered, but would have been failed"
_CLEARED = " (It recovered only after a clear.)"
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


def sections(report: dict[str, Any]) -> list[Section]:
    summary, policies = report["summary"], report["summary"]["policies"]
    by_operator = _breakdown(report, "operator", "by_operator", "operator")
    every = (
        *_distinct(map(_wrongly_failed, policies)),
        *_distinct(map(_lost, policies)),
        *_really_decided(summary),
        *_distinct(map(_rungs, policies)),
        *_distinct(map(_undecided, policies)),
        _breakdown(report, "DAG", "by_dag", "dag_id"),
        *[by_operator] * (len(by_operator.rows) > 1),
    )
    return [without_zero_columns(section) for section in every if section.rows]


def comparison(summary: dict[str, Any]) -> Section:
    """Of several policies, only the figures in which they differ."""

    def figures(policy: dict[str, Any]) -> dict[str, object]:
        def time(name: str) -> str | int:
            return span(policy[name]) if round(policy[name]) else 0

        return {
            "Futile retries saved": policy["retries_saved"],
            "Task time saved": time("task_seconds_saved"),
            "Waiting saved": time("waiting_seconds_saved"),
            "Retries skipped live, which it would skip too": policy["retries_saved_live"],
            "Waiting added": time("waiting_seconds_added"),
            _WRONG: len(policy["wrongly_failed"]),
            "Of those, by an automatic retry": policy["wrongly_failed_automatic"],
            "Of those, only after a clear": policy["wrongly_failed_after_clear"],
            "Tasks lost to a shorter delay": len(policy["lost_to_shorter_delay"]),
            "Tasks that a shorter delay may have lost": policy["at_risk_from_shorter_delay"],
            "Tasks failed whose outcome is unknown": policy["failed_with_unknown_outcome"],
            **{title: policy["actions"].get(action, 0) for action, title in ACTIONS.items()},
        }

    columns = [*map(figures, summary["policies"])]
    cells = {title: [column[title] for column in columns] for title in columns[0]}
    if len(columns) > 1:  # "Of those" needs its whole, even where that is the same
        differing = {title for title, row in cells.items() if len(set(row)) > 1}
        differing |= {_WRONG for title in differing if title.startswith("Of those")}
        cells = {title: row for title, row in cells.items() if title in differing}
    rows = [Row([title, *row]) for title, row in cells.items() if any(row)]
    note = "This replays the same tries as the figures above, so do not add the two."
    names = [policy["policy"] for policy in summary["policies"]]
    if len(columns) > 1 and not rows:
        note = "The policies do not differ in any figure."
    return Section("Replayed on every try", ["", *names], rows, note, is_a_list=False)


def _distinct(each_policys: Iterable[Section]) -> Iterator[Section]:
    """One that only repeats an earlier policy's is left out."""
    seen: list[list[Row]] = []
    for section in each_policys:
        if section.rows not in seen:
            seen.append(section.rows)
            yield section


def _wrongly_failed(policy: dict[str, Any]) -> Section:
    rows = [
        Row(
            [task_name(task), task["error"], task["reason"] + _CLEARED * task["recovered_after_clear"]],
            (link_to(task),),
        )
        for task in automatic_first(policy["wrongly_failed"])
    ]
    return Section(f"{policy['policy']}: {_WRONG.lower()}", ["Task", "Error", "Why"], rows)


def _rungs(policy: dict[str, Any]) -> Section:
    rows = [Row(list(rung.values())) for rung in policy["rungs"]]
    return Section(f"{policy['policy']}: what each rung decided", ["Rung", "Action", "Tries"], rows)


def _undecided(policy: dict[str, Any]) -> Section:
    rows = [
        Row([*map(alike.get, ("error", "count", "recovered", "never_recovered"))])
        for alike in policy["undecided"]
    ]
    header = ["Error", "Tries", "Recovered", "Never did"]
    return Section(f"{policy['policy']}: the commonest undecided errors", header, rows)


def _differences(policy: dict[str, Any]) -> Section:
    rows = [Row(list(pair.values())) for pair in policy["against_logged"] if pair["logged"] != pair["now"]]
    return Section(
        f"{policy['policy']}: where it differs from what was decided", ["Then", "Now", "Tries"], rows
    )


def _lost(policy: dict[str, Any]) -> Section:
    def row(task: dict[str, Any]) -> Row:
        spans = (task[f"{name}_seconds"] for name in ("last_try", "still_failing", "recovered"))
        name = task_name(task) + " *" * (not task["retries_known"])
        return Row([name, task["error"], *map(span, spans)], (link_to(task),))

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
    yield from _distinct(map(_differences, summary["policies"]))
    if decided["fails"]:
        rates = {_CHECKS[check]: rate for check, rate in decided["wrong_fail_rate_by_check"].items()}
        rows = [_rate(name, rate) for name, rate in rates.items() if rate["checked"]]
        note = (
            f"Of {decided['fails']:,} logged FAILs, {decided['fails_with_unknown_outcome']:,} have no known "
            "outcome and are left out. Spot checks are a fair sample; a clear often follows a person's fix."
        )
        header = ["Checked by", "Wrong", "Rate", "95% interval"]
        rows += [_rate("All", decided["wrong_fail_rate"])] * (len(rows) != 1)
        yield Section("The wrong-FAIL rate", header, rows, note)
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
        return Row([redact_line(group[key] or "(unknown)"), *map(group.get, _FIGURES)], tuple(tries))

    groups = report["summary"][name]
    rows = [*map(row, groups)] if any(group[key] for group in groups) else []
    return Section(f"By {title}", [title[0].upper() + title[1:], *_FIGURES.values()], rows)
