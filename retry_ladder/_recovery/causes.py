"""What the failures of one outage share, whichever client, wrapper or operator met it."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from .._failure import MOST_READ, Error, root_positions
from .._failure.job_errors import JobError, WrapperError
from .._knowledge.look_alikes import fingerprint
from .._redaction import excerpt, redact, redact_line
from .._task_failure import TaskFailure
from .places import addresses_among, only_connection_in, only_host_in, place_in
from .tasks import Task

_LONGEST_LINE = 300
_NETWORK = {
    "name not resolved": r"gaierror|NameResolution|UnknownHost|name or service not known"
    r"|nodename nor servname"
    r"|failure in name resolution|could ?n[o']t (?:resolve|translate) host|no such host|\bENOTFOUND",
    "connection refused": r"connection ?refused|ECONNREFUSED|Errno 111\b|actively refused"
    r"|could ?n[o']t connect to server|all connection attempts failed",
    "no route to host": r"no ?route ?to ?host|(?:network|host) is unreachable",
    "certificate not trusted": r"certificate.verify.failed|SSL certificate problem|certificate has expired",
    "connection lost": r"connection ?(?:reset|aborted)|ECONNRESET|(?:remote|server) ?disconnected"
    r"|closed (?:the )?connection (?:unexpectedly|without)|empty reply from server",
    "timed out": r"(?:connect|connection|read|socket|operation|request) ?timed? ?out"
    r"|^TimeoutError: timed out",
}
_GENERIC = {
    "Exception",
    "RuntimeError",
    "ValueError",
    "AirflowException",
    "AirflowFailException",
    "SystemExit",
}
# A vendor answers these for many different faults, which only its words tell apart.
_CATCH_ALL_STATUSES = (400, 404, 409, 422)
_CURLS_EXIT_CODES: dict[int | None, str] = {6: "name not resolved", 7: "connection refused", 28: "timed out"}
_TOKEN_IN_A_PATH = r"(?<=/)(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20,}+(?!\.\w)"
_CONTROL_FLOW = {"KeyError", "IndexError", "AttributeError", "StopIteration"}


class Cause(NamedTuple):
    kind: str
    place: str | None = None

    @property
    def id(self) -> str:
        return hashlib.sha256(ascii(tuple(self)).encode()).hexdigest()[:8]


class Trouble(NamedTuple):
    cause: Cause
    error: str  # masked, as the place is
    is_transient: bool = False

    def repeats(self, outage: "Trouble") -> bool:
        return self._may_be_at(outage.cause.place) and self.cause.kind == outage.cause.kind

    def continues(self, outage: "Trouble") -> bool:
        """A service that is coming back may refuse connections, and then answer 502."""
        are_transient = self.is_transient and outage.is_transient
        return self.repeats(outage) or (self._may_be_at(outage.cause.place) and are_transient)

    def _may_be_at(self, place: str | None) -> bool:
        return place is None or self.cause.place in (None, place)


def trouble_of(failure: TaskFailure, task: Task) -> Trouble:
    errors = failure._diagnosis[:MOST_READ]
    worded = [error for error in reversed(errors) if not isinstance(error, WrapperError)]
    worded.sort(key=lambda error: error.was_handled)
    kind, telling = _of_a_service(worded) or (None, _root(errors))
    is_transient = failure._assessment.is_transient
    is_a_services = bool(kind) or is_transient
    texts = [_masked(error.message) for error in (telling, *worded)]
    place = place_in(texts, is_a_services) or (_place_around(failure, task) if is_a_services else None)
    if isinstance(telling, WrapperError):
        return Trouble(_of_a_silent_job(telling, failure, task), _shown(failure), is_transient)
    cause = Cause(kind or _in_general(telling, task), place)
    return Trouble(cause, _shown(telling), is_transient)


def _of_a_silent_job(job: WrapperError, failure: TaskFailure, task: Task) -> Cause:
    commands = [_masked(text) for text in (*addresses_among(task.fields), job.original.message)]
    is_curl = any(re.search(r"\bcurl\b", command) for command in commands)
    kind = _CURLS_EXIT_CODES.get(job.exit_code) if is_curl else None
    return Cause(kind or failure._fingerprint, only_host_in(commands))


def _of_a_service(errors: Sequence[Error]) -> tuple[str, Error] | None:
    for error in errors:
        is_a_vendors = error.exception_type not in {"", *_GENERIC} and "HTTP" not in error.exception_type
        if error.http_status in _CATCH_ALL_STATUSES and is_a_vendors:
            return None
        if error.http_status:
            return f"HTTP {error.http_status}", error
        line = excerpt(_line(error))
        if kind := next((kind for kind, words in _NETWORK.items() if re.search(words, line, re.I)), None):
            return kind, error
    return None


def _root(errors: tuple[Error, ...]) -> Error:
    """Code that raises its own error while it handles another is a wrapper too, though it omits `from`."""
    own, *others = sorted((errors[at] for at in root_positions(errors)), key=lambda error: error.was_handled)
    handled = (
        error
        for error in others
        if error.was_handled and type(error) is Error and error.exception_type not in _CONTROL_FLOW
    )
    return next(handled, own) if own.exception_type in _GENERIC else own


def _in_general(error: Error, task: Task) -> str:
    """Its first line, without the task's own names, or any ID, path or time."""
    own = "|".join(map(re.escape, sorted({*task.run, task.task_id}, key=len, reverse=True)))
    line = re.sub(rf"(?<![\w-])(?:{own})(?![\w-])", "0", error.message.strip().partition("\n")[0])
    return fingerprint((Error(exception_type=error.exception_type, message=excerpt(line)),), "", [])


def _place_around(failure: TaskFailure, task: Task) -> str | None:
    """curl, for one, names no host beside a status, but its command does."""
    is_a_job = any(isinstance(error, JobError) for error in failure._diagnosis)
    given = [*map(_masked, addresses_among(task.fields))]
    connection = only_connection_in(task.fields)
    printed = only_host_in([_masked(failure.output)]) if is_a_job else None
    return only_host_in(given) or (connection and redact_line(connection)) or printed


def _masked(text: str) -> str:
    """Before a host is sought in it, as a part of a password could pass for one."""
    return redact(excerpt(text))


def _shown(error: Error) -> str:
    return redact_line(re.sub(_TOKEN_IN_A_PATH, "***", _masked(_line(error))), _LONGEST_LINE)


def _line(error: Error) -> str:
    return ": ".join(filter(None, (error.exception_type, error.message.strip())))
