"""A job in Cloud Run. With `verbose`, the operator copies its output to the task's log."""

import re
from dataclasses import replace

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import said

_SILENT = ("Some tasks failed execution", "Not all tasks finished execution")
_OPERATION = r"Operation failed with error code \[(\w*)\] and error message \["
_TASK = r"(?:\d{1,3} )?Task \S+ failed with (?:exit code: (-?\d{1,10}) and )?message: "
_COUNTS = ("The container exited with an error", "Some Cloud Run Job tasks", "Cloud Run Job did not finish")
_TRANSIENT_CODES = {"8": "rate_limit", "13": "transient", "14": "transient"}  # gRPC's numbers


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message in _SILENT:
        return FailedJob()
    operation = re.match(_OPERATION, message) if message.startswith("Operation failed ") else None
    if operation:
        message = message[operation.end() :].removesuffix("]")
    task = re.match(_TASK, message) if "Task " in message[:10] else None
    if not (operation or (task and re.match(r"(?:\d+ )?Task \S+-task\d+ ", message))):
        return None
    reason = message[task.end() :] if task else message
    # Google's client calls any failed task "409 Aborted", which is no conflict.
    job = FailedJob(exit_code=int(task[1]) if task and task[1] else None, _behind="unrelated")
    if reason.startswith(_COUNTS):
        return job
    category = _TRANSIENT_CODES.get(operation[1]) if operation and not task else None
    return replace(job, _parsed=(said(reason, "The configured timeout was reached", category),))
