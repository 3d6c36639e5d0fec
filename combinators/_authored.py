"""The text that a ladder's author wrote, which no failure put there."""

import os
from types import CodeType
from typing import NamedTuple

from .._support.functions import reachable
from ._layer import Layer


class Authored(NamedTuple):
    words: set[str]  # that were declared harmless, or that a model is told anyway
    written: set[str]  # literals, arguments and labels
    held: set[str]  # in a variable, which may as well be a credential


def authored(ladder: Layer) -> Authored:
    found = Authored(set(), set(), set())
    for value, is_written, _ in reachable([ladder]):
        if issubclass(kind := type(value), str):
            (found.written if is_written else found.held).add(str.__str__(value))
        elif issubclass(kind, Layer):
            found.words.update(value._own_words)
            found.written.add(value._label)
        elif kind is CodeType:
            found.written.update((value.co_name, os.path.basename(value.co_filename)))
    return found
