"""Every error in a job's output: Python's and Java's chains of exceptions, and lines that complain."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..._failure import Link
from ..parsed_error import SEPARATORS, ParsedError
from .lines import Line
from .wording import carries_on, complains, is_start_up_noise, warns

_MOST_LINES = 12  # of one message
_LONGEST_CHAIN = 20
_HEADER = re.compile(r"Traceback \(most recent call last\):\s*$")
_PYTHON_FRAME = re.compile(r'[\s|]*File ".*", line \d+')
_FRAME = re.compile(
    r"\s*(?:at \S+.*[)\d]|\.\.\. \d+ (?:more|common).*|[\w.$/<>]+\([\w.$ ]+(?::\d+)?\)|[~^]+|\d+\. .* @ 0x.*"
    r"|(?:Driver |JVM )?[Ss]tack ?trace:|Node\.js v\S+)\s*$"
)
_RAISED = re.compile(
    r"(?P<indent>\s*)(?P<lead>Exception in thread \"[^\"]*\" |Caused by: |: |\| )?"
    r"(?P<module>(?:[\w<>$]+\.)*)(?P<name>[^\W\d][\w$]*)(?: \[\w+\]|\(\w+\))?(?::(?: |$)(?P<message>.*)|\s*$)"
)
_A_TYPE = re.compile(r"\w+(?:Error|Exception|ExceptionGroup)(?:\$\w+)?|ExceptionGroup")
_CONTINUES = re.compile(
    r"\s+\S|(?:DETAIL|HINT|CONTEXT|LINE \d+|Reason|Details?|Message|Code|Error ?Code|SQLSTATE|RequestId"
    r"|HTTP response \w+|Location|Job ID|Help)\s?:|\[SQL: |\(Background|Is the server|DB::|==|[})\]]"
)
_USAGE = re.compile(r"\s|-|$|(?i:usage:|(?!.*(?:error|traceback))[\w ,]+:$)")

Kind = Literal["uncaught", "error", "warning"]


class Block(NamedTuple):
    chain: tuple[tuple[Link, ParsedError], ...]  # outermost first, each with its link to the one before
    kind: Kind
    start: int
    end: int
    from_jvm: bool = False

    @property
    def text(self) -> str:
        return "\n".join(complaint.line for _, complaint in self.chain)


def is_frame(line: Line) -> bool:
    return bool(_FRAME.match(line.text) or _PYTHON_FRAME.match(line.text))


def continues(text: str) -> bool:
    """Whether it reads as more of the message above it."""
    return bool(_CONTINUES.match(text))


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    found: list[Block] = []
    for link, block in _pieces(lines):
        last = found[-1] if found else None
        if last is None or link == "raised" or (block.from_jvm and not _follows(lines, last, block)):
            found.append(block)
        elif link == "member" or block.from_jvm:
            found[-1] = last._replace(chain=_joined(last.chain, link, block.chain), end=block.end)
        else:
            found[-1] = last._replace(chain=_joined(block.chain, link, last.chain), end=block.end)
    return found


def _follows(lines: Sequence[Line], above: Block, cause: Block) -> bool:
    """Java prints a cause below the frames of its error. Other threads may log in between."""
    between = lines[above.end : cause.start]
    return above.chain[0][1].name != "Exception" or not any(line.is_record for line in between)


def _joined(
    outer: tuple[tuple[Link, ParsedError], ...], link: Link, inner: tuple[tuple[Link, ParsedError], ...]
) -> tuple[tuple[Link, ParsedError], ...]:
    return (*outer[: _LONGEST_CHAIN // 2], (link, inner[0][1]), *inner[1:][-_LONGEST_CHAIN // 2 :])


def _pieces(lines: Sequence[Line]) -> Iterator[tuple[Link, Block]]:
    """Each exception or complaint, with its link to the one printed before it."""
    link: Link = "raised"
    opened: int | None = None  # the start of a Python traceback whose exception is still to come
    frame_indent, position = 0, 0
    while position < len(lines):
        line, start = lines[position], position
        position += 1
        if line.text.lower().startswith("usage:"):
            position = _end_of_usage(lines, position)
        elif separator := SEPARATORS.get(line.text.strip(" |")):
            link = separator
        elif _HEADER.search(line.text) or _PYTHON_FRAME.match(line.text):
            opened, frame_indent = start if opened is None else opened, _indent(line.text)
        elif (raised := _RAISED.match(line.text)) and _is_raised(raised, line, opened, frame_indent):
            message, position = _message(lines, start, raised["message"] or "")
            lead, first = raised["lead"] or "", start if opened is None else opened
            complaint = ParsedError(message, name=raised["name"], module=raised["module"].rstrip("."))
            is_inner = lead in ("Caused by: ", ": ")
            is_member = lead == "| " and "Group" not in raised["name"]
            kind = _kind_of_raised(lines, first, lead, has_traceback=opened is not None)
            from_jvm = is_inner or lines[max(first - 1, 0)].from_jvm or line.from_jvm
            block = Block((("raised", complaint),), kind, first, position, from_jvm)
            yield "cause" if is_inner else "member" if is_member else link, block
            link, opened = "raised", None
        elif opened is not None and not line.is_record and start - opened < 1000:
            continue  # source code
        elif severity := _kind_of_line(line):
            message, position = _message(lines, start, line.text)
            yield (
                "raised",
                Block((("raised", ParsedError(message)),), severity, start, position, line.from_jvm),
            )


def _end_of_usage(lines: Sequence[Line], position: int) -> int:
    """A program's help can hold any word. It is indented, below headings."""
    while position < len(lines) and not lines[position].is_record and _USAGE.match(lines[position].text):
        position += 1
    return position


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" |"))


