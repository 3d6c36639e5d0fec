"""Values whose name says that they are secret, in any syntax that pairs the two."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from ..names import holds_secret, is_doubtful, may_name_a_secret, secret_name
from ..registered import Span
from .ends import end_of_block, rest_of_field, rest_of_quote
from .judgement import is_secret
from .syntax import OTHER_PAIRS, PAIR, VALUE, Mention, is_pair

_GLANCE = 200  # characters of a value


def named_spans(text: str) -> Iterator[Span]:
    if not may_name_a_secret(text):
        return
    pair, position = re.compile(PAIR), 0
    while name := pair.search(text, position):
        if span := _value_of(name):
            yield span
            position = span[1]
        else:  # the suffix may hold a more telling word
            position = name.start("suffix") if name["suffix"] else name.end()
    yield from _other_pairs(text)


def _other_pairs(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for cue, pattern in OTHER_PAIRS:
        for found in re.finditer(pattern, text) if cue in lowered else ():
            if (name := secret_name(found["name"])) and holds_secret(name, found["value"]):
                yield found.span("value")


def _value_of(name: re.Match[str]) -> Span | None:
    text = name.string
    if name["indent"]:
        return None if is_doubtful(name) else (name.end(), end_of_block(name))
    before = text[max(name.start() - 120, 0) : name.start()]
    prefix = before[len(before.rstrip("_.-" + ascii_letters + digits)) :]
    mention, value = Mention(name, prefix, before.removesuffix(prefix)), re.compile(VALUE)
    if not (is_pair(mention) or name["listed"] or mention.begins_line):
        return None
    # A value that is turned down is read again for each name in it, so the first look is a short one.
    found = value.match(text, name.end(), name.end() + _GLANCE)
    if not (found and is_secret(mention, found)):
        return None
    found = value.match(text, name.end()) or found
    start, end = found.span(found.lastgroup or 0)
    rest = rest_of_field(mention, end) if found["bare"] else rest_of_quote(found)
    return start, rest or end
