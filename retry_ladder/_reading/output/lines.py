"""A line of a job's output, apart from the label, time and level that were put before it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from ..._redaction import without_colours
from ..._support import lookup

Level: TypeAlias = Literal["", "info", "warning", "error"]

_LONGEST = 4000  # of one line. Its two ends are read
_TIME = r"(?:\d{2,4}[-/]\d\d[-/]\d\d[T ,]{1,2})?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_CONTAINER = r"\[(?!(?i:error|warn|fatal|info|debug)|\d)[a-z][a-z0-9-]{0,62}\](?: logs:)?(?: |$)"
_LABEL = re.compile(_CONTAINER)
_STAMPS = re.compile(rf"(?:{_CONTAINER})?(?P<time>(?:\[{_TIME}\]|{_TIME})(?: {{1,2}}|$))*")
_WORDS = "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE"
_LOGGER = r"(?:[\w.$]{1,120}(?::[\w.<>]{1,60}){0,2}|\[[^\]\n]{1,80}\]|\{[\w.:]{1,80}\})"
_LEVEL = re.compile(
    rf"(?:[-|] )?(?:{_LOGGER} (?:[-|] )?){{0,2}}?(?:\[ ?((?i:{_WORDS})) *\]|({_WORDS})\b(?![=/-]\w))"
    rf"(?::[\w.]{{1,80}}:(?! )| +(?:\[[^\]\n]{{1,80}}\] )?(?P<source>[\w.$]*[A-Z][\w.$]*): |[ :|-]*)"
)
_TANGLED = re.compile(rf"(?:{_CONTAINER})?([\w.]{{1,200}}(?:Error|Exception))(?={_TIME} )")
_GO_LEVEL = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ \S+\] ")
_FIELDS = re.compile(r"""\b(level|msg|message|err|error)=(?:"((?:[^"\\]|\\.)*+)"|(\S+))""")
_INITIALS: dict[Level, str] = {"info": "TDIN", "warning": "W", "error": "EFCSP"}


class Line(NamedTuple):
    text: str  # with its indentation
    level: Level = ""
    is_record: bool = False  # it had a time or a level, so it does not continue the line above
    from_jvm: bool = False  # its logger is named as a Java class is
    is_labelled: bool = False  # with the name of its container


def lines_of(output: str) -> list[Line]:
    return [
        line._replace(is_labelled=True) if _LABEL.match(printed) else line
        for printed in _untangled(without_colours(output).splitlines())
        for line in _read(printed)
    ]


def _untangled(printed: Iterable[str]) -> Iterator[str]:
    """Python writes an exception's class and message apart, so a JVM's records can land between them."""
    waiting = ""
    for line in printed:
        if tangled := _TANGLED.match(line):
            waiting, line = tangled[1], line[tangled.end() :]
        elif waiting and (rest := re.match(rf"(?:{_CONTAINER})?: ", line)):
            waiting, line = "", f"{waiting}: {line[rest.end() :]}"
        yield line
    yield from filter(None, [waiting])


def _read(printed: str) -> list[Line]:
    if fields := _fields(printed):
        first, *rest = fields[1].splitlines() or [""]
        return [Line(first[:_LONGEST], fields[0], True), *(Line(text[:_LONGEST]) for text in rest)]
    if len(printed) > _LONGEST:
        printed = (
            f"{printed[: _LONGEST // 2].rpartition(' ')[0]} {printed[-_LONGEST // 2 :].partition(' ')[2]}"
        )
    stamps = _STAMPS.match(printed)
    text, has_time = (printed[stamps.end() :], bool(stamps["time"])) if stamps else (printed, False)
    if go := _GO_LEVEL.match(text):
        return [Line(text[go.end() :], _level(go[1]), True)]
    found = _LEVEL.match(text)
    if found is None or not (has_time or found[1] or found.start(2) == 0):
        return [Line(text, "", has_time)]
    from_jvm = bool(has_time and found["source"] and not found["source"].endswith(("Error", "Exception")))
    start = found.end() if from_jvm or not found["source"] else found.start("source")
    level = _level(found[1] or found[2])
    # A database's "ERROR 1045 (28000): ..." is a code, and not a level.
    is_code = level == "error" and text[start : start + 1].isdigit()
    return [Line(text if is_code else text[start:], level, True, from_jvm)]


def _fields(printed: str) -> tuple[Level, str] | None:
    """The level and the message of a structured line: JSON, or name=value."""
    record: object = None
    if printed.endswith("}") and '{"' in printed[:120]:
        with suppress(ValueError, RecursionError):
            record = json.loads(printed[printed.index("{") :])
    elif "level=" in printed[:120]:
        record = {name: quoted or bare for name, quoted, bare in _FIELDS.findall(printed[:_LONGEST])}

    def texts(paths: str) -> list[str]:
        return [value for path in paths.split() if isinstance(value := lookup(record, path), str) and value]

    if not record or not (levels := texts("level severity levelname info.level")):
        return None
    said = ": ".join(texts("msg message event info.msg err error error.message"))
    return _level(levels[0]), "\n".join([said, *texts("exception exc_info stack_trace")])


def _level(word: str) -> Level:
    return next((level for level, initials in _INITIALS.items() if word[0].upper() in initials), "")
