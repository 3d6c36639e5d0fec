"""An Airflow 2 log, which is text and says in words how its try ended."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from .._airflow import RESCHEDULED, RunStarts
from .._support.log_lines import PREFIX
from .._task_failure import TaskFailure
from .attempts import State, TaskFacts
from .events import Ending
from .moments import moment

# Only Airflow's own lines count: a job may print those of another Airflow.
_AIRFLOWS_LOGGER = r" *(?:\{+(?:taskinstance|local_task_job\w*)\.py:\d+\}+ )?"
_MARK = (
    rf"(?m)^(?=\[?\d{{4}}-)(?>{PREFIX})(?<= - )(?P<said>"
    r"\n?Starting attempt (?P<attempt>\d+) of (?P<of>\d+)"
    r"|(?:[\w ]{1,60}[.;] ?)?[Mm]arking task as (?P<marked>[A-Z_]+)"
    r"|(?P<paused>Rescheduling task|Pausing task as)"
    r"|Resuming after deferral|Dependencies all met for dep_context="
    r"|(?P<raised>Task failed (?:with exception|due to SystemExit))"
    r"|State of this instance has been externally set to (?P<set>\w+)"
    r"|Task exited with return code (?P<code>\S+)"
    r"|(?<=ERROR - )(?P<traced>[^\n]*)\nTraceback \(most recent)"
)
_RUNS = re.compile(r"INFO - (?:Executing|Resuming) <(?:Task|Mapped)\((\w+)\): [^>\n]*> on (\S+ ?\S*)")
_OWNER = re.compile(r"AIRFLOW_CTX_DAG_OWNER=(?:'([^'\n]*)'|(\S+))")
_STATES: dict[str, State] = {
    "success": "success",
    "skipped": "skipped",
    "failed": "failed",
    "up_for_retry": "failed",
}


def read_text_log(lines: Iterable[str]) -> tuple[Ending, datetime | None, datetime | None] | None:
    """How the try ended, and when it began and stopped. None if this is no log of Airflow's."""
    text = "".join(lines)
    if not (marks := list(filter(_is_airflows, re.finditer(_MARK, text)))):
        return None
    marks, is_restarted = _last_run(marks)
    text = text[marks[0].start() :] if marks[0]["attempt"] else text
    state, last = _state(marks)
    failure = None
    if state == "failed" and (last["marked"] or last["raised"] or last["traced"]):
        read = TaskFailure.from_text(text)
        # Airflow 2 raises this in a task that is being killed, which Airflow 3 shows to no policy.
        failure = read if read.traceback and read.message != "Task received SIGTERM signal" else None
    end = Ending(state, failure, returned=True, failed_at=moment(last["time"]), facts=_facts(text, marks[0]))
    start = moment(marks[0]["time"])
    return end._replace(restarted_at=start if is_restarted else None), start, moment(marks[-1]["time"])


def _is_airflows(mark: re.Match[str]) -> bool:
    is_direct = mark["time"] and mark.start("time") - mark.start() <= 1
    return bool(is_direct and re.fullmatch(_AIRFLOWS_LOGGER, mark["logger"] or ""))


def _last_run(marks: list[re.Match[str]]) -> tuple[list[re.Match[str]], bool]:
    """Its marks since any reschedule, and whether another run with the same ID came before it."""
    runs, starts, since, is_rescheduled = RunStarts(), 0, 0, False
    for at, mark in enumerate(marks):
        is_start = runs.is_start(mark["said"], "taskinstance.py")
        starts += is_start
        if is_start or (is_rescheduled and mark["attempt"]):
            since, is_rescheduled = at, False
        is_rescheduled = is_rescheduled or mark["said"].startswith(RESCHEDULED)
    return marks[since:], starts > 1


def _state(marks: list[re.Match[str]]) -> tuple[State, re.Match[str]]:
    """And the line that says so."""
    since = max((at for at, mark in enumerate(marks) if mark["attempt"] or mark["paused"]), default=0)
    for mark in marks[since:]:
        if mark["set"]:  # by a person or the scheduler, so what it then raises is not its own fault
            return "failed" if _STATES.get(mark["set"]) == "failed" else "unfinished", mark
        if mark["marked"] or mark["raised"]:
            return _STATES.get((mark["marked"] or "failed").lower(), "unfinished"), mark
        if mark["code"] not in (None, "0", "100"):  # 100 is a deferral
            return "failed", mark
    # Before 2.1 only the error's own text is logged. A callback's looks the same, but marks follow it.
    return "failed" if marks[-1]["traced"] else "unfinished", marks[-1]


def _facts(text: str, start: re.Match[str]) -> TaskFacts:
    facts: dict[str, Any] = {}
    if start["attempt"]:
        facts["max_tries"] = int(start["of"]) - 1
        facts["retries"] = facts["max_tries"] if start["attempt"] == "1" else None
    if runs := _RUNS.search(text):
        facts |= {"operator": runs[1], "logical_date": moment(runs[2].strip())}
    if (owner := _OWNER.search(text)) and "***" not in owner[0]:
        facts["owner"] = owner[1] or owner[2]
    return {name: value for name, value in facts.items() if value is not None}
