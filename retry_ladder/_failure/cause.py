"""Where a failure's cause lies: in which of its errors, and in which part of their text."""

import re
from collections.abc import Iterator

from .._redaction import CUT, excerpt, redact
from .diagnosis import JobError
from .error import Error
from .vendors.places import QUOTED

MOST_READ = 50  # errors of one failure. With more, the offline rungs may retry but never fail
_QUOTE = 280  # characters, of a reason's 500


def root_causes(errors: tuple[Error, ...]) -> list[int]:
    """The positions of errors with no cause and no members. One that was being handled is its own root."""
    wrapping = {error._place.parent for error in errors if error._place.link != "context"}
    return [position for position in range(len(errors)) if position not in wrapping]


def wrappers_of(errors: tuple[Error, ...], position: int) -> Iterator[int]:
    """The positions of the errors that this one caused, innermost first."""
    while errors[position]._place.link == "cause":
        position = errors[position]._place.parent
        yield position


def cause_text(error: Error) -> str:
    """Its class and message, then the response body that came with it."""
    # The body of a 5xx or a 404 says nothing about the request.
    body = "" if error.http_status == 404 or (error.http_status or 0) >= 500 else error._body
    parts = (re.sub(QUOTED, "", excerpt(text)) for text in (error.message, body) if text)
    return f"{error.exception_type}: " + "\n".join(parts)


def must_not_fail(error: Error) -> bool:
    """Whatever its words: it was a 5xx, or a process that was killed."""
    if error.message == CUT:  # it was not read, and may say that it will pass
        return True
    if (error.http_status or 0) >= 500 and error.http_status not in (501, 505):
        return True
    return error.exit_code is not None and (error.exit_code < 0 or error.exit_code in (124, 137, 143))


def with_quote(reason: str, error: Error) -> str:
    """A reason that shows the line which decided it, where the exception itself does not."""
    return f"{reason}, in: {quoted(error.quote)}" if isinstance(error, JobError) else reason


def quoted(text: str) -> str:
    """Redacted before it is joined or cut. What failed is told first and why last, so both ends stay."""
    line = " ".join(redact(text).split())
    return line if len(line) <= _QUOTE else f"{line[: _QUOTE // 2]} ... {line[-_QUOTE // 2 :]}"
