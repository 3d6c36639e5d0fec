"""The three kinds of table: codes in known places, identifiers anywhere, and phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from .._support import lookup


class Weight(IntEnum):
    GENERAL = 1  # a status or a class, which covers many causes
    SPECIFIC = 2  # names one cause
    DECISIVE = 3  # names a cause that is usually wrapped in misleading words

    def codes(self, **by_category: str) -> dict[str, "Meaning"]:
        """Separated by spaces."""
        return {code: (name, self) for name, listed in by_category.items() for code in listed.split()}

    def phrases(self, **by_category: str) -> dict[str, "Meaning"]:
        """In lower case, separated by bars or lines."""
        listed = {name: re.split(r"[|\n]", text.strip()) for name, text in by_category.items()}
        return {phrase.strip(): (name, self) for name, phrases in listed.items() for phrase in phrases}


GENERAL, SPECIFIC, DECISIVE = Weight
_NETWORK_BASES = {"ConnectionError", "TimeoutError", "NetworkError", "TimeoutException"}
RETRYABLE = frozenset({"rate_limit", "network", "transient"})
Meaning: TypeAlias = tuple[str, Weight]  # a category


class Finding(NamedTuple):
    category: str
    weight: Weight
    evidence: str  # made of a table's own words, so it holds nothing of the user's


class Subject(NamedTuple):
    """One error, made ready for every table."""

    error: object
    text: str
    lowered: str
    words: list[tuple[str, str]]  # each identifier, whole and bare


def bare(name: str) -> str:
    return name.removesuffix("Error") if name.endswith("Error") else name.removesuffix("Exception")


def _held(error: object, paths: tuple[str, ...]) -> list[str]:
    return [str(code) for path in paths if isinstance(code := lookup(error, path), str | int)]


class Codes(NamedTuple):
    """Codes held in `attributes`, or caught by a group of a `printed` pattern. `08*` is a prefix."""

    label: str
    rows: Mapping[str, Meaning]
    printed: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # dotted paths from the Error
    aliases: Mapping[str, str] = {}

    def find(self, subject: Subject) -> Iterator[Finding]:
        codes = _held(subject.error, self.attributes)
        for form in self.printed:
            codes += re.findall(form, subject.text)
        for found in codes:
            code = self.aliases.get(found, found)
            keys = (code, code[:2] + "*", code[:1] + "*") if len(code) <= 5 else (code,)
            if meaning := next(filter(None, map(self.rows.get, keys)), None):
                yield Finding(*meaning, self.label.format(code))


class Names(NamedTuple):
    """Identifiers distinct enough to count anywhere. A row covers its name with Error or Exception added."""

    label: str
    rows: Mapping[str, Meaning]
    attributes: tuple[str, ...] = ()

    def find(self, subject: Subject) -> Iterator[Finding]:
        held = [(name, bare(name)) for name in _held(subject.error, self.attributes)]
        for name, stem in (*held, *subject.words):
            if name in self.rows or stem in self.rows:
                yield Finding(*(self.rows.get(name) or self.rows[stem]), self.label.format(name))


class Phrases(NamedTuple):
    label: str
    rows: Mapping[str, Meaning]

    def find(self, subject: Subject) -> Iterable[Finding]:
        found = filter(subject.lowered.__contains__, self.rows)
        return [Finding(*self.rows[phrase], self.label.format(phrase)) for phrase in found]


Table: TypeAlias = Codes | Names | Phrases


def vendor_findings(error: Any, text: str) -> list[Finding]:
    from .codes import TABLES  # most tasks never fail, and should not pay to load them

    words = dict.fromkeys(re.findall(r"(?<![\w/-])[A-Za-z]\w{5,60}", text))
    subject = Subject(error, text, text.lower(), [(word, bare(word)) for word in words])
    found = [finding for table in TABLES for finding in table.find(subject)]
    is_network = error._class and _NETWORK_BASES.intersection(base.__name__ for base in error._class.__mro__)
    return found + [Finding("network", GENERAL, error.exception_type)] * bool(is_network)


def vendor_wording() -> list[str]:
    """All that a finding's evidence can say."""
    from .codes import TABLES

    return [table.label.format(row) for table in TABLES for row in table.rows]
