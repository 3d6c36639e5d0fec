"""The words, numbers and classes that a ladder looks for, which chance alone would seldom produce.

Hypothesis's own search for constants does not do: it reads no test file, and no argument of a rule.
"""

import builtins
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import NamedTuple

from hypothesis import find
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from .._airflow import is_policy
from .._support.functions import is_library, reachable
from ..combinators import Layer
from ..layers._retry_on import OnError
from ..layers._rules import Rules

_MOST = 30  # of each kind


class Hints(NamedTuple):
    words: list[str]
    numbers: list[int]
    classes: list[type[Exception]]


def hints(ladder: Layer) -> Hints:
    """What its rules and its author's own code mention."""
    roots = [root for part in ladder._walk() for root in _conditions(part)]
    homes = {str(getattr(root, "__module__", "")) for root in roots}  # a team may install its policies
    own = {module for module in homes if not module.startswith("airflow.")}
    found = reachable(roots, reads=lambda module: module in own or not is_library(module))
    values = [reached.value for reached in found]
    names = [name for value in values if type(value) is CodeType for name in value.co_names]
    values += map(vars(builtins).get, names)
    texts = (value.pattern if isinstance(value, re.Pattern) else value for value in values)
    short = list(dict.fromkeys(text for text in texts if isinstance(text, str) and 0 < len(text) <= 80))
    words = dict.fromkeys(word for text in short[:_MOST] for word in (text, *_matching(text)))
    numbers = dict.fromkeys(value for value in values if type(value) is int and 1 < value < 600)
    classes = dict.fromkeys(cls for cls in values if isinstance(cls, type) and issubclass(cls, Exception))
    return Hints(list(words)[:_MOST], list(numbers)[:_MOST], list(classes)[:_MOST])


def _conditions(part: Layer) -> list[object]:
    """A rule itself, or the functions and policies that a layer was given."""
    if isinstance(part, OnError | Rules):
        return [part]
    given = [getattr(part, name) for name in getattr(part, "__dataclass_fields__", ())]
    code = (value for value in given if callable(value) or is_policy(value))
    return [value for value in code if not isinstance(value, Layer)]


def _matching(text: str) -> Iterator[str]:
    """If it may be a regular expression, something that it matches, with large numbers."""
    if re.search(r"\\[dws]|[\[|]|\.[*+]", text):
        with suppress(re.error, HypothesisException):
            yield find(st.from_regex(text.replace(r"\d+", "9999")), lambda _: True)
