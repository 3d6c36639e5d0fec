"""The failure in a log, with what the job printed before it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..._redaction import LONGEST, bounded
from ..adapters import Raised, job_of
from ..parsed_error import ParsedError
from .error_detail import as_traceback, from_detail, from_view
from .output import FAILED, bounded_output, is_failure, operator_in, output_of
from .pasted import around_the_failure, split_at_failure
from .records import Record, from_events, read_records
from .stretch import last_stretch, last_stretch_of
from .tracebacks import read_chain

_AROUND = 1024 * 1024  # of a longer log, on each side of its failure
_LONGEST_REPLY = 16 * _AROUND  # a reply is one JSON value, so it is read whole or not at all
# Only the log of a whole try has these, so one that shows no failure had none.
_WHOLE = re.compile(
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
    records = last_stretch(read_records(near := _near_the_failure(text)))
    if reading := _from_records(records):
        return reading
    if any(record.event or (record.level and _WHOLE.match(record.text)) for record in records):
        return Reading(None)
    before, lines = split_at_failure(pasted := around_the_failure(near))
    raised = read_chain(lines)
    job = job_of(Raised(raised.name, raised.text))
    return Reading(raised, pasted.strip(), bounded_output(before), job.operator if job else None)


def read_events(events: Iterable[Mapping[str, Any]]) -> Reading:
    return _from_records(last_stretch(list(from_events(events)))) or Reading(None)


def output_in(logs: Iterable[str]) -> str:
    """Of a running try. Under `dag.test()` it has one log for each stream."""
    return bounded_output("\n".join(output_of(last_stretch(read_records(log))) for log in logs))


def _near_the_failure(text: str) -> str:
    if len(text) <= 2 * _AROUND or (len(text) <= _LONGEST_REPLY and '"content"' in text[:200]):
        return text
    text = last_stretch_of(text)
    marks = (text.find(FAILED[0]), text.rfind("Traceback (most recent call last)"))
    if (mark := next((mark for mark in marks if mark >= 0), None)) is None:
        return bounded(text)
    start = max(mark - _AROUND, 0)
    return text[(start and text.find("\n", start, mark) + 1) or start : mark + _AROUND]


def _from_records(records: Sequence[Record]) -> Reading | None:
    at = next((i for i, record in enumerate(records) if is_failure(record) or _is_unmarked(record)), None)
    if at is None:
        return None
    record = records[at]
    if record.text.startswith(FAILED[1]):
        printed = re.search(r"exit_code=(.*?)(?: \w+=.*)?$", record.text)
        code = record.event.get("exit_code", printed and printed[1].strip())
        raised = ParsedError("" if code is None else str(code), name="SystemExit")
        traceback = f"SystemExit: {code}"
    elif logged := from_detail(record.error_detail):
        raised, traceback = logged, as_traceback(record.error_detail)
    else:
        traceback = _printed_with(records[at:])
        raised = from_view(traceback) or read_chain(split_at_failure(f"{FAILED[0]}\n{traceback}")[1])
    ending = [*records[:at], record._replace(text=FAILED[0], source="task"), *records[at + 1 :]]
    job = job_of(Raised(raised.name, raised.text))
    operator = operator_in(records) or (job.operator if job else None)
    return Reading(raised, traceback, output_of(ending), operator, record.error_detail) if traceback else None


def _is_unmarked(record: Record) -> bool:
    """Airflow 1.10 and 2.0 log the error's own text, and no mark."""
    return (
        record.source == "taskinstance.py" and record.level == "error" and "\nTraceback (most" in record.text
    )


def _printed_with(records: Sequence[Record]) -> str:
    """The error below Airflow's mark, or in the next records where a collector gave each line its own."""
    first, _, below = records[0].text.partition("\n")
    # The log view puts the error straight after the record's fields.
    beside = re.sub(rf"^{FAILED[0]}:?(?: +\w+=\S+)* *", "", first) if first.startswith(FAILED[0]) else ""
    if (own := f"{beside}\n{below}".strip("\n")).strip():
        return bounded(own)
    return bounded("\n".join(record.text for record in records[1:])[: 2 * LONGEST])
