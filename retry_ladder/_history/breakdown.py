"""The failed tries by DAG and by operator."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any


def breakdown(failures: Sequence[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    """The groups with most to look into come first, and so do such tries: positions in `failures`."""
    positions = defaultdict(list)
    for position, row in enumerate(failures):
        positions[row[key]].append(position)
    groups = [{key: name, **_figures(failures, some)} for name, some in positions.items()]
    return sorted(
        groups,
        key=lambda group: (-group["wrong_fails"], -group["would_fail_wrongly"], -group["failed_tries"]),
    )


def _figures(failures: Sequence[dict[str, Any]], positions: list[int]) -> dict[str, Any]:
    rows = [failures[position] for position in positions]
    return {
        "failed_tries": len(rows),
        "recovered": sum(row["later_try_succeeded"] is True for row in rows),
        "would_fail": sum(row["action"] == "fail" for row in rows),
        "would_fail_wrongly": sum(map(_would_be_wrong, rows)),
        "logged_fails": sum(row["fail_outcome"] is not None for row in rows),
        "wrong_fails": sum(map(_was_wrong, rows)),
        "tries": sorted(
            positions, key=lambda at: (not _was_wrong(failures[at]), not _would_be_wrong(failures[at]))
        ),
    }


def _was_wrong(row: dict[str, Any]) -> bool:
    return bool(row["fail_outcome"] and row["fail_outcome"]["was_wrong"])


def _would_be_wrong(row: dict[str, Any]) -> bool:
    return bool(row["action"] == "fail" and row["later_try_succeeded"])
