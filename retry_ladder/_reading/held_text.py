"""Text that an exception holds but leaves out of its message."""

import re
import traceback
from itertools import islice

from .._redaction import LONGEST, bounded, excerpt, without_colours
from .._support import attribute, lookup
from .libraries import (
    BODY_ATTRIBUTES,
    OUTPUT_ATTRIBUTES,
    OUTPUT_LOCALS,
    RETRY_FLAGS,
    RETRY_HINTS,
    RETRY_LABELS,
    grpc_status,
    is_retriable_kafka,
)
from .waits import live_headers

_MOST_FRAMES = 200


def body(exception: BaseException) -> str:
    """An excerpt of the response or the wrapped error that came with it."""
    stored = next(filter(None, (_text(lookup(exception, path)) for path in BODY_ATTRIBUTES)), "")
    headers = (f"{name}: {value}" for name, value in live_headers(exception).items())
    hints = (header for header in headers if re.fullmatch(RETRY_HINTS, header))
    return "\n".join(filter(None, [excerpt(stored), *hints, grpc_status(exception), _retry_mark(exception)]))


def _retry_mark(exception: BaseException) -> str:
    """Its own library's word that it may be retried, put as a service would print that."""
    labels = attribute(exception, "_error_labels", set) or ()
    is_marked = any(lookup(exception, flag) is True for flag in RETRY_FLAGS) or is_retriable_kafka(exception)
    return "'retryable': True" if is_marked or not RETRY_LABELS.isdisjoint(labels) else ""


def held_output(exception: BaseException) -> str:
    """What the failed job printed, if the exception or a frame of its operator kept that."""
    held = [lookup(exception, path) for path in OUTPUT_ATTRIBUTES]
    for source in (exception, attribute(exception, "__context__")):  # an operator hides it with `from None`
        for frame, _ in islice(traceback.walk_tb(attribute(source, "__traceback__")), _MOST_FRAMES):
            if path := OUTPUT_LOCALS.get((frame.f_globals.get("__name__", ""), frame.f_code.co_name)):
                held.append(lookup(frame.f_locals, path))
    texts = ("\n".join(map(_text, kept[-2000:])) if type(kept) is list else _text(kept) for kept in held)
    return without_colours(bounded("\n".join(filter(None, texts)))).strip()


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
