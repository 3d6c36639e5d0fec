"""A count, in a task's own state, of the tries in a row that ended alike."""

from typing import Any

_KEY = "retry_ladder.repeats.1"  # format 1: the fields of `this_try` below, and a count


def count_repeats(state: Any, fingerprint: str, try_number: int, max_tries: int) -> int:
    """The state outlives a manual clear, but Airflow then raises max_tries, which starts the count again."""
    this_try = {"likeness": fingerprint, "max_tries": max_tries, "try_number": try_number}
    last = state.get(_KEY)
    before = last.get("count") if isinstance(last, dict) else None
    count = 1
    if isinstance(before, int):
        if last == this_try | {"count": before}:  # asked twice about one try
            return before
        if last == this_try | {"count": before, "try_number": try_number - 1}:
            count += before
    state.set(_KEY, this_try | {"count": count})
    return count
