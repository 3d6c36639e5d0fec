"""The three kinds of table: codes in known places, identifiers anywhere, and phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from ...combinators._reading.attributes import lookup
from ...combinators._reading.error import Error


class Weight(IntEnum):
    GENERAL = 1  # a status or a class, which covers many causes
    SPECIFIC = 2  # names one cause
    DECISIVE = 3  # names a cause that is usually wrapped in misleading words


GENERAL, SPECIFIC, DECISIVE = Weight
UNCLEAR = "unclear"  # as a category: could go either way, and so overrules weaker evidence


class Meaning(NamedTuple):
    category: str
    weight: Weight


class Finding(NamedTuple):
    category: str
    weight: Weight
    evidence: str  # made of a table's own words, so it holds nothing of the user's


class Subject(NamedTuple):
    """One error, made ready for every table."""

    error: Error
    text: str
    lowered: str
    words: tuple[str, ...]


def rows(weight: Weight, **codes_by_category: str) -> dict[str, Meaning]:
    """Codes, separated by spaces."""
    pairs = codes_by_category.items()
    return {code: Meaning(category, weight) for category, codes in pairs for code in codes.split()}


def phrases(weight: Weight, **phrases_by_category: str) -> dict[str, Meaning]:
    """Lower-case phrases, separated by bars or lines."""
    return {
        phrase.strip(): Meaning(category, weight)
        for category, listed in phrases_by_category.items()
        for phrase in listed.strip().replace("\n", "|").split("|")
    }


class Codes(NamedTuple):
    """Codes held in `attributes`, or caught by a group of a `printed` pattern. `08*` is a prefix."""

    label: str
    rows: Mapping[str, Meaning]
    printed: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # dotted paths from the Error
    aliases: Mapping[str, str] = {}

    def find(self, subject: Subject) -> Iterator[Finding]:
        held = (lookup(subject.error, path) for path in self.attributes)
        codes = [str(code) for code in held if isinstance(code, str | int)]
        codes += (code for form in self.printed for code in re.findall(form, subject.text))
        for code in (self.aliases.get(code, code) for code in codes):
            keys = (code, code[:2] + "*", code[:1] + "*") if len(code) <= 5 else (code,)
            if meaning := next(filter(None, map(self.rows.get, keys)), None):
                yield Finding(*meaning, self.label.format(code))


class Names(NamedTuple):
    """Identifiers distinct enough to count anywhere. A row covers its name with Error or Exception added."""

    label: str
    rows: Mapping[str, Meaning]
    attributes: tuple[str, ...] = ()

    def find(self, subject: Subject) -> Iterator[Finding]:
        held = (lookup(subject.error, path) for path in self.attributes)
        for name in (*(name for name in held if isinstance(name, str)), *subject.words):
            bare = name.removesuffix("Error") if name.endswith("Error") else name.removesuffix("Exception")
            if meaning := self.rows.get(name) or self.rows.get(bare):
                yield Finding(*meaning, self.label.format(name))


class Phrases(NamedTuple):
    label: str
    rows: Mapping[str, Meaning]

    def find(self, subject: Subject) -> Iterable[Finding]:
        found = (phrase for phrase in self.rows if phrase in subject.lowered)
        return (Finding(*self.rows[phrase], self.label.format(phrase)) for phrase in found)


Table: TypeAlias = Codes | Names | Phrases
