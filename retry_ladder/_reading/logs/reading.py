"""The failure in a log, with what the job printed before it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..._redaction import CUT, LONGEST, bounded
from ..adapters import known_job
from ..parsed_error import ParsedError
from ..tracebacks import HEADER, only_error
from .entries import LogEntry, from_events, read_entries
from .error_detail import as_traceback, from_detail, from_view
from .output import EXITED_IN_2, FAILED, bounded_output, is_failure, operator_in, output_of
from .pasted import around_the_failure, split_at_failure
from .stretch import last_stretch, start_of_last_stretch

_AROUND = 1024 * 1024  # of a longer log, on each side of its failure
_LONGEST_REPLY = 16 * _AROUND  # a reply is one JSON value, so it is read whole or not at all
# Only the log of a whole try has these, so one that shows no failure had none.
_WHOLE = (
    r"Starting attempt \d|Dependencies all met|DAG bundles loaded|Filling up the DagBag"
    r"|Marking task as SUCCESS|::group::P(?:re|ost) (?:Execute|task)|Task exited with return code 0"
    r"|Done\. Returned value was"
)


class Reading(NamedTuple):
    raised: ParsedError | None  # None if the log holds no failure
    traceback: str = ""
    output: str = ""
    operator: str | None = None
    error_detail: object = None  # has the frames, which `traceback` then lacks


def read_log(text: str) -> Reading:
    """A whole log in any form, a part of one, a traceback, or one line."""
    entries = last_stretch(read_entries(near := _near_the_failure(text)))
    if reading := _from_entries(entries):
        return reading
    if any(entry.event or (entry.level and re.match(_WHOLE, entry.text)) for entry in entries):
        return Reading(None)
    before, lines = split_at_failure(pasted := around_the_failure(near))
    raised = only_error(lines)
    return Reading(raised, pasted.strip(), bounded_output(before), _operator_of(raised))


def read_events(events: Iterable[Mapping[str, Any]]) -> Reading:
    return _from_entries(last_stretch(list(from_events(events)))) or Reading(None)


def output_in(logs: Iterable[str]) -> str:
    """Of a running try. Under `dag.test()` it has one log for each stream."""
    return bounded_output("\n".join(output_of(last_stretch(read_entries(log))) for log in logs))


def _near_the_failure(text: str) -> str:
    if len(text) <= 2 * _AROUND or (len(text) <= _LONGEST_REPLY and '"content"' in text[:200]):
        return text
    since = start_of_last_stretch(text)  # a position, as a slice would copy the text
    marks = (text.find(FAILED[0], since), text.find(EXITED_IN_2, since), text.rfind(HEADER, since))
    if (mark := next((mark for mark in marks if mark >= 0), None)) is None:
        return bounded(text, since).removeprefix(CUT)
    start = max(mark - _AROUND, since)
    if start > since:
        start = text.find("\n", start, mark) + 1 or start
    return text[start : mark + _AROUND]


def _from_entries(entries: Sequence[LogEntry]) -> Reading | None:
    at = next((i for i, entry in enumerate(entries) if is_failure(entry) or _is_unmarked(entry)), None)
    if at is None:
        return None
    entry = entries[at]
    if entry.text.startswith(FAILED[1]):
        printed = re.search(r"exit_code=(.*?)(?: \w+=.*)?$", entry.text)
        code = entry.event.get("exit_code", printed and printed[1].strip())
        raised = ParsedError("" if code is None else str(code), name="SystemExit")
        traceback = f"SystemExit: {code}"
    elif entry.text.startswith(EXITED_IN_2):
        code = bounded(entry.text.removeprefix(EXITED_IN_2).rstrip().removesuffix(")"))
        raised, traceback = ParsedError(code, name="SystemExit"), f"SystemExit: {code}"
    elif logged := from_detail(entry.error_detail):
        raised, traceback = logged, as_traceback(entry.error_detail)
    else:
        traceback = _printed_with(entries[at:])
        raised = from_view(traceback) or only_error(split_at_failure(f"{FAILED[0]}\n{traceback}")[1])
    ending = [*entries[:at], entry._replace(text=FAILED[0], source="task"), *entries[at + 1 :]]
    operator = operator_in(entries) or _operator_of(raised)
    return Reading(raised, traceback, output_of(ending), operator, entry.error_detail) if traceback else None


def _operator_of(raised: ParsedError) -> str | None:
    job = known_job(raised.name, raised.text)
    return job._operator if job else None


def _is_unmarked(entry: LogEntry) -> bool:
    """Airflow 1.10 and 2.0 log the error's own text, and no mark."""
    return entry.source == "taskinstance.py" and entry.level == "error" and "\nTraceback (most" in entry.text


def _printed_with(entries: Sequence[LogEntry]) -> str:
    """The error below Airflow's mark, or in the next entries where a collector gave each line its own."""
    first, _, below = entries[0].text.partition("\n")
    # The log view puts the error straight after the entry's fields.
    beside = re.sub(rf"^{FAILED[0]}:?(?: +\w+=\S+)* *", "", first) if first.startswith(FAILED[0]) else ""
    if (own := f"{beside}\n{below}".strip("\n")).strip():
        return bounded(own)
    return bounded("\n".join(entry.text for entry in entries[1:])[: 2 * LONGEST])
