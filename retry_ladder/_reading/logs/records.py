"""A task log as records, from each form in which Airflow writes, serves or shows one."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..._redaction import without_colours
from .pasted import LOG_PREFIX

_SOURCE_FILE = re.compile(r"\{+([\w.-]+\.py):\d+\}")
_LEVEL = re.compile(r"(?i)\b(debug|info|warning|error|critical)\b")
# What the log view, the console and Cloud Composer put after a record's text.
_FIELDS = re.compile(
    r"""(?:: chan="(?P<chan>\w+)")?: source="(?P<quoted>[^"\s]+)".*"""
    r"""| source=(?P<bare>[\w.]+)(?:  ?\w+=\S+)* ?$"""
    r"""| +\[(?P<bracketed>[\w.]+)\](?: \w+=.*)? loc=\S+:\d+.*$|@-@\{".*"""
)
_CONSOLE = re.compile(r"\S+ \[[a-z]+ *\] ")
# On a console, a record follows a print that ended in no line break.
_GLUED = re.compile(r"(?m)^([^\n{]{0,2000}?[^\s{])(?=\d{4}-\d\d-\d\dT[\d:.]{8,15}Z \[[a-z]+ *\] )")
_MOST_IN_A_RECORD = 400  # lines that are searched for its fields


class Record(NamedTuple):
    text: str
    source: str = ""  # a logger, or in Airflow 2 a file
    level: str = ""
    event: Mapping[str, Any] = {}  # all the fields of a JSON line

    @property
    def error_detail(self) -> object:
        return self.event.get("error_detail") or self.event.get("exception")  # the console's name for it


def read_records(text: str) -> list[Record]:
    text = text.lstrip("\ufeff")
    if (content := _content(text)) is not None:
        return list(from_events(content)) if isinstance(content, list) else _from_lines(content)
    return _from_lines(text)


def from_events(events: Iterable[object]) -> Iterator[Record]:
    for event in events:
        if isinstance(event, str):
            yield from _from_lines(event)
        elif isinstance(event, Mapping) and "event" in event:
            source = f"task.{event['chan']}" if event.get("chan") else str(event.get("logger") or "")
            text = str(event["event"])
            # Airflow 3 serves an older log a line an event.
            is_text = not source and LOG_PREFIX.match(text)
            yield from (
                _from_lines(text) if is_text else [Record(text, source, str(event.get("level")), event)]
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


def _from_lines(text: str) -> list[Record]:
    found: list[Record | list[str]] = []
    for line in _GLUED.sub(r"\1\n", without_colours(_unescaped(text))).split("\n"):
        if event := _event(line):
            found.extend(from_events([event]))
            continue
        line = line.rstrip("\r").replace("\xa0", " ")  # copied from a web page
        last = found[-1] if found else None
        if isinstance(last, list) and not LOG_PREFIX.match(line):
            last.append(line)
        elif line or found:
            found.append([line])
    return [record for one in found for record in (_from_text(one) if isinstance(one, list) else [one])]


def _event(line: str) -> Mapping[str, Any] | None:
    if line.lstrip().startswith('{"') and '"event"' in line:
        with suppress(ValueError, RecursionError):
            event: Mapping[str, Any] = json.loads(line)
            return event if "event" in event and ("logger" in event or "timestamp" in event) else None
    return None


def _unescaped(text: str) -> str:
    """Cloud Composer keeps each record on one line, with its line breaks spelt out."""
    if not re.search(r"\\n(?:Traceback \(most recent call last\):\\n|\[\d{4}-\d\d-\d\d)", text):
        return text

    def unescaped(line: str) -> str:
        is_escaped = LOG_PREFIX.match(line) and "\\n" in line
        return re.sub(r"\\[\\nr]", lambda found: _ESCAPES[found[0]], line) if is_escaped else line

    return "\n".join(map(unescaped, text.split("\n")))


_ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\r": ""}


def _from_text(lines: list[str]) -> Iterator[Record]:
    prefix = LOG_PREFIX.match(lines[0])
    if prefix is None:
        yield from map(Record, lines)
        return
    lines = [lines[0][prefix.end() :], *lines[1:]]
    file, levels = _SOURCE_FILE.search(prefix[0]), _LEVEL.findall(prefix[0])
    source, level, printed = file[1] if file else "", levels[-1].lower(), []
    for position, line in enumerate(lines[:_MOST_IN_A_RECORD]):
        if ("source=" in line or " loc=" in line or "@-@" in line) and (fields := _FIELDS.search(line)):
            named = fields["quoted"] or fields["bare"] or fields["bracketed"] or source
            source, lines[position] = (
                f"task.{fields['chan']}" if fields["chan"] else named,
                line[: fields.start()],
            )
            if _CONSOLE.fullmatch(prefix[0]) and level != "error":  # else its traceback follows
                lines, printed = lines[: position + 1], lines[position + 1 :]
            break
    yield Record("\n".join(lines), source, level)
    yield from map(Record, printed)
