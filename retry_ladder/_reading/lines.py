"""A line of a job's output or of a log, apart from what a logger put before it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from .._redaction import without_colours
from .._support import lookup
from .._support.log_lines import LABEL, TIME, prefix_of

Level: TypeAlias = Literal["", "info", "warning", "error"]

_LONGEST = 4000  # of one line. Its two ends are read
_TANGLED = rf"(?:{LABEL})?([\w.]{{1,200}}(?:Error|Exception))(?={TIME} )"
_JAVA_CLASS = r" *(?:\[[^\]\n]{1,80}\] )?(?P<name>[\w.$]*[A-Z][\w.$]*): "
_FIELDS = r"""\b(level|msg|message|err|error)=(?:"((?:[^"\\]|\\.)*+)"|(\S+))"""
_INITIALS: dict[Level, str] = {"info": "TDIN", "warning": "W", "error": "EFCSP"}


class Line(NamedTuple):
    text: str  # with its indentation
    level: Level = ""
    starts_entry: bool = False  # it had a time or a level, so it does not continue the line above
    from_jvm: bool = False  # its logger is named as a Java class is
    is_labelled: bool = False  # with the name of its container


def lines_of(output: str) -> list[Line]:
    return [line for printed in _untangled(without_colours(output).splitlines()) for line in _read(printed)]


def _untangled(printed: Iterable[str]) -> Iterator[str]:
    """Python writes an exception's class and message apart, so a JVM's lines can land between them."""
    waiting = ""
    for line in printed:
        if tangled := re.match(_TANGLED, line):
            waiting, line = tangled[1], line[tangled.end() :]
        elif waiting and (rest := re.match(rf"(?:{LABEL})?: ", line)):
            waiting, line = "", f"{waiting}: {line[rest.end() :]}"
        yield line
    yield from filter(None, [waiting])


def _read(printed: str) -> list[Line]:
    prefix = prefix_of(printed)
    if fields := _fields(printed):
        first, *rest = fields[1].splitlines() or [""]
        lines = [Line(first[:_LONGEST], fields[0], True), *(Line(text[:_LONGEST]) for text in rest)]
        return [line._replace(is_labelled=prefix.is_labelled) for line in lines]
    text = printed[prefix.end :]
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2].rpartition(' ')[0]} {text[-_LONGEST // 2 :].partition(' ')[2]}"
    if not prefix.level:  # dbt puts two spaces after its time
        return [
            Line(text.removeprefix(" " * bool(prefix.time)), "", bool(prefix.time), False, prefix.is_labelled)
        ]
    level, last_word = _level(prefix.level), printed[: prefix.end].split()[-1]
    logger = re.match(_JAVA_CLASS, text) if prefix.time and last_word[-1] not in "-:|" else None
    from_jvm = bool(logger and not logger["name"].endswith(("Error", "Exception")))
    text = text[logger.end() if from_jvm else logger.start("name") :] if logger else text.lstrip(" :|-")
    if level == "error" and text[:1].isdigit():  # a database's "ERROR 1045 (28000): ..." is a code
        text = f"ERROR {text}"
    return [Line(text, level, True, from_jvm, prefix.is_labelled)]


def _fields(printed: str) -> tuple[Level, str] | None:
    """The level and the message of a structured line: JSON, or name=value."""
    fields: object = None
    if printed.endswith("}") and '{"' in printed[:120]:
        with suppress(ValueError, RecursionError):
            fields = json.loads(printed[printed.index("{") :])
    elif "level=" in printed[:120]:
        fields = {name: quoted or bare for name, quoted, bare in re.findall(_FIELDS, printed[:_LONGEST])}

    def texts(paths: str) -> list[str]:
        return [value for path in paths.split() if isinstance(value := lookup(fields, path), str) and value]

    if not fields or not (levels := texts("level severity levelname info.level")):
        return None
    said = ": ".join(texts("msg message event info.msg err error error.message"))
    return _level(levels[0]), "\n".join([said, *texts("exception exc_info stack_trace")])


def _level(word: str) -> Level:
    return next((level for level, initials in _INITIALS.items() if word[0].upper() in initials), "")
