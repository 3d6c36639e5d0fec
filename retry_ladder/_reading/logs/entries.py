"""A task log as entries, from each form in which Airflow writes, serves or shows one."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..._redaction import without_colours
from ..._support.log_lines import dated_prefix

_SOURCE_FILE = r"\{([\w.-]+\.py):\d+\}"
# What the log view, the console and Cloud Composer put after an entry's text.
_FIELDS = (
    r"""(?:: chan="(?P<chan>\w+)")?: source="(?P<quoted>[^"\s]+)".*"""
    r"""| source=(?P<bare>[\w.]+)(?:  ?\w+=\S+)* ?$"""
    r"""| +\[(?P<bracketed>[\w.]+)\](?: \w+=.*)? loc=\S+:\d+.*$|@-@\{".*"""
)
# On a console, an entry follows a print that ended in no line break.
_GLUED = r"(?m)^([^\n{]{0,2000}?[^\s{])(?=\d{4}-\d\d-\d\dT[\d:.]{8,15}Z \[[a-z]+ *\] )"
_MOST_IN_AN_ENTRY = 400  # lines that are searched for its fields


class LogEntry(NamedTuple):
    text: str
    source: str = ""  # a logger, or in Airflow 2 a file
    level: str = ""
    event: Mapping[str, Any] = {}  # all the fields of a JSON line

    @property
    def error_detail(self) -> object:
        return self.event.get("error_detail") or self.event.get("exception")  # the console's name for it


def read_entries(text: str) -> list[LogEntry]:
    text = text.lstrip("\ufeff")
    if (content := _content(text)) is not None:
        return list(from_events(content)) if isinstance(content, list) else _from_lines(content)
    return _from_lines(text)


def from_events(events: Iterable[object]) -> Iterator[LogEntry]:
    for event in events:
        if isinstance(event, str):
            yield from _from_lines(event)
        elif isinstance(event, Mapping) and "event" in event:
            source = f"task.{event['chan']}" if event.get("chan") else str(event.get("logger") or "")
            text = str(event["event"])
            # Airflow 3 serves an older log a line an event.
            is_text = not source and dated_prefix(text)
            yield from (
                _from_lines(text) if is_text else [LogEntry(text, source, str(event.get("level")), event)]
            )


def _content(text: str) -> list[Any] | str | None:
    """What a reply of the REST API holds, or a list of events."""
    if not re.match(r"""\s*(?:\{\s*"cont(?:ent|inuation_token)"|\[\s*\{\s*")""", text):
        return None
    with suppress(ValueError, RecursionError):
        reply = json.loads(text)
        content = reply.get("content") if isinstance(reply, dict) else reply
        if isinstance(content, str) and content.startswith(
            "[('"
        ):  # Airflow 2 prints its hosts and their logs
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                return "\n".join(str(log) for _, log in ast.literal_eval(content))
        return content if isinstance(content, list | str) else None
    return None


def _from_lines(text: str) -> list[LogEntry]:
    found: list[LogEntry | list[str]] = []
    for line in re.sub(_GLUED, r"\1\n", without_colours(_unescaped(text))).split("\n"):
        if event := _event(line):
            found.extend(from_events([event]))
            continue
        line = line.rstrip("\r").replace("\xa0", " ")  # copied from a web page
        last = found[-1] if found else None
        if isinstance(last, list) and not dated_prefix(line):
            last.append(line)
        elif line or found:
            found.append([line])
    return [entry for part in found for entry in (_from_text(part) if isinstance(part, list) else [part])]


def _event(line: str) -> Mapping[str, Any] | None:
    if line.lstrip().startswith('{"') and '"event"' in line:
        with suppress(ValueError, RecursionError):
            event: Mapping[str, Any] = json.loads(line)
            return event if "event" in event and ("logger" in event or "timestamp" in event) else None
    return None


def _unescaped(text: str) -> str:
    """Cloud Composer keeps each entry on one line, with its line breaks spelt out."""
    if not re.search(r"\\n(?:Traceback \(most recent call last\):\\n|\[\d{4}-\d\d-\d\d)", text):
        return text

    def unescaped(line: str) -> str:
        is_escaped = dated_prefix(line) and "\\n" in line
        return re.sub(r"\\[\\nr]", lambda found: _ESCAPES[found[0]], line) if is_escaped else line

    return "\n".join(map(unescaped, text.split("\n")))


_ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\r": ""}


def _from_text(lines: list[str]) -> Iterator[LogEntry]:
    prefix = dated_prefix(lines[0])
    if prefix is None:
        yield from map(LogEntry, lines)
        return
    is_consoles = not prefix.logger and lines[0].startswith(f"{prefix.time} [{prefix.level}")
    lines = [lines[0][prefix.end :], *lines[1:]]
    file = re.search(_SOURCE_FILE, prefix.logger)
    source, level, printed = file[1] if file else "", prefix.level, []
    for position, line in enumerate(lines[:_MOST_IN_AN_ENTRY]):
        if ("source=" in line or " loc=" in line or "@-@" in line) and (fields := re.search(_FIELDS, line)):
            named = fields["quoted"] or fields["bare"] or fields["bracketed"] or source
            source, lines[position] = (
                f"task.{fields['chan']}" if fields["chan"] else named,
                line[: fields.start()],
            )
            if is_consoles and level != "error":  # else its traceback follows
                lines, printed = lines[: position + 1], lines[position + 1 :]
            break
    yield LogEntry("\n".join(lines), source, level)
    yield from map(LogEntry, printed)
