"""A failure for a reader with little room, such as a model: a wrapper's evidence in place of its dump."""

from collections.abc import Sequence
from dataclasses import replace

from .._failure import Error, Place
from .._failure.job_errors import JobError
from .._redaction import CUT
from .._support import utc_now
from .adapters import job_behind
from .diagnosis import diagnose
from .failed_job import Adapter

_MOST_TOLD = 10
_LAST_LINES = 20


def brief_message(errors: Sequence[Error], adapters: Sequence[Adapter] = ()) -> str:
    """It holds nothing of the job's output, but what the message itself quotes."""
    raised, *causes = errors
    job = job_behind(raised, adapters)
    if job is None or (job._summary is None and not (job.error or job._parsed)):
        return "\n".join([raised.message, *_members(causes, adapters)])
    behind = causes[:_MOST_TOLD] if job._behind == "cause" else ()
    return "\n".join(
        [
            _brief(raised, adapters),
            *(f"Caused by {error.exception_type}: {_brief(error, adapters)}" for error in behind),
        ]
    )


def brief_traceback(errors: Sequence[Error], traceback: str, adapters: Sequence[Adapter] = ()) -> str:
    for error in errors[:_MOST_TOLD]:
        if error.message and job_behind(error, adapters):
            traceback = traceback.replace(error.message, _brief(error, adapters))
    return traceback


def telling_output(diagnosis: Sequence[Error], output: str, limit: int) -> str:
    """The last lines, after any cause that lies above them."""
    lines = output.replace(CUT, "").strip().splitlines()
    last = "\n".join(lines[-_LAST_LINES:])
    found = (error for error in diagnosis if isinstance(error, JobError))
    causes = "\n".join(
        [error.quote for error in found if error.message not in last[-limit // 2 :]][:_MOST_TOLD]
    )
    if not (causes and last):
        return last
    # Whole lines only: a secret that was registered since the text was redacted must not be split.
    kept = last if len(last) < limit // 2 else last[-limit // 2 :].partition("\n")[2]
    return f"{causes}\n[...]\n{kept}" if kept else causes


def _members(causes: Sequence[Error], adapters: Sequence[Adapter]) -> list[str]:
    """A group's own message only counts them."""
    members = (error for error in causes if error._place.link == "member" and not error._place.only_handled)
    return list(dict.fromkeys(f"- {error.exception_type}: {_brief(error, adapters)}" for error in members))[
        :_MOST_TOLD
    ]


def _brief(error: Error, adapters: Sequence[Adapter]) -> str:
    if (job := job_behind(error, adapters)) is None:
        return error.message
    alone = replace(Error(**error._fields()), _place=Place(), _output="")
    lead = job._summary or error.message
    behind = sorted(diagnose((alone,), "", utc_now(), adapters), key=lambda found: found.was_handled)
    quotes = [found.quote for found in behind if isinstance(found, JobError) and found.quote not in lead]
    return "\n".join([lead, *quotes[:_MOST_TOLD]])
