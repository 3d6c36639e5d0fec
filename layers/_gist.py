"""The part of an error's text that speaks of its cause."""

import re

from ..combinators._reading.bounds import CUT, excerpt
from ..combinators._reading.error import Error

# Queries, rows, stack frames, addresses, headers, commands and warnings can hold any word at all.
_QUOTED = (
    r"(?m)\[SQL: [\s\S]*|^LINE \d+: .*|(?:Key \(.{1,200}?\)=|Failing row contains ).*"
    r'|^[ \t]+at \S+\(.*|^[ \t]*File ".*(?:\n    .*)?|(?<=://)[^\s\'"]+|(?<=with url: )\S+'
    r"|^HTTP response headers: .*|(?<=^Command ').*(?=' (?:returned|timed|died))|(?<=Pod )[a-z0-9]+-\S+"
    r"|(?<=\n)(?:\S+ )?(?:\w*Warning|WARN(?:ING)?)\b.*"
)
_COMPLAINT = (
    r"(?i)error|exception|fatal|fail|denied|not found|no such|not exist|cannot|can't|could not|unable"
    r"|invalid|missing|unknown|unrecognized|ORA-\d|curl: "
)


def gist(error: Error) -> str:
    """Its class and message, then the output and the response body that came with it."""
    # A server's account of its own insides, or its page for a missing address, is no verdict on the request.
    body = "" if error.http_status == 404 or (error.http_status or 0) >= 500 else error._body
    parts = (re.sub(_QUOTED, "", excerpt(text)) for text in (error.message, error._output, body) if text)
    return f"{error.exception_type}: " + "\n".join(parts)


def is_beyond_blame(error: Error) -> bool:
    """Whether no wording can justify a FAIL: the server owned the fault, or a process ended mid-sentence."""
    if error.message == CUT:  # it was not read, and may say that it will pass
        return True
    if (error.http_status or 0) >= 500 and error.http_status not in (501, 505):
        return True
    if error.exit_code is None or error.exit_code in (126, 127):
        return False
    last = (error._output or error._body).strip().rpartition("\n")[2]
    killed = error.exit_code < 0 or error.exit_code in (124, 137, 143)
    return killed or bool(last and (re.search(r"(?i)warn", last) or not re.search(_COMPLAINT, last)))
