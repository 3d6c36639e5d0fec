"""What a reader must know before trusting a replay's figures."""

from collections.abc import Iterable, Iterator
from typing import Any

_IN_WORDS = {"operator": "the operator", "dag.tags": "the DAG's tags", "failed_at": "the time of the failure"}


def unknown_in_words(names: Iterable[str]) -> str:
    return ", ".join(_IN_WORDS.get(name, name) for name in sorted(names))


def warnings_in(summary: dict[str, Any]) -> Iterator[str]:
    if unread := summary["outcome_unreadable"]:
        yield (
            f"The outcome of {unread:,} failed tries cannot be read: the task's last try is still running, "
            "or its log does not say how it ended, as on Airflow 3.0 and 3.1 it often does not. "
            "Wrong FAILs among them are not counted."
        )
    elif summary["failed_tries"] and summary["outcome_unknown"] == summary["failed_tries"]:
        yield "No failed try has a known outcome, so nothing here shows whether a FAIL would be wrong."
    if why := summary["why_no_rules_were_tried"]:
        yield f"No rules are suggested, as their trial needs a temporary file: {why}."
    for policy in summary["policies"]:
        for name, count in policy["unknown_facts"].items():
            yield (
                f"{policy['policy']} reads {unknown_in_words([name])}, which is unknown for {count:,} failed "
                "tries. A live run may decide those differently."
            )
