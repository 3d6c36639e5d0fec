"""An Airflow 3 log, in JSON lines."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime

from .events import LAST_EVENTS, Event, is_failure, may_matter
from .moments import moment


class JsonLog:
    """One pass over its lines, which notes its times and any damage on the way."""

    def __init__(self) -> None:
        self.trouble = ""
        self.start: datetime | None = None
        self.end: datetime | None = None
        self.has_events = False

    def events(self, first: str, lines: Iterable[str]) -> Iterator[Event]:
        opening = self._parsed(first)
        self.start, last = moment((opening or {}).get("timestamp")), opening or {}
        yield from filter(None, [opening])
        for line in _worth_parsing(lines, is_failure(first)):
            if event := self._parsed(line):
                last = event
                yield event
        self.end = moment(last.get("timestamp"))

    def _parsed(self, line: str) -> Event | None:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            self.trouble = "torn; the rest of it was read"
            return None
        if isinstance(event, dict) and "event" in event:
            self.has_events = True
            return event
        self.trouble = "not an Airflow log"
        return None


def _worth_parsing(lines: Iterable[str], has_failed: bool) -> Iterator[str]:
    """Those that tell how a try went or are torn, the last, and around a failure those of its output."""
    recent: deque[str] = deque(maxlen=LAST_EVENTS)
    still_wanted = LAST_EVENTS * has_failed
    for line in filter(str.strip, lines):
        if is_failure(line):
            yield from recent
            recent.clear()
            still_wanted = LAST_EVENTS
        if line.startswith("{") and (still_wanted or not line.rstrip().endswith("}")):
            still_wanted = max(still_wanted - 1, 0)
            yield line
        elif line.startswith("{"):
            if len(recent) == LAST_EVENTS and may_matter(recent[0]):
                yield recent[0]
            recent.append(line)
    yield from (line for line in list(recent)[:-1] if may_matter(line))
    yield from list(recent)[-1:]
