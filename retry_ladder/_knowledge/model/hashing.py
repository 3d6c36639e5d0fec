"""An error's text as a set of hashed features. A change here needs a new format version."""

import re
from functools import lru_cache
from zlib import crc32

_HEAD, _TAIL = 120, 40  # words
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\dA-Za-z_]+"
# IDs, paths, long hyphenated names and escaped line breaks would only add noise.
_NOISE = (
    r"\b(?=[a-f-]{0,8}\d)[0-9a-f][0-9a-f-]{11,}\b|(?:/[\w.=-]+){2,}|\b[a-z0-9]+(?:-[a-z0-9]+){3,}|\\[nrt]"
)


def features(text: str) -> set[int]:
    """Of `ClassName: message`: the class, words, pairs of words, and pieces of words."""
    name, _, message = text.partition(": ")
    own = _words(name)
    said = _words(re.sub(_NOISE, " ", message))
    said = said if len(said) <= _HEAD + _TAIL else said[:_HEAD] + said[-_TAIL:]
    found = {f"class {name}", *(f"class {word}" for word in own)}
    found.update(map(" ".join, zip(["^", *said], [*said, "$"], strict=True)))
    return {_hashed(feature) for feature in found}.union(*map(_of_word, set(own + said)))


def words_in(text: str) -> dict[str, tuple[int, ...]]:
    """Each word of three letters or more, with its own feature and then those of its pieces."""
    words = _words(re.sub(_NOISE, " ", text))
    words = words if len(words) <= _HEAD + _TAIL else words[:_HEAD] + words[-_TAIL:]
    return {word: _of_word(word) for word in words if len(word) > 2}


@lru_cache(maxsize=20_000)  # training and replay meet the same words a million times
def _of_word(word: str) -> tuple[int, ...]:
    marked = f"<{word}>" if word.isalpha() else ""
    pieces = ("~" + marked[start : start + 4] for start in range(min(len(marked), 24) - 3))
    return tuple(map(_hashed, (word, *pieces)))


def _hashed(feature: str) -> int:
    return crc32(feature.encode(errors="replace"))


def _words(text: str) -> list[str]:
    """Of the numbers, only what may be an HTTP status says anything."""
    words = (word.lower() for word in re.findall(_WORD, text))
    return ["0" if word.isdigit() and not (len(word) == 3 and word[0] in "45") else word for word in words]