def _is_raised(raised: re.Match[str], line: Line, opened: int | None, frame_indent: int) -> bool:
    name, module = raised["name"], raised["module"]
    if line.level in ("info", "warning") or name.endswith("Warning"):
        return False
    if opened is not None and _indent(line.text) != frame_indent:
        return _indent(line.text) < frame_indent  # deeper lines are source code
    is_qualified = bool(module and name[0].isupper() and (opened is not None or raised["lead"]))
    is_plain = name in ("Exception", "KeyboardInterrupt") and opened is not None
    return is_qualified or is_plain or bool(_A_TYPE.fullmatch(name))


def _kind_of_raised(lines: Sequence[Line], first: int, lead: str, has_traceback: bool) -> Kind:
    """A trace takes the level of the line that logged it."""
    above = lines[first] if first == 0 or lines[first].level else lines[first - 1]
    if lead.startswith("Exception in thread"):
        return "uncaught" if '"main"' in lead else "error"
    is_warning = above.level == "warning" and not (above.from_jvm and is_start_up_noise(above.text))
    if above.text.startswith("Exception ignored") or (is_warning and complains(above.text)):
        return "warning"
    is_logged = above.level == "error" or above.text.startswith("Exception in thread")
    return "uncaught" if has_traceback and not is_logged else "error"


def _kind_of_line(line: Line) -> Kind | None:
    if line.level == "info" or not line.text.strip() or is_frame(line) or is_start_up_noise(line.text):
        return None
    if not (line.level == "error" or complains(line.text)):
        return None
    return "warning" if line.level == "warning" or warns(line.text) or carries_on(line.text) else "error"


def _message(lines: Sequence[Line], start: int, first: str) -> tuple[str, int]:
    """A message, and where it ends. Nothing marks that, so only what surely belongs to it is taken."""
    said, end = [first.strip()], start + 1
    for line in lines[end : end + _MOST_LINES]:
        is_announced = not said[-1] or bool(
            re.search(r":$|^Msg \d+, Level|validation errors? for ", said[-1])
        )
        raised = _RAISED.match(line.text)
        is_another = raised and (raised["lead"] or _A_TYPE.fullmatch(raised["name"])) and not is_announced
        if line.is_record or is_another or is_frame(line) or _HEADER.search(line.text):
            break
        if not (line.text.strip() and (is_announced or continues(line.text))):
            break
        said.append(line.text.rstrip())
        end += 1
    return "\n".join(said).strip(), end
