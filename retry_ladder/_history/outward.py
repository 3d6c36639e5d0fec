"""A replay as it may be passed around: of the failures' text, only the words that are known."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from .._outward import Outward
from .._redaction import Known, only_known
from ..combinators import Layer

_Row = dict[str, Any]
_Shown = Callable[[str, Known], str]
_CUT_END = r"[\W\d]{0,40}\w{0,40}\.\.\.$"  # half a number or a name could pass for harmless
_NO_TEXT = {"error": "", "reason": "", "exception_type": "", "decided": {"reason": ""}}


def outward(report: _Row, policies: Iterable[Layer], most: int) -> _Row:
    """Only the first `most` rows of each list have their text; the rest are only counted."""
    summary = report["summary"]
    authors = [Outward(policy) for policy in policies]

    def shown(text: str, known: Known) -> str:
        for theirs in (author.known_in(text) for author in authors):
            known = known.with_names(theirs.names).with_phrases(theirs.phrases)
        return only_known(re.sub(_CUT_END, " ...", text), known)

    def rows(tasks: list[_Row]) -> list[_Row]:
        return [_task(task, shown) if at < most else task | _NO_TEXT for at, task in enumerate(tasks)]

    def policy(tally: _Row) -> _Row:
        listed = {
            "wrongly_failed": rows(automatic_first(tally["wrongly_failed"])),
            "lost_to_shorter_delay": rows(tally["lost_to_shorter_delay"]),
        }
        listed["rungs"] = [row | {"rung": shown(row["rung"], Known())} for row in tally["rungs"]]
        return tally | listed | {"undecided": rows(tally["undecided"])}

    unread = (name.partition(": ") for name in summary["unreadable"]["named"])
    named = [where + colon + shown(why, Known()) for where, colon, why in unread]
    changed = {
        "policies": [*map(policy, summary["policies"])],
        "decided": summary["decided"] | {"wrong_fails": rows(summary["decided"]["wrong_fails"])},
        "payoff": summary["payoff"] | {"causes": rows(summary["payoff"]["causes"])},
        "suggested_rules": rows(summary["suggested_rules"]),
        "unreadable": summary["unreadable"] | {"named": named},
    }
    return report | {"summary": summary | changed}


def automatic_first(wrongly_failed: list[_Row]) -> list[_Row]:
    """A list may be cut short, and those are the policy's real cost."""
    return sorted(wrongly_failed, key=lambda task: task["recovered_after_clear"])


def _task(task: _Row, shown: _Shown) -> _Row:
    names = filter(None, map(task.get, ("dag_id", "task_id", "operator")))
    known = Known().with_names(names)

    def changed(row: _Row) -> _Row:
        texts = (name for name in ("error", "reason", "exception_type") if row.get(name))
        return row | {name: shown(row[name], known) for name in texts}

    return changed(task) | {"decided": changed(task.get("decided") or {})}
