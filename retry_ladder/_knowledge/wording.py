"""The part of an error's text that is judged."""

import re

from .._failure import Error
from .._redaction import CUT, excerpt

# Queries, rows, stack frames, addresses, headers, commands and warnings can hold any word at all.
QUOTED = (
    r"(?m)\[SQL: [\s\S]*|^LINE \d+: .*|(?:Key \(.{1,200}?\)=|Failing row contains ).*"
    r'|^[ \t]+at \S+\(.*|^[ \t]*File ".*(?:\n    .*)?|(?<=://)[^\s\'"]+|(?<=with url: )\S+'
    r"|^HTTP response headers: .*|(?<=^Command ').*(?=' (?:returned|timed|died))|(?<=Pod )[a-z0-9]+-\S+"
    r"|^Job ID: \S+|^\(job ID: \S+|-----Query Job SQL Follows-----[\s\S]*"
    r"|(?<=\n)(?:\S+ )?(?:\w*Warning|WARN(?:ING)?)\b.*"
)
# A later sentence that says where to read, whom to ask or how to debug. Libraries add it to every error.
_ADVICE = (
    r"(?:(?<=[.!?] )|(?<=[.!?]  )|(?<=\n)|(?<=\\n))\(?(?:Please |Also,? )?"
    r"(?:For (?:more|further|additional|debugging|details|help|info)|To (?:learn|debug|see|get help)"
    r"|[Ss]ee |[Vv]isit |[Rr]efer to|[Cc]onsult |[Cc]ontact |[Rr]eport th|Background on|Compile with"
    r"|Learn more|More info|If (?:th\w+ (?:\w+ )?(?:persists|continues)|you (?:believe|think|need help)))"
    r'(?:[^\n."\\]|\.\w)*\.?'
)


def cause_text(error: Error) -> str:
    """Its class and message, then the response body that came with it."""
    # The body of a 5xx or a 404 says nothing about the request.
    body = "" if error.http_status == 404 or (error.http_status or 0) >= 500 else error._body
    parts = (re.sub(QUOTED, "", excerpt(text)) for text in (error.message, body) if text)
    return f"{error.exception_type}: " + "\n".join(parts)


def without_advice(text: str) -> str:
    return re.sub(_ADVICE, "", text).rstrip() if "\n" in text or ". " in text else text


def must_not_fail(error: Error) -> bool:
    """Whatever its words: it was a 5xx, or a process that was killed."""
    if error.message == CUT:  # it was not read, and may say that it will pass
        return True
    if (error.http_status or 0) >= 500 and error.http_status not in (501, 505):
        return True
    return error.exit_code is not None and (error.exit_code < 0 or error.exit_code in (124, 137, 143))
