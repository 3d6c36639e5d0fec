"""Looking an error up in tables of vendors' codes."""

import errno
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from .._failure import Error
from .._support import lookup
from .names import without_names
from .vendor_codes import VendorCodes

RETRYABLE = frozenset({"rate_limit", "network", "transient"})
_NETWORK_BASES = {"ConnectionError", "TimeoutError", "NetworkError", "TimeoutException"}
_OF_THE_RECORD = ("exception_type", "http_status", "exit_code")  # any other attribute is the exception's
_CODE_ATTRIBUTES = ("code", "error_code", "error.code", "response.Error.Code")
_LONGEST_SHOWN = 5  # characters of a code that only a prefix lists


def phrases(text: str) -> list[str]:
    """Separated by bars or lines."""
    return [phrase.strip() for phrase in text.strip().replace("\n", "|").split("|")]


class Weight(IntEnum):
    HINT = 0  # decides nothing, but a general sign of the opposite is not trusted beside it
    GENERAL = 1  # a status, a class or a wrapper's code, which covers many causes
    SPECIFIC = 2  # names one cause
    DECISIVE = 3  # names a cause that is usually wrapped in misleading words
    FINAL = 4  # the errors behind it only follow from it, and the classifier is not asked
    TAUGHT = 5  # a team's own, and final too

    def codes(self, **by_meaning: str) -> "Rows":
        """Separated by spaces."""
        return {self: {meaning: listed.split() for meaning, listed in by_meaning.items()}}

    def phrases(self, **by_meaning: str) -> "Rows":
        return {self: {meaning: phrases(listed) for meaning, listed in by_meaning.items()}}


HINT, GENERAL, SPECIFIC, DECISIVE, FINAL, TAUGHT = Weight
Rows: TypeAlias = dict[Weight, dict[str, list[str]]]
Table: TypeAlias = Mapping[Weight, VendorCodes]


class _OurCodes(VendorCodes):
    def _check_patterns(self) -> None:
        """The tests do. Most errors need few of them, and compiling all would slow the first decision."""


def table(name: str, rows: Rows, **places: Any) -> Table:
    return {weight: _OurCodes(name, **places, **listed) for weight, listed in rows.items()}


class Finding(NamedTuple):
    category: str
    weight: Weight
    evidence: str  # made of a table's own words, so it holds nothing of the user's
    never_passes: bool = False


class Subject(NamedTuple):
    """One error, made ready for every table. A name has no spaces, so only words are sought without names."""

    error: Error
    text: str
    lowered: str
    words: dict[str, str]  # each identifier, under every spelling by which a table may list it

    @classmethod
    def of(cls, error: Error, text: str, nameless: str) -> "Subject":
        numbers = [*re.findall(r"\[Errno (\d{1,3})\]", text), *_held(error, ["errno"])]
        system = [errno.errorcode.get(int(number), "") for number in numbers if number.isdecimal()]
        found = [*_held(error, _CODE_ATTRIBUTES), *system, *re.findall(r"\w+", nameless)]
        words = {
            spelling: word
            for word in dict.fromkeys(found)
            for spelling in (word, word.lower(), word.removesuffix("Error").removesuffix("Exception"))
        }
        return cls(error, text, text.lower(), words)


def find(codes: VendorCodes, weight: Weight, subject: Subject) -> Iterator[Finding]:
    is_placed = codes.pattern or codes.attribute
    for entry, shown in (_in_places if is_placed else _anywhere)(codes, subject):
        meaning, evidence = codes._meanings[entry], _evidence(codes, entry if weight == TAUGHT else shown)
        never_passes = meaning == "never_passes"
        yield Finding("permanent" if never_passes else meaning, weight, evidence, never_passes)


def _in_places(codes: VendorCodes, subject: Subject) -> Iterator[tuple[str, str]]:
    may_match = codes.pattern and any(map(subject.lowered.__contains__, codes._stems))
    printed = (code for pattern in codes.pattern if may_match for code in re.findall(pattern, subject.text))
    for code in dict.fromkeys([*_held(subject.error, codes.attribute), *printed]):
        prefixes = (f"{code[:length]}*" for length in range(min(len(code), 40), 0, -1))
        if entry := next(filter(codes._meanings.__contains__, (code, code.lower(), *prefixes)), None):
            yield entry, code if entry.endswith("*") and len(code) <= _LONGEST_SHOWN else entry


def _anywhere(codes: VendorCodes, subject: Subject) -> Iterator[tuple[str, str]]:
    for entry in filter(codes._meanings.__contains__, subject.words):
        yield entry, entry if entry.islower() else subject.words[entry]
    for phrase in filter(subject.lowered.__contains__, codes._phrases):
        if _stands_whole(phrase, subject.lowered):
            yield codes._phrases[phrase], codes._phrases[phrase]


def _stands_whole(phrase: str, text: str) -> bool:
    """Not as part of a longer word or name. A line break that was escaped is still one."""
    start = r"(?:(?<!\w)|(?<=\\[nt]))" if phrase[0].isalnum() else ""
    end = r"s?(?!\w)" if phrase[-1].isalnum() else ""
    return bool(re.search(start + re.escape(phrase) + end, text))


def _held(error: Error, paths: Iterable[str]) -> list[str]:
    held = (lookup(error if path in _OF_THE_RECORD else error.exception, path) for path in paths)
    return [str(code)[:100] for code in held if isinstance(code, str | int)]


def _evidence(codes: VendorCodes, code: str) -> str:
    if "{}" in codes.name:
        return codes.name.replace("{}", code)
    return f'{codes.name} "{code}"' if " " in code else f"{codes.name} {code}"


def nameless(text: str) -> str:
    """Without users' names, but with the words that our tables list."""
    from .codes import WORDS  # the tables are built with this module

    return without_names(text, WORDS)


def our_findings(subject: Subject) -> list[Finding]:
    from .codes import TABLES

    found = [finding for weight, codes in TABLES for finding in find(codes, weight, subject)]
    error = subject.error
    is_network = error._class and _NETWORK_BASES.intersection(base.__name__ for base in error._class.__mro__)
    return found + [Finding("network", GENERAL, error.exception_type)] * bool(is_network)


def vendor_wording() -> list[str]:
    """All that a finding's evidence can say."""
    from .codes import TABLES

    return [_evidence(codes, entry) for _, codes in TABLES for entry in codes._meanings]
