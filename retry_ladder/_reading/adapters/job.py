"""What an adapter is given, and what it makes of a wrapper."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..parsed_error import ParsedError


class Raised(NamedTuple):
    """Only text, so that a log reads as the live exception does."""

    name: str  # of the class
    message: str
    body: str = ""  # what a live exception holds besides: see BODY_ATTRIBUTES


class Job(NamedTuple):
    """The wrapper's own words are never judged. The first of these to hold a cause is judged instead:

    the complaints, those logged, the error behind the wrapper if that is its cause, the log, and the output.
    """

    complaints: tuple[ParsedError, ...] = ()  # to fail, all must agree
    log: str = ""  # lines that the job printed, where the message quotes them
    exit_code: int | None = None
    http_status: int | None = None
    # What the error that was being handled is to this one. An operator's clean-up often hides the cause so.
    behind: Literal["context", "cause", "unrelated"] = "context"
    summary: str | None = None  # for a model: the message without its dump, command or SQL, if it has one
    operator: str | None = None  # for a log that does not name it
    # Given the task's output: complaints that the operator only logged, and left out of its message.
    logged: Callable[[str], tuple[ParsedError, ...]] | None = None
