"""An API's object as Python printed it. Only its structure tells a status from a label that quotes one."""

import re
from itertools import pairwise
from typing import NamedTuple

from ..._redaction import CUT, LONGEST

# A closing quote is optional, or each of many opening ones would be followed to the end of its line.
_STRING = r"""'((?:[^'\\\n]|\\.)*+)'?|"((?:[^"\\\n]|\\.)*+)"?"""
_TOKEN = rf"""(?:(?:{_STRING})\s*)++|\w++=|[][(){{}}:]|[^][(){{}}:,'"\s]++"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Dump(NamedTuple):
    """A value, whose parts are found by dotted paths. One that is missing or of another type is empty."""

    value: object = None
    is_whole: bool = True

    def at(self, path: str) -> "Dump":
        value = self.value
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return Dump(value, self.is_whole)

    def text(self, path: str) -> str:
        return value if isinstance(value := self.at(path).value, str) else ""

    def number(self, path: str) -> int | None:
        return value if isinstance(value := self.at(path).value, int) else None

    def each(self, path: str) -> list["Dump"]:
        values = self.at(path).value
        return [Dump(value, self.is_whole) for value in values] if isinstance(values, list) else []


class _Key(NamedTuple):
    name: str


def read_dump(text: str) -> Dump:
    """The dict, or the run of `name=value`, that the text starts with. It may be cut short."""
    start = text[:LONGEST].partition(CUT)[0]
    is_dict = start.startswith("{")
    opened: list[tuple[str, list[object]]] = [("{", [])]
    for found in re.finditer(_TOKEN, start[is_dict:]):
        token, items = found[0], opened[-1][1]
        if token in "{[(":
            opened.append((token, []))
        elif token in "}])":
            if len(opened) == 1:
                return Dump(_closed(*opened[0]))
            _close_last(opened)
        elif token != ":":
            items.append(_plain(token))
        elif items and isinstance(items[-1], str):
            items[-1] = _Key(items[-1])
    is_whole = len(opened) == 1 and not is_dict and start == text
    while len(opened) > 1:
        _close_last(opened)
    return Dump(_closed(*opened[0]), is_whole)


def _close_last(opened: list[tuple[str, list[object]]]) -> None:
    value = _closed(*opened.pop())
    opened[-1][1].append(value)


def _closed(bracket: str, items: list[object]) -> object:
    if bracket != "{":
        return items
    return {key.name: value for key, value in pairwise(items) if isinstance(key, _Key)}


def _plain(token: str) -> object:
    if token[0] in "'\"":  # pprint wraps a long string as several
        joined = "".join(map("".join, re.findall(_STRING, token)))
        return re.sub(r"\\([ntr\\'\"])", lambda escape: _ESCAPES.get(escape[1], escape[1]), joined)
    if token.endswith("="):
        return _Key(token[:-1])
    if token.removeprefix("-").isdecimal() and len(token) < 20:
        return int(token)
    if "None".startswith(token):  # a cut may leave a part of it
        return None
    return ...  # a date or a flag, of which only the presence is read
