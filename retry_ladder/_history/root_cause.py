"""The one line that says why a try failed."""

import re
from typing import Literal, NamedTuple

from .._failure import root_positions
from .._failure.job_errors import JobError, WrapperError
from .._reading.adapters import job_behind
from .._redaction import redact_line
from .._task_failure import TaskFailure
from .records import Instance

_LONGEST_LINE = 500
_EXIT_CODE = re.compile(r"(?i)\b(?:exit(?:ed)?|return)(?: with)?(?: (?:code|status))? ?[:=]? ?-?\d+\W*$")
_HOST = re.compile(r"://(?:[^\s/@]{0,200}@)?([\w.-]+)|\bhost='([\w.-]+)")
_VARIES = re.compile(r"[\d/@]")


class RootCause(NamedTuple):
    exception_type: str
    message: str  # not yet redacted, unless it is long. That is slow, and few are ever shown
    line: str  # as it was, only to try patterns on
    found_in: Literal["matching", "output"] | None  # None if no cause is in sight
    operator: str | None = None  # only for a cause behind a wrapper
    http_status: int | None = None
    exit_code: int | None = None

    def headline(self) -> str:
        printed = ", after the job printed" * (self.found_in == "output")
        return redact_line(f"{self.exception_type}{printed}: {redact_line(self.message)}", 200)

    def key(self, instance: Instance) -> tuple[object, ...]:
        """Coarser than a fingerprint, so that one outage is one cause however each task words it."""
        if self.http_status and (self.http_status >= 500 or self.http_status == 429):
            host = _HOST.search(self.line)
            return self.http_status, host and re.sub(r"\d+", "", host[1] or host[2])
        own = instance.dag_id, instance.task_id
        words = (word for word in self.line.split() if not _VARIES.search(word))
        shape = " ".join(word for word in words if word.strip("'\":,.") not in own)
        return self.exception_type, self.http_status, self.exit_code, shape


def root_cause(failure: TaskFailure, operator: str | None) -> RootCause:
    errors = failure._diagnosis
    roots = (errors[at] for at in root_positions(errors))
    cause = next((root for root in roots if not root._place.only_handled), failure)
    status = cause.http_status or failure.http_status
    if isinstance(cause, JobError):
        line = next(filter(None, map(str.strip, cause.message.splitlines())), "")[:_LONGEST_LINE]
        if line and line in (failure.output or failure._output):
            return RootCause(failure.exception_type, line, line, "output", operator, status)
        if line and any(line in error.message for error in failure._errors):
            return RootCause(failure.exception_type, line, line, "matching", operator, status)
    is_behind = (
        isinstance(cause, JobError | WrapperError) or job_behind(cause, failure._all_adapters) is not None
    )
    said = failure if is_behind else cause
    line = said.message.strip().partition("\n")[0][:_LONGEST_LINE]
    message = said.message if len(said.message) <= _LONGEST_LINE else redact_line(said.message)
    # Every failure of a job ends in its exit code, so a rule on that would be one for all of them.
    if is_behind or said.exception_type == "SystemExit" or _EXIT_CODE.search(line):
        return RootCause(said.exception_type, message, line, None, None, status, said.exit_code)
    return RootCause(said.exception_type, message, line, "matching", None, status)
