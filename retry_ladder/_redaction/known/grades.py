"""How harmless one token is, whatever stands around it."""

import re
from enum import IntEnum
from functools import lru_cache

from .vocabulary import COMMON, WORDS, is_word


class Grade(IntEnum):
    UNKNOWN = 0
    SLIGHT = 1  # a small number or a letter or two, which could be part of anything
    RARE = 2  # a word that errors seldom say, so it may be part of a name or a passphrase
    COMMON = 3
    VOUCHED = 4  # by its place or by the author


_LONGEST = 200
_MOST_DIGITS = 4  # of a number that nothing explains
_EDGES = "._-+*!?#@$%^~&"
_IS_CLASS = re.compile(r"[A-Z][A-Za-z\d]{0,60}(?<![a-z]\d\d\d)(?:Error|Exception|Warning)")
_ENDING = re.compile(rf"\.(?:{_IS_CLASS.pattern}|py|sql|csv|sh|jar)$")
_CONTRACTION = re.compile(r"(?i)(?:(?<!\bca)(?<!\bwo)n['\u2019]t|['\u2019](?:t|s|re|ve|ll|d|m))$")
_FORMAT = re.compile(r"(?:%[A-Za-z][-.T]?)+")
_NUMBER = re.compile(r"[0-9]+(?:[._+-][0-9]+)*")
_CODE = re.compile(r"([A-Za-z][A-Za-z\d]{0,7}-|[A-Z]{1,8})\d{3,7}[A-Z]?")
_HUMPS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_CONSTANT = re.compile(r"[A-Z]+(?:[_.][A-Z]+){2,}")


@lru_cache(4096)
def grade(token: str, own: frozenset[str]) -> Grade:
    """`own` has the words, in lower case, that are known besides the vocabulary."""
    core = _CONTRACTION.sub("", token.strip(_EDGES))
    if _FORMAT.fullmatch(token):
        return Grade.COMMON
    if not core:
        return Grade.SLIGHT if len(token) < 4 or len(set(token)) < 3 else Grade.UNKNOWN
    if len(core) > _LONGEST or len(set(token) & set(_EDGES) - set(core + "._-")) > 1:
        return Grade.UNKNOWN
    if own.issuperset(parts_of(core)):
        return Grade.VOUCHED
    if core == "May":  # the one month that is also a word
        return Grade.UNKNOWN
    if _NUMBER.fullmatch(core):
        return Grade.SLIGHT if core in WORDS or digits_in(core) <= _MOST_DIGITS else Grade.UNKNOWN
    if not core.isascii():
        return Grade.UNKNOWN
    if core.lower() in COMMON or _is_code(core) or _IS_CLASS.fullmatch(core):
        return Grade.COMMON
    if core.isalpha() and len(core) == 1:
        return Grade.COMMON if token.startswith("-") else Grade.SLIGHT
    if core.lower() in WORDS:
        return Grade.SLIGHT if len(core) == 2 and core.isalpha() else Grade.RARE
    return _identifier(core, own)


def parts_of(name: str) -> list[str]:
    return re.split(r"[._+@$-]+", name.lower())


def digits_in(text: str) -> int:
    return sum(map(str.isdigit, text))


def kept_ending(token: str) -> int:
    """The length of the class or the file type that ends an unknown token."""
    return len(found[0]) if (found := _ENDING.search(token[-80:])) else 0


def _is_code(core: str) -> bool:
    """Only with a vendor's prefix: a passport's number has the same shape."""
    return bool((found := _CODE.fullmatch(core)) and f"{found[1].lower()}#" in WORDS)


def _identifier(core: str, own: frozenset[str]) -> Grade:
    """It is unknown if any part is, or if its parts are put together as a password's are."""
    parts = [part for part in re.split(r"[._+@$-]+", core) if part.lower() not in own]
    numbers = "".join(filter(str.isdigit, parts))
    words = [word for part in parts if part and not part.isdigit() for word in _humps(part)]
    unknown = [word for word in words if not ((len(word) == 1 and word.isalpha()) or is_word(word))]
    is_own = len(parts) < len(parts_of(core))
    if _CONSTANT.fullmatch(core) and len(unknown) == 1 and len(unknown[0]) <= 3:
        unknown = []  # a vendor's prefix, as in CKR_PIN_INCORRECT
    most_digits = 0 if re.search(r"[+@$]", core) else 2 if core.islower() else 3 if core.isupper() else 0
    if unknown or len(numbers) > (_MOST_DIGITS if is_own else most_digits):
        return Grade.UNKNOWN
    if is_own or any(word in COMMON and len(word) > 2 for word in words):
        return Grade.COMMON if len(words) > 1 else Grade.RARE
    if not any(len(word) > 2 for word in words):
        return Grade.SLIGHT if len(core) < 5 else Grade.UNKNOWN
    is_passphrase = len(words) > (2 if "-" in core else 3) and not ("-" in core and "." in core)
    return Grade.UNKNOWN if is_passphrase else Grade.RARE


def _humps(part: str) -> list[str]:
    """The words of a name in camel case, or the name whole if it is not written as words are."""
    if _IS_CLASS.fullmatch(part):
        return ["error"]
    humps = _HUMPS.findall(part)
    is_wordy = "".join(humps) == part and 2 * sum(len(hump) > 2 for hump in humps) >= len(humps)
    return [hump.lower() for hump in humps] if is_wordy and part.lower() not in WORDS else [part.lower()]
