"""What the job printed, out of all the entries of its try."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from ..._redaction import CUT, without_colours
from ..own_log.log_file import END_OF_OUTPUT
from .entries import LogEntry
from .error_detail import as_traceback

LONGEST_OUTPUT = 64 * 1024
MOST_LINES = 2000
FAILED = ("Task failed with exception", "Task exited")
EXITED_IN_2 = "Task failed due to SystemExit("  # Airflow 2 logs no traceback with it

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


def is_failure(entry: LogEntry) -> bool:
    has_exited = entry.level == "error" and re.match(rf"{FAILED[1]}\s*(?:$|:|exit_code=)", entry.text)
    return entry.source in ("", "task", "taskinstance.py") and bool(
        has_exited
        or entry.text.startswith(FAILED[0])
        or (entry.level == "error" and entry.text.startswith(EXITED_IN_2))
    )


def output_of(entries: Sequence[LogEntry]) -> str:
    """Of one stretch of a log. A cut at the start is marked, as a secret may have been split there."""
    printed = [entry for entry in _until_failure(entries) if not is_own(entry)]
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


def operator_in(entries: Sequence[LogEntry]) -> str | None:
    for entry in entries:
        if entry.source.startswith("airflow.task.operators."):
            return entry.source.rpartition(".")[2]
        if is_own(entry) and (named := _OPERATOR.search(entry.text[:200])):
            return named[1]
    return None


def _until_failure(entries: Sequence[LogEntry]) -> Iterator[LogEntry]:
    """Prints reach the log by channels of their own, so the last may stand after the failure."""
    end = next((i for i, entry in enumerate(entries) if is_failure(entry)), len(entries))
    for entry in entries[:end]:  # which hold our marks if the task sent Airflow's own lines elsewhere
        text, mark, _ = entry.text.partition(END_OF_OUTPUT)
        if text or not mark:
            yield entry._replace(text=text) if mark else entry
    still_open = set(_STREAMS)
    for entry in entries[end:]:
        if entry.source in still_open:
            text, mark, _ = entry.text.partition(END_OF_OUTPUT)
            if text or not mark:
                yield entry._replace(text=text)
            still_open -= {entry.source} if mark else set()
        elif entry.source not in _STREAMS and not is_own(entry):
            return  # a callback has begun


def is_own(entry: LogEntry) -> bool:
    source = entry.source
    is_internal = source.startswith("airflow.") and not source.startswith(_JOBS_LOGGERS)
    return is_internal or source in _AIRFLOWS_SOURCES or bool(_NOT_THE_JOBS.match(entry.text))


def _text(entry: LogEntry) -> str:
    text = without_colours(entry.text[-2 * LONGEST_OUTPUT :])
    if "\r" in text:  # a progress bar redraws its line
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if entry.level == "warning" and not _RELAYS.search(entry.source):
        text = f"WARNING {text}"
    if detail := as_traceback(entry.error_detail):
        text = f"{'ERROR ' * (entry.level == 'error')}{text}\n{detail}"
    return text.rstrip()


def _overtaken(dropped: Sequence[LogEntry], kept: Sequence[LogEntry]) -> list[LogEntry]:
    """The last lines of stderr, where a flood of stdout that was printed before them has pushed them out."""
    last = [entry for entry in dropped if entry.source == "task.stderr"][-100:]
    if last and not any(entry.source == "task.stderr" for entry in kept):
        with suppress(KeyError, TypeError, ValueError):
            since = _time(kept[-1]) - timedelta(seconds=3)
            return [entry for entry in last if _time(entry) >= since]
    return []


def _time(entry: LogEntry) -> datetime:
    return datetime.fromisoformat(entry.event["timestamp"])
