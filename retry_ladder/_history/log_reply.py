"""A log as the REST API gives it, which is one JSON value however long it is."""

import json
import re
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any

from .long_lines import LONGEST_EVENT, regrouped, with_short_strings

OPENING = re.compile(r'\s*(?:\{\s*(?:"\w+":\s*(?:null|"[^"]*"),\s*)*"content":\s*\[|\[(?=\s*\{\s*"))')
_NEXT_VALUE = re.compile(r"[^\s,]|\Z")
_DECODER = json.JSONDecoder()


def lines_in_reply(pieces: Iterable[str]) -> Generator[str, None, str | None]:
    """Yields each event as a line of JSON. Returns the token for more, unless there were no events."""
    chunks = regrouped(pieces)
    text = next(chunks)
    if not (opening := OPENING.match(text)):
        raise ValueError("it holds no list of events")
    text, is_empty = text[opening.end() :], True
    while True:
        events, text = _leading_values(text)
        is_empty = is_empty and not events
        yield from map(_as_line, events)
        if text.startswith("]"):
            rest = json.loads(opening[0] + text + next(chunks, ""))
            return None if is_empty or isinstance(rest, list) else rest.get("continuation_token")
        if len(text) > LONGEST_EVENT or (chunk := next(chunks, None)) is None:
            raise ValueError("an event is cut off, damaged or too large")
        text = with_short_strings(text + chunk)


def _leading_values(text: str) -> tuple[list[Any], str]:
    """And what is left: the end of the list, or a value that is not yet whole."""
    values, position = [], 0
    with suppress(ValueError, RecursionError):
        while start := _NEXT_VALUE.search(text, position):
            position = start.start()
            value, position = _DECODER.raw_decode(text, position)
            values.append(value)
    return values, text[position:]


def _as_line(event: object) -> str:
    fields = event if isinstance(event, dict) else {"event": event}
    return json.dumps({"timestamp": None} | fields, ensure_ascii=False) + "\n"  # as a log's lines have
