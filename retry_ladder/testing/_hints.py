"""The words, numbers and classes that a ladder looks for, which chance alone would seldom produce."""

import builtins
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import NamedTuple

from hypothesis import find
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from .._airflow import is_policy, is_rule
from ..combinators import Layer
from ..layers import Redactor

_MOST = 30  # of each kind


class Hints(NamedTuple):
    words: list[str]
    numbers: list[int]
    classes: list[type[Exception]]


def hints(ladder: Layer) -> Hints:
    """What its rules and its author's own code mention."""
    seen: dict[int, object] = {}
    _gather(ladder, seen)
    texts = (value for value in seen.values() if isinstance(value, str) and 0 < len(value) <= 80)
    words = dict.fromkeys(word for text in texts for word in (text, *_matching(text)))
    numbers = [value for value in seen.values() if type(value) is int and 1 < value < 600]
    classes = [cls for cls in seen.values() if isinstance(cls, type) and issubclass(cls, Exception)]
    return Hints(list(words)[:_MOST], numbers[:_MOST], classes[:_MOST])


def _matching(text: str) -> Iterator[str]:
    """If it may be a regular expression, something that it matches, with large numbers."""
    if re.search(r"\\[dws]|[\[|]|\.[*+]", text):
        with suppress(re.error, HypothesisException):
            yield find(st.from_regex(text.replace(r"\d+", "9999")), lambda _: True)


def _gather(value: object, seen: dict[int, object], depth: int = 10) -> None:
    if id(value) not in seen and depth:
        seen[id(value)] = value
        for mentioned in _mentions(value):
            _gather(mentioned, seen, depth - 1)


def _mentions(value: object) -> Iterator[object]:
    match value:
        case Layer():
            yield from value._facts().mentions
        case Redactor():
            yield value.function
        case list() | tuple() | dict():
            yield from list(value)[:_MOST]
        case set() | frozenset():
            yield from sorted(value, key=repr)[:_MOST]
        case re.Pattern():
            yield value.pattern
        case CodeType():
            yield from value.co_consts
        case FunctionType() if not (value.__module__ or "").startswith("retry_ladder."):
            yield from (value.__code__, *_named_in(value), *(value.__defaults__ or ()))
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # not filled yet
                    yield cell.cell_contents
        case MethodType():
            yield from (value.__func__, *_members(value.__self__))
        case partial():
            yield from (value.func, value.args, *value.keywords.values())
        case _ if is_rule(value):
            yield value.exception
        case _ if not isinstance(value, type) and (callable(value) or is_policy(value)):
            yield from _members(value)


def _members(owner: object) -> Iterator[object]:
    yield from getattr(owner, "__dict__", {}).values()
    if not type(owner).__module__.startswith(("retry_ladder.", "airflow.", "builtins")):
        members = vars(type(owner)).items()
        yield from (member for name, member in members if name == "__call__" or not name.startswith("__"))


def _named_in(function: FunctionType) -> list[object]:
    """The globals that it uses, and their attributes, but no other module's functions."""
    names, scope = function.__code__.co_names, vars(builtins) | function.__globals__
    named = [scope[name] for name in names if name in scope]
    for _ in range(2):  # as deep as requests.exceptions.Timeout
        named += [vars(m)[n] for m in named if isinstance(m, ModuleType) for n in names if n in vars(m)]
    return [one for one in named if not inspect.isfunction(one) or one.__module__ == function.__module__]
