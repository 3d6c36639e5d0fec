"""Exceptions as Python and Java print them: a line, or a traceback with its chain and groups."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from .._failure import Link
from .lines import Line
from .parsed_error import Linked, ParsedError

SEPARATORS: dict[str, Link] = {
    "The above exception was the direct cause of the following exception:": "cause",
    "During handling of the above exception, another exception occurred:": "context",
}
HEADER = "Traceback (most recent call last):"
# Airflow's log view leaves out the last comma, and may leave out the quotes.
PYTHON_FRAME = r'[\s|]*File "?(?P<file>[^"\n]{0,500}?)"?, line \d+(?:(?P<comma>,)? in (?P<function>\S+))?'
RAISED = (
    r"(?P<indent>\s*)(?P<lead>Exception in thread \"[^\"]*\" |Caused by: |: |\| )?"
    r"(?P<module>(?:[\w<>$]+\.)*)(?P<name>[^\W\d][\w$]*)(?P<code> \[\w+\]|\(\w+\))?"
    r"(?::(?: |$|(?<=\wError:)|(?<=Exception:))(?P<message>.*)|\s*$)"
)
# In text that is known to hold an error. A job's output holds anything, so there a name must be plainer.
LIKELY_TYPE = r"[\w.]*(?:Error|Exception|Exit|Interrupt|Timeout|Warning|ExceptionGroup)\b"
_PLAIN_TYPE = r"\w+(?:Error|Exception|ExceptionGroup)(?:\$\w+)?|ExceptionGroup"
_POSSIBLE_TYPE = r"(?:.+\.)?(?:[A-Z]\w*[a-z]\w*|\w*error\w*|timeout)"
_OTHER_FRAME = (
    r"\s*(?:at \S+.*[)\d]|\.\.\. \d+ (?:more|common).*|[\w.$/<>]+\([\w.$ ]+(?::\d+)?\)|[~^]+|\d+\. .* @ 0x.*"
    r"|(?:Driver |JVM )?[Ss]tack ?trace:|Node\.js v\S+)\s*$"
)
_CONTINUES = (
    r"\s+\S|(?:DETAIL|HINT|CONTEXT|LINE \d+|Reason|Details?|Message|Code|Error ?Code|SQLSTATE|RequestId"
    r"|HTTP response \w+|Location|Job ID|Help)\s?:|\[SQL: |\(Background|Is the server|DB::|==|[})\]]"
)
_DIVIDER = r"( *)(\+-)?\+-{4,}(?: (\d+|\.\.\.) -+)?\s*"
_DAG_MODULE = r"^(?:__main__|unusual_prefix_\w+)$"  # names that differ with each loader
_MOST_LINES = 12  # of a message among other output
_LONGEST_TRACEBACK = 1000  # lines
_DEEPEST_GROUP = 20  # Python itself prints ten levels


class PrintedException(NamedTuple):
    error: ParsedError  # with its members, if it is a group
    link: Link  # what Python says that the one printed before it is to this one
    lead: str  # Java's words before its class
    start: int  # of its traceback
    raised_at: int
    end: int

    @property
    def is_javas_cause(self) -> bool:
        return self.lead in ("Caused by: ", ": ")


def only_error(lines: Sequence[Line], depth: int = 0) -> ParsedError:
    """Of lines that are known to tell of one error. Python prints its chain innermost first."""
    error: ParsedError | None = None
    for printed in scan(lines, is_one_error=True, depth=depth):
        if isinstance(printed, PrintedException) and (error is None or printed.link != "raised"):
            earlier = ((printed.link, error),) if error else ()
            error = printed.error._replace(links=printed.error.links + earlier)
    return error or ParsedError("\n".join(line.text for line in lines).strip())


def scan(
    lines: Sequence[Line], is_one_error: bool = False, depth: int = 0
) -> Iterator[PrintedException | int]:
    """Each exception, and the position of each line that is no part of one."""
    link: Link = "raised"
    opened: int | None = None  # the start of a traceback whose exception is still to come
    frame_indent: int | None = None
    position, is_first = 0, True
    while position < len(lines):
        line, at = lines[position], position
        position += 1
        if separator := SEPARATORS.get(line.text.strip(" |")):
            link, is_first = separator, True
            continue
        raised = re.match(RAISED, line.text)
        # Where there is one error, a header is of no use, and may be the start of an operator's message.
        if (_is_header(line) and not is_one_error) or re.match(PYTHON_FRAME, line.text):
            opened, frame_indent = at if opened is None else opened, _indent(line.text)
        elif raised and _is_raised(raised, line, frame_indent, is_one_error, is_first):
            read_message = _whole_message if is_one_error else message_at
            message, position = read_message(lines, at, raised["message"] or "")
            members, position = _members(lines, position, depth)
            module = re.sub(_DAG_MODULE, "", raised["module"].rstrip("."))
            error = ParsedError(message, name=raised["name"], module=module, links=members)
            yield PrintedException(
                error, link, raised["lead"] or "", at if opened is None else opened, at, position
            )
            link, opened, frame_indent = "raised", None, None
        elif opened is None or line.starts_entry or at - opened >= _LONGEST_TRACEBACK:  # else source code
            yield at
        is_first = is_first and not line.text.strip()


def is_frame(line: Line) -> bool:
    return bool(re.match(_OTHER_FRAME, line.text) or re.match(PYTHON_FRAME, line.text))


def continues(text: str) -> bool:
    """Whether it reads as more of the message above it."""
    return bool(re.match(_CONTINUES, text))


def message_at(lines: Sequence[Line], start: int, first: str) -> tuple[str, int]:
    """A message among other output, and where it ends. Only what surely belongs to it is taken."""
    said = [first.strip()]
    for line in lines[start + 1 : start + 1 + _MOST_LINES]:
        is_announced = not said[-1] or re.search(r":$|^Msg \d+, Level|validation errors? for ", said[-1])
        raised = None if is_announced else re.match(RAISED, line.text)
        is_another = raised and (raised["lead"] or re.fullmatch(_PLAIN_TYPE, raised["name"]))
        if is_another or _ends_any_message(line) or is_frame(line) or _is_header(line):
            break
        if not (line.text.strip() and (is_announced or continues(line.text))):
            break
        said.append(line.text.rstrip())
    return "\n".join(said).strip(), start + len(said)


def _whole_message(lines: Sequence[Line], start: int, first: str) -> tuple[str, int]:
    below = (lines[position] for position in range(start + 1, len(lines)))
    rest = [line.text for line in takewhile(lambda line: not _ends_any_message(line), below)]
    if gutter := re.match(r" *\|", lines[start].text):  # of a group
        rest = [text.removeprefix(gutter[0]).removeprefix(" ") for text in rest]
    return "\n".join([first, *rest]).strip(), start + 1 + len(rest)


def _ends_any_message(line: Line) -> bool:
    # Airflow's log view prints the frames, unindented, below the message.
    is_frame_below = line.text.startswith("File ") and re.match(PYTHON_FRAME, line.text)
    is_divider = "+----" in line.text and re.fullmatch(_DIVIDER, line.text)
    return bool(line.starts_entry or is_frame_below or is_divider or line.text.strip() in SEPARATORS)


def _is_header(line: Line) -> bool:
    return line.text.rstrip().endswith(HEADER)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t|"))


def _is_raised(
    raised: re.Match[str], line: Line, frame_indent: int | None, is_one_error: bool, is_first: bool
) -> bool:
    name, module, lead = raised["name"], raised["module"], raised["lead"]
    if not is_one_error and (line.level in ("info", "warning") or name.endswith("Warning")):
        return False
    if is_one_error and (raised["code"] or lead not in (None, "| ")):  # it would lose the words around it
        return False
    is_in_traceback = frame_indent is not None
    if frame_indent is not None and _indent(line.text) != frame_indent:
        return _indent(line.text) < frame_indent  # deeper lines are source code
    if is_one_error:
        is_possible = is_first and raised["message"] and re.fullmatch(_POSSIBLE_TYPE, module + name)
        return bool(is_possible or re.fullmatch(LIKELY_TYPE, name))
    is_qualified = module and name[0].isupper() and (is_in_traceback or lead)
    is_bare = name in ("Exception", "KeyboardInterrupt") and is_in_traceback
    return bool(is_qualified or is_bare or re.fullmatch(_PLAIN_TYPE, name))


def _members(lines: Sequence[Line], start: int, depth: int) -> tuple[Linked, int]:
    """A group's, and where they end. They are drawn below it, between dividers two columns further in."""
    first = re.fullmatch(_DIVIDER, lines[start].text) if start < len(lines) else None
    if not (first and first[2]) or depth == _DEEPEST_GROUP:
        return (), start
    margin = f"{first[1]}  "
    below = (lines[position] for position in range(start + 1, len(lines)))
    drawn = list(takewhile(lambda line: line.text.startswith(margin), below))
    dividers = ((at, re.fullmatch(_DIVIDER, line.text)) for at, line in enumerate(drawn))
    cuts = [at for at, found in dividers if found and found[1] == margin and found[3] and not found[2]]
    bare = [line._replace(text=re.sub(rf"^{margin}\|(?: |$)", "", line.text)) for line in drawn]
    members = (only_error(bare[top + 1 : end], depth + 1) for top, end in pairwise([-1, *cuts, len(bare)]))
    return tuple(("member", member) for member in members), start + 1 + len(drawn)
