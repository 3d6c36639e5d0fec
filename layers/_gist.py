"""The part of an error's text that speaks of its cause."""

import re

from ..combinators._reading.error import Error
from ..combinators._reading.evidence import excerpt

# Queries, rows, stack frames, addresses and headers can hold any word at all.
_QUOTED = re.compile(
    r"\[SQL: [\s\S]*|^LINE \d+: .*|(?:Key \(.{1,200}?\)=|Failing row contains ).*"
    r'|^[ \t]+at \S+\(.*|^[ \t]*File ".*(?:\n    .*)?|(?<=://)[^\s\'"]+|(?<=with url: )\S+'
    r"|^HTTP response headers: .*",
    re.MULTILINE,
)


def gist(error: Error) -> str:
    """Its class and message, then the output and the response body that came with it."""
    # What a failing server says of its own insides is no verdict on the request.
    body = "" if (error.http_status or 0) >= 500 else error._body
    parts = (_QUOTED.sub("", excerpt(text)) for text in (error.message, error._output, body) if text)
    return f"{error.exception_type}: " + "\n".join(parts)
