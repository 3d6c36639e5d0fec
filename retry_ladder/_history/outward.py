"""A replay as it may be passed around: of the failures' text, only the words that are known."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from .._redaction import Known, only_known
from ..combinators import Layer

_Row = dict[str, Any]


def outward(report: _Row, policies: Iterable[Layer], most: int) -> _Row:
    """Only the first `most` rows of each list have their text; the rest are only counted."""
    summary = report["summary"]
    known = Known()

    def rows(tasks: list[_Row]) -> list[_Row]:
        return [_task(task, known) if at < most else task | _NO_TEXT for at, task in enumerate(tasks)]

    def policy(tally: _Row) -> _Row:
        listed = {name: rows(tally[name]) for name in ("wrongly_failed", "lost_to_shorter_delay")}
        return tally | listed | {"undecided": [_undecided(alike, known) for alike in tally["undecided"]]}

    unread = (name.partition(": ") for name in summary["unreadable"]["named"])
    named = [place + colon + only_known(why, known) for place, colon, why in unread]
    changed = {
        "policies": [*map(policy, summary["policies"])],
        "decided": summary["decided"] | {"wrong_fails": rows(summary["decided"]["wrong_fails"])},
        "unreadable": summary["unreadable"] | {"named": named},
    }
    return report | {"summary": summary | changed}


_NO_TEXT = {"error": "", "reason": "", "exception_type": "", "decided": {"reason": ""}}


def _task(task: _Row, known: Known) -> _Row:
    known = known.with_names(filter(None, map(task.get, ("dag_id", "task_id", "operator"))))
    known = _with_class(known, task.get("error") or task.get("exception_type") or "")

    def shown(row: _Row) -> _Row:
        texts = (name for name in ("error", "reason", "exception_type") if row.get(name))
        return row | {name: only_known(row[name], known) for name in texts}

    return shown(task) | {"decided": shown(task.get("decided") or {})}


def _undecided(alike: _Row, known: Known) -> _Row:
    """A rule is withheld, as None, unless what is shown of the error still matches it."""
    error = only_known(alike["error"], _with_class(known, alike["error"]))
    pattern = re.search(r"\b(?:matching|output)=(.*)\)$", alike["rule"])
    is_shown = pattern is None or re.search(ast.literal_eval(pattern[1]), error)
    return alike | {"error": error, "rule": alike["rule"] if is_shown else None}


def _with_class(known: Known, error: str) -> Known:
    return known.with_phrases(re.findall(r"^[A-Za-z_]\w*(?=[:,]|$)", error))
