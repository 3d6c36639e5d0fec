"""What rules change in one run's outcome."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

_KEYS = (
    "runs_saved",
    "runs_lost",
    "runs_maybe_saved",
    "runs_maybe_lost",
    "retries_saved",
    "waiting_seconds_added",
)


def change_in(without: Mapping[str, int], with_rules: Mapping[str, int]) -> dict[str, int]:
    """From its figures. Runs saved and lost stay apart, so that one never hides the other in a sum."""

    def more(*names: str) -> int:
        return sum(with_rules.get(name, 0) - without.get(name, 0) for name in names)

    lost, maybe = more("runs_lost"), more("runs_maybe_lost")
    runs = (max(count, 0) for count in (-lost, lost, -maybe, maybe))
    retries = more("retries_saved", "retries_saved_live")
    return dict(zip(_KEYS, (*runs, retries, more("waiting_seconds_added")), strict=True))


def in_all(changes: Counter[str]) -> dict[str, Any]:
    return {name: round(changes[name], 1) for name in _KEYS}
