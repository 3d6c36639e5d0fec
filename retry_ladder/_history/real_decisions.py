"""What ladders really decided, live or in shadow, and how their FAILs turned out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .calibration import Share
from .clears import rounds
from .records import PastFailure, TaskHistory

CHECKS = ("spot_check", "shadow", "clear")  # the ways in which a FAIL's outcome comes to light


def fail_outcomes(history: TaskHistory) -> list[dict[str, Any] | None]:
    """For each failed try, how its logged FAIL turned out. Only a task's first FAIL counts as one."""
    outcomes: list[dict[str, Any] | None] = [None] * len(history.failures)
    for position, past in enumerate(history.failures):
        if past.logged and past.logged.action == "fail" and not past.had_no_retry_left:
            check = "clear" if past.logged.applied == "fail" else past.logged.mode
            was_wrong = past.later_try_succeeded if check == "clear" else _retries_helped(history, past)
            outcomes[position] = {"checked_by": None if was_wrong is None else check, "was_wrong": was_wrong}
            break
    return outcomes


def _retries_helped(history: TaskHistory, past: PastFailure) -> bool | None:
    """Only those that the FAIL would have skipped. A success after them is a person's doing."""
    last = past.tries[0].max_tries + 1
    retries = next(rounds(past.tries))[1:]
    if any(attempt.state == "success" for attempt in retries):
        return True
    if not retries or retries[-1].state == "unfinished":
        return None
    ended = next((later for later in history.failures if later.try_number == retries[-1].number), None)
    gave_up = ended is None or (ended.failure is not None and not ended.is_shown_to_policies)
    return False if gave_up or retries[-1].number == last else None


def real_decisions(failures: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """From the report's rows."""
    rows = [row for row in failures if row["decided"]]
    counts = Counter((row["decided"]["mode"], row["decided"]["action"]) for row in rows)
    fails = [row for row in rows if row["fail_outcome"]]
    by_check = {
        check: [row for row in fails if row["fail_outcome"]["checked_by"] == check] for check in CHECKS
    }
    return {
        "tries": len(rows),
        "decisions": [{"mode": mode, "action": act, "count": n} for (mode, act), n in sorted(counts.items())],
        "fails": len(fails),
        "fails_with_unknown_outcome": sum(row["fail_outcome"]["was_wrong"] is None for row in fails),
        "wrong_fail_rate": _rate(fails),
        "wrong_fail_rate_by_check": {check: _rate(some) for check, some in by_check.items()},
        "wrong_fails": [row for row in fails if row["fail_outcome"]["was_wrong"]],
    }


def _rate(fails: Sequence[dict[str, Any]]) -> dict[str, Any]:
    outcomes = Counter(row["fail_outcome"]["was_wrong"] for row in fails)
    share = Share(outcomes[True], outcomes[True] + outcomes[False])
    return {
        "wrong": share.part,
        "checked": share.whole,
        "rate": round(share.part / share.whole, 4) if share.whole else None,
        "interval": [round(bound, 4) for bound in share.interval()] if share.whole else None,
    }
