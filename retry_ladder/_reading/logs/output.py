"""What the job printed, out of all the records of its try."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from ..._redaction import CUT, without_colours
from ..own_log.log_file import END_OF_OUTPUT
from .error_detail import as_traceback
from .records import Record

LONGEST_OUTPUT = 64 * 1024
MOST_LINES = 2000
FAILED = ("Task failed with exception", "Task exited")

_STREAMS = ("task.stdout", "task.stderr")
_JOBS_LOGGERS = ("airflow.task", "airflow.providers", "airflow.utils.process_utils")
_AIRFLOWS_SOURCES = frozenset(
    """task supervisor retry_ladder taskinstance.py standard_task_runner.py task_command.py local_task_job.py
    local_task_job_runner.py base_task_runner.py dagbag.py""".split()  # noqa: SIM905
)
# Airflow's lines where their source does not tell, and echoed commands, which can hold any word.
_NOT_THE_JOBS = re.compile(
    r"::(?:end)?group::|\*\*\* |DAG bundles loaded|Filling up the DagBag|Running <TaskInstance"
    r"|Retry ladder |Retry policy |Pausing task as|Tmp dir root location|Running command: |Output:\s*$"
    r"|Executing cmd: |Command exited with return code|Spark-(?:Submit|Sql) cmd: |Running statement: "
    r"|\[DAG TEST\]|Task instance (?:is )?in \w+ state| Previous state of the Task instance"
    r"|Current task name:|Dag name:|ECS Task started:|EcsOperator overrides:"
    r"|AWS Batch job - container overrides:"
    r"|Task start$|Task(?: operator)?:<Task|Failure caused by "  # these last are the example listener's
)
# These log whatever the job wrote to stderr as a warning.
_RELAYS = re.compile(r"ssh|winrm|logging_mixin|pod_manager|^$")
_OPERATOR = re.compile(r"<(?:Task|Mapped)\((\w+)\)")


def is_failure(record: Record) -> bool:
    has_exited = record.level == "error" and re.match(rf"{FAILED[1]}\s*(?:$|:|exit_code=)", record.text)
    return record.source in ("", "task", "taskinstance.py") and bool(
        has_exited or record.text.startswith(FAILED[0])
    )


def output_of(records: Sequence[Record]) -> str:
    """Of one stretch of a log. A cut at the start is marked, as a secret may have been split there."""
    printed = [record for record in _until_failure(records) if not is_own(record)]
    kept: list[str] = []
    room, first = LONGEST_OUTPUT, len(printed)
    while first and room > 0 and len(kept) < MOST_LINES:
        first -= 1
        kept.append(_text(printed[first]))
        room -= len(kept[-1]) + 1
    overtaken = _overtaken(printed[:first], printed[first:])
    return bounded_output("\n".join([*reversed(kept), *map(_text, overtaken)]), is_cut=first > 0)


def bounded_output(text: str, is_cut: bool = False) -> str:
    is_cut, text = is_cut or len(text) > LONGEST_OUTPUT, text.strip("\n")
    return f"{CUT}\n{text[-(LONGEST_OUTPUT - len(CUT) - 1) :]}" if is_cut else text


def operator_in(records: Sequence[Record]) -> str | None:
    for record in records:
        if record.source.startswith("airflow.task.operators."):
            return record.source.rpartition(".")[2]
        if is_own(record) and (named := _OPERATOR.search(record.text[:200])):
            return named[1]
    return None


def _until_failure(records: Sequence[Record]) -> Iterator[Record]:
    """Prints reach the log by channels of their own, so the last may stand after the failure."""
    end = next((i for i, record in enumerate(records) if is_failure(record)), len(records))
    for record in records[:end]:  # which hold our marks if the task sent Airflow's own lines elsewhere
        text, mark, _ = record.text.partition(END_OF_OUTPUT)
        if text or not mark:
            yield record._replace(text=text) if mark else record
    still_open = set(_STREAMS)
    for record in records[end:]:
        if record.source in still_open:
            text, mark, _ = record.text.partition(END_OF_OUTPUT)
            if text or not mark:
                yield record._replace(text=text)
            still_open -= {record.source} if mark else set()
        elif record.source not in _STREAMS and not is_own(record):
            return  # a callback has begun


def is_own(record: Record) -> bool:
    source = record.source
    is_internal = source.startswith("airflow.") and not source.startswith(_JOBS_LOGGERS)
    return is_internal or source in _AIRFLOWS_SOURCES or bool(_NOT_THE_JOBS.match(record.text))


def _text(record: Record) -> str:
    text = without_colours(record.text[-2 * LONGEST_OUTPUT :])
    if "\r" in text:  # a progress bar redraws its line
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if record.level == "warning" and not _RELAYS.search(record.source):
        text = f"WARNING {text}"
    if detail := as_traceback(record.error_detail):
        text = f"{'ERROR ' * (record.level == 'error')}{text}\n{detail}"
    return text.rstrip()


def _overtaken(dropped: Sequence[Record], kept: Sequence[Record]) -> list[Record]:
    """The last lines of stderr, where a flood of stdout that was printed before them has pushed them out."""
    last = [record for record in dropped if record.source == "task.stderr"][-100:]
    if last and not any(record.source == "task.stderr" for record in kept):
        with suppress(KeyError, TypeError, ValueError):
            since = _time(kept[-1]) - timedelta(seconds=3)
            return [record for record in last if _time(record) >= since]
    return []


def _time(record: Record) -> datetime:
    return datetime.fromisoformat(record.event["timestamp"])
