"""A failure for a reader with little room, such as a model: a wrapper's evidence in place of its dump."""

from .._redaction import CUT, Known
from .cause import MOST_READ
from .diagnosis import JobError, diagnose
from .error import Error
from .record import TaskFailure

_MOST_TOLD = 10
_LAST_LINES = 20


def own_names(failure: TaskFailure) -> Known:
    """What the task's code is called, which its data did not put there."""
    given = failure.dag_id, failure.task_id, failure.operator
    names = (name for name in given if isinstance(name, str))  # a replay has a stand-in for what it lacks
    errors = [error for error in failure._errors[:MOST_READ] if error.exception_type.isidentifier()]
    classes = {error.exception_type for error in errors}
    in_full = {f"{error.module}.{error.exception_type}" for error in errors if error._live_class}
    return Known(frozenset(names), frozenset(classes | in_full))


def brief_message(failure: TaskFailure) -> str:
    """It holds nothing of the job's output, but what the message itself quotes."""
    if failure._job is None or (failure._job.summary is None and not failure._job.complaints):
        return "\n".join([failure.message, *_members(failure)])
    behind = (error for error in failure.causes[:_MOST_TOLD] if failure._job.behind == "cause")
    return "\n".join([_brief(failure), *(f"Caused by {one.exception_type}: {_brief(one)}" for one in behind)])


def brief_traceback(failure: TaskFailure) -> str:
    text = failure.traceback
    for error in failure._errors[:_MOST_TOLD]:
        text = text.replace(error.message, _brief(error)) if error._job and error.message else text
    return text


def telling_output(failure: TaskFailure, limit: int) -> str:
    """The last lines, after any cause that lies above them."""
    lines = (failure.output or failure._output).replace(CUT, "").strip().splitlines()
    last = "\n".join(lines[-_LAST_LINES:])
    found = (one for one in failure._diagnosis if isinstance(one, JobError))
    causes = "\n".join([one.quote for one in found if one.message not in last[-limit // 2 :]][:_MOST_TOLD])
    if not (causes and last):
        return last
    # Whole lines only: a secret that was registered since the text was redacted must not be split.
    kept = last if len(last) < limit // 2 else last[-limit // 2 :].partition("\n")[2]
    return f"{causes}\n[...]\n{kept}" if kept else causes


def _members(failure: TaskFailure) -> list[str]:
    """A group's own message only counts them."""
    members = (one for one in failure.causes if one._place.link == "member" and not one._place.only_handled)
    return list(dict.fromkeys(f"- {one.exception_type}: {_brief(one)}" for one in members))[:_MOST_TOLD]


def _brief(error: Error) -> str:
    if error._job is None:
        return error.message
    alone = Error(exception_type=error.exception_type, message=error.message, _body=error._body)
    lead = error._job.summary or error.message
    quotes = [
        one.quote for one in diagnose((alone,), "") if isinstance(one, JobError) and one.quote not in lead
    ]
    return "\n".join([lead, *quotes[:_MOST_TOLD]])
