"""A run or a SQL statement in Databricks, and its API when the hook has given up on it."""

import re

from ..._failure import UNCLEAR, Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError
from ..reported import said, without_cause
from .dumps import read_dump

_TERMINAL = " failed with terminal state: "
_OF_TASK = r"(?:Task failed\. Final state|Databricks job failed with state) (\w*)\. (?:Reason|Message): "
_BOILERPLATE = (
    r"Task \S+ failed with message:|Workload failed, see run output for details\.?"
    r"|Tasks? [\w, -]{1,500} failed\.|(?<=[Cc]luster )'[^'\n]*'"
    r"|This caused all downstream tasks to get skipped\.|Run failed with error message"
)
_STOPPED = ("CANCELED", "TIMEDOUT", "CLOSED", "UPSTREAM_CANCELED", "UPSTREAM_FAILED", "EXCLUDED", "DISABLED")


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith("API requests to Databricks failed "):
        last = message.partition("(last error: ")[2].removesuffix("). Giving up.")
        # The hook tries again only after transient trouble.
        return FailedJob(_parsed=(said(last) if last else ParsedError(message, "transient"),))
    if task := re.match(_OF_TASK, message):
        reason, _, errors = message[task.end() :].partition(". Errors: ")
        return _ended(task[1], reason, errors)
    lead, found, rest = message.partition(_TERMINAL)
    if not (found and re.fullmatch(r"\S+|Job run|SQL Statement execution", lead)):
        return None
    if statement := re.match(r"(\w+) and with the error code \w* and error message ", rest):
        return _ended(statement[1], rest[statement.end() :])
    if not rest.startswith("{"):
        return None
    state = read_dump(rest)
    result = state.text("result_state") or state.text("state") or state.text("life_cycle_state")
    error = rest.partition("} and with the error ")[2]  # earlier providers put the notebook's there
    reason = state.text("error_message") or error or state.text("state_message")
    return _ended(result, reason, rest.partition("} and with the errors ")[2])


def _ended(result: str, reason: str, errors: str = "") -> FailedJob:
    """Each failed task has its own error. The run's is for those that never started."""
    summary = f"The Databricks run ended as {result}."
    if result in _STOPPED:
        return without_cause(f"{summary} {reason}".strip())
    tasks = read_dump(f"tasks={errors}")
    found = [said(task.text("error"), _BOILERPLATE) for task in tasks.each("tasks")]
    if all(error.category == UNCLEAR for error in found):
        found.append(said(reason, _BOILERPLATE))
    if not tasks.is_whole:
        found.append(ParsedError("The errors of other tasks were cut off.", UNCLEAR))
    return FailedJob(_parsed=tuple(dict.fromkeys(found)), _summary=summary)
