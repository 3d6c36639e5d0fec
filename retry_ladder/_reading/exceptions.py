"""Reading a live exception, which may misbehave in any way."""

import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any

from .._failure import Error, Link, walk_errors
from .._redaction import CUT, LONGEST, bounded
from .._support import attribute
from .evidence import held_evidence
from .held_text import body, held_output

_MOST_FORMATTED = 100


def read_exception(root: BaseException, now: datetime) -> Iterator[dict[str, Any]]:
    """The fields of each `Error`, outermost first."""
    room = LONGEST  # once the messages and bodies so far fill it, the rest are not read
    for exception, place in walk_errors(root, _links):
        message, held = (bounded(message_of(exception)), body(exception)) if room > 0 else (CUT, "")
        output = held_output(exception) if room > 0 else ""
        yield {
            "exception_type": type(exception).__name__,
            "message": message,
            "module": type(exception).__module__,
            "exception": exception,
            **held_evidence(exception, message, held, now)._asdict(),
            "_live_class": type(exception),
            "_place": place,
            "_output": output,
            "_body": held,
        }
        room -= len(message) + len(held) + len(output)


def _links(exception: BaseException) -> Iterator[tuple[Link, BaseException]]:
    if isinstance(exception, BaseExceptionGroup):
        yield from (("member", member) for member in attribute(exception, "exceptions", tuple) or ())
    if (cause := attribute(exception, "__cause__", BaseException)) is not None:
        yield "cause", cause
    context = attribute(exception, "__context__", BaseException)
    if context is not None and not attribute(exception, "__suppress_context__"):
        yield "context", context


def message_of(exception: BaseException) -> str:
    try:
        return str(exception)
    except KeyboardInterrupt:
        raise
    except BaseException:
        return " ".join(arg for arg in attribute(exception, "args", tuple) or () if isinstance(arg, str))


def formatted(exception: BaseException, errors: Sequence[Error]) -> str:
    """Python's own traceback, unless making it would take unbounded time or memory."""
    notes = [attribute(error.exception, "__notes__", list) or () for error in errors]
    members = sum(len(attribute(error.exception, "exceptions", tuple) or ()) for error in errors)
    is_small = len(errors) <= _MOST_FORMATTED and not any(CUT in error.message for error in errors)
    with suppress(Exception):
        has_short_notes = sum(map(len, notes)) <= 1000 and sum(map(len, chain(*notes))) <= LONGEST
        # With more members than errors, a group holds one several times, and Python would print each.
        if is_small and members < len(errors) and has_short_notes:
            return bounded("".join(traceback.format_exception(exception)).rstrip("\n"))
    lines = (f"{error.exception_type}: {error.message}" for error in errors[_MOST_FORMATTED::-1])
    return bounded("\n".join(lines))


def describe_crash(crash: BaseException) -> str:
    """A rung's crash and where it happened. Not yet masked."""
    places = [
        f" at {os.path.basename(frame.f_code.co_filename)}:{line}"
        for frame, line in traceback.walk_tb(crash.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("retry_ladder.")
    ]
    return f"{type(crash).__name__}{''.join(places[-1:])}: {bounded(message_of(crash))}"
