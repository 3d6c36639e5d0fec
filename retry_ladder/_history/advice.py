"""What rules would change, in words: those that are suggested, and those that were tried."""

import json
from collections.abc import Iterator
from typing import Any

from .sections import ACTIONS
from .tables import Row, Section, counted, link_to, span

_HOW_TO_PASTE = "Put these first in the Variable retry_ladder_rules, or try them with --rules."
_UNREAD = " To use them live, wrap the policy in with_variable_rules(...): it does not read the Variable."
_OF_RUNS = {
    "runs_lost": "loses {} that a retry saved",
    "runs_saved": "keeps {} that a retry saved",
    "runs_maybe_lost": "fails {} that passed once cleared",
    "runs_maybe_saved": "retries {} that passed once cleared, perhaps after a fix",
}
_MOST_LINKS = 25


def suggested(summary: dict[str, Any]) -> Section:
    rows = [
        Row(
            [
                number,
                each["error"],
                _outcome(each) + " That is on a part of the history." * (not each["tried_on_all"]),
            ]
        )
        for number, each in enumerate(summary["suggested_rules"], 1)
    ]
    return Section(
        "Suggested rules",
        ["Rule", "For", "Replayed, it"],
        rows,
        _HOW_TO_PASTE + _UNREAD * (not summary["reads_variable_rules"]),
    )


def to_paste(summary: dict[str, Any]) -> str:
    rules = (json.dumps(each["rule"]) for each in summary["suggested_rules"])
    return "[\n  " + ",\n  ".join(rules) + "\n]"


def trials(report: dict[str, Any]) -> Iterator[Section]:
    for at, trial in enumerate(report["summary"]["rules_trial"]):
        rows = [
            _changed(change, [report["failures"][n] for n in trial["tries"]], 2 * at)
            for change in trial["actions"]
        ]
        header, outcome = ["Without them", "With them", "Tries"], _outcome(trial)
        note = (
            f"With them it {outcome}"
            if outcome
            else f"They change no {'outcome' if rows else 'action and no outcome'}."
        )
        yield Section(
            f"What the rules change for {trial['policy']}",
            header,
            rows,
            note + _UNREAD * (at == 0 and not report["summary"]["reads_variable_rules"]),
        )


def _changed(change: dict[str, Any], tries: list[dict[str, Any]], at: int) -> Row:
    pair = [change["without"], change["with"]]
    alike = [row for row in tries if row["actions"][at : at + 2] == pair]
    return Row([*map(ACTIONS.get, pair), change["count"]], tuple(map(link_to, alike[:_MOST_LINKS])))


def _outcome(change: dict[str, Any]) -> str:
    retries, waiting = change["retries_saved"], round(change["waiting_seconds_added"])
    parts = [words.format(counted(change[name], "run")) for name, words in _OF_RUNS.items() if change[name]]
    if retries:
        parts.append(
            f"{'saves' if retries > 0 else 'gives back'} {counted(abs(retries), 'retry', 'retries')}"
        )
    if waiting:
        parts.append(f"{'adds' if waiting > 0 else 'saves'} {span(abs(waiting))} of waiting")
    return "; ".join(parts) + "." * bool(parts)
