"""Text that an exception holds but leaves out of its message."""

import re
import traceback

from .._redaction import LONGEST, bounded, excerpt
from .._support import attribute, lookup
from .vendors.places import BODY_ATTRIBUTES, LAST_LINES, RETRY_HINTS, grpc_status
from .waits import live_headers


def body(exception: BaseException) -> str:
    """An excerpt of the response, captured output or wrapped error that came with it."""
    stored = next(filter(None, (_text(lookup(exception, path)) for path in BODY_ATTRIBUTES)), "")
    headers = (f"{name}: {value}" for name, value in live_headers(exception).items())
    hints = (header for header in headers if re.fullmatch(RETRY_HINTS, header))
    return "\n".join(filter(None, [excerpt(stored), *hints, grpc_status(exception)]))


def last_output(exception: BaseException, message: str) -> str:
    """The last line that a failed Bash, virtualenv or external Python task printed."""
    for source in (exception, attribute(exception, "__context__")):  # the operator hides it with `from None`
        for frame, _ in traceback.walk_tb(attribute(source, "__traceback__")):
            if path := LAST_LINES.get((frame.f_globals.get("__name__", ""), frame.f_code.co_name)):
                line = bounded(_text(lookup(frame.f_locals, path))).strip()
                return "" if line in message else line
    return ""


def _text(value: object) -> str:
    if type(value) is bytes:
        # The join is cut out later.
        ends = value if len(value) <= LONGEST else value[:LONGEST] + value[-LONGEST:]
        return ends.decode(errors="replace")
    try:
        if isinstance(value, Exception):
            return f"{type(value).__name__}: {value}"
        return str(value) if type(value) in (str, dict) else ""
    except Exception:
        return ""
