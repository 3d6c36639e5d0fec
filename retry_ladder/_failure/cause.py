"""Where a failure's cause lies: in which of its errors, and in which part of their text."""

import re
from collections.abc import Iterator

from .._redaction import CUT, excerpt
from .error import Error
from .vendors.places import ERROR_WORDS, QUOTED

MOST_READ = 50  # errors of one failure. With more, the offline rungs may retry but never fail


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
    """Its class and message, then the output and the response body that came with it."""
    # The body of a 5xx or a 404 says nothing about the request.
    body = "" if error.http_status == 404 or (error.http_status or 0) >= 500 else error._body
    parts = (re.sub(QUOTED, "", excerpt(text)) for text in (error.message, error._output, body) if text)
    return f"{error.exception_type}: " + "\n".join(parts)


def must_not_fail(error: Error) -> bool:
    """Whatever its words: it was a 5xx, or a process that was killed or printed no error."""
    if error.message == CUT:  # it was not read, and may say that it will pass
        return True
    if (error.http_status or 0) >= 500 and error.http_status not in (501, 505):
        return True
    if error.exit_code is None or error.exit_code in (126, 127):
        return False
    last = (error._output or error._body).strip().rpartition("\n")[2]
    killed = error.exit_code < 0 or error.exit_code in (124, 137, 143)
    return killed or bool(last and (re.search(r"(?i)warn", last) or not re.search(ERROR_WORDS, last)))
