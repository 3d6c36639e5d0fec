"""A failure for a reader with little room, such as a model: a wrapper's evidence in place of its dump."""

from collections.abc import Sequence

from .._failure import Error, JobError
from .._redaction import CUT
from .._support import utc_now
from .adapters import job_behind
from .diagnosis import diagnose

_MOST_TOLD = 10
_LAST_LINES = 20


def brief_message(errors: Sequence[Error]) -> str:
    """It holds nothing of the job's output, but what the message itself quotes."""
    raised, *causes = errors
    job = job_behind(raised)
    if job is None or (job.summary is None and not job.complaints):
        return "\n".join([raised.message, *_members(causes)])
    behind = causes[:_MOST_TOLD] if job.behind == "cause" else ()
    return "\n".join([_brief(raised), *(f"Caused by {one.exception_type}: {_brief(one)}" for one in behind)])


def brief_traceback(errors: Sequence[Error], traceback: str) -> str:
    for error in errors[:_MOST_TOLD]:
        if error.message and job_behind(error):
            traceback = traceback.replace(error.message, _brief(error))
    return traceback


def telling_output(diagnosis: Sequence[Error], output: str, limit: int) -> str:
    """The last lines, after any cause that lies above them."""
    lines = output.replace(CUT, "").strip().splitlines()
    last = "\n".join(lines[-_LAST_LINES:])
    found = (one for one in diagnosis if isinstance(one, JobError))
    causes = "\n".join([one.quote for one in found if one.message not in last[-limit // 2 :]][:_MOST_TOLD])
    if not (causes and last):
        return last
    # Whole lines only: a secret that was registered since the text was redacted must not be split.
    kept = last if len(last) < limit // 2 else last[-limit // 2 :].partition("\n")[2]
    return f"{causes}\n[...]\n{kept}" if kept else causes


def _members(causes: Sequence[Error]) -> list[str]:
    """A group's own message only counts them."""
    members = (one for one in causes if one._place.link == "member" and not one._place.only_handled)
    return list(dict.fromkeys(f"- {one.exception_type}: {_brief(one)}" for one in members))[:_MOST_TOLD]


def _brief(error: Error) -> str:
    if (job := job_behind(error)) is None:
        return error.message
    alone = Error(exception_type=error.exception_type, message=error.message, _body=error._body)
    lead = job.summary or error.message
    quotes = [
        one.quote
        for one in diagnose((alone,), "", utc_now())
        if isinstance(one, JobError) and one.quote not in lead
    ]
    return "\n".join([lead, *quotes[:_MOST_TOLD]])
