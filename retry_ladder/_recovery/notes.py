"""A rerun's only memory: a line in a task's note, which Airflow saves with the change that it tells of."""

import re
from typing import NamedTuple

_LONGEST = 1000  # that Airflow takes
_LINE = re.compile(
    r"\n*Cleared by retry-ladder rerun, for cause (\w+)\."
    r"(?: It was stopped after try (\d{1,9}) of (\d{1,9})\.)?"
    r"(?: It covers failures since (\d{4}-\d\d-\d\dT\d\d:\d\dZ)\.)?"
    r"( This task was named\.)?"
)


class Mark(NamedTuple):
    cause_id: str
    stopped_after: int = 0
    of_tries: int = 0  # a later clear raises the task's own count, and so outdates the stop
    since: str = ""  # as --since takes it
    was_named: bool = False


def mark_in(note: str) -> Mark | None:
    line = _LINE.search(note)
    return Mark(line[1], int(line[2] or 0), int(line[3] or 0), line[4] or "", bool(line[5])) if line else None


def with_mark(note: str, mark: Mark) -> str:
    """What a person wrote stays in front.

    >>> note = with_mark("Ask Ann.", Mark("5c1e09aa", stopped_after=4, of_tries=6))
    >>> with_mark(note, Mark("5c1e09aa")).splitlines()
    ['Ask Ann.', '', 'Cleared by retry-ladder rerun, for cause 5c1e09aa.']
    """
    stopped = f" It was stopped after try {mark.stopped_after} of {mark.of_tries}." * bool(mark.stopped_after)
    since = f" It covers failures since {mark.since}." * bool(mark.since)
    named = " This task was named." * mark.was_named
    line = f"\n\nCleared by retry-ladder rerun, for cause {mark.cause_id}.{stopped}{since}{named}"
    return (_LINE.sub("", note)[: _LONGEST - len(line)] + line).lstrip("\n")
