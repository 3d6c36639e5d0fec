"""The status, wait and exit code in an error's text. New text is read again, as after a `replace`."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from .._failure import Error, Evidence
from .adapters import job_behind
from .evidence import printed_evidence

E = TypeVar("E", bound=Error)


def with_evidence(error: E, now: datetime) -> E:
    changes = new_evidence(error, partial(evidence_in, error, now))
    return replace(error, **changes) if changes else error


def new_evidence(error: Error, read: Callable[[int | None], Evidence]) -> dict[str, Any]:
    """The fields to change. What `read` finds, given the status, replaces only what text gave before."""
    last_read, before = error._printed
    if last_read == (text := error._text):
        return {}
    stale = [name for name, value in before._asdict().items() if getattr(error, name) == value]
    found = read(None if "http_status" in stale else error.http_status)
    fresh = {name: value for name in stale if (value := getattr(found, name)) is not None}
    return {**fresh, "_printed": (text, before._replace(**fresh))}


def evidence_in(error: Error, now: datetime, status: int | None) -> Evidence:
    if job := job_behind(error):  # the dumps and commands in a wrapper can hold any number
        return Evidence(job._http_status, None, job.exit_code)
    return printed_evidence(error.exception_type, error.message, now, status)
