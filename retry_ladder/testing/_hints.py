"""The words and classes that a ladder looks for, which chance alone would seldom produce."""

import builtins
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType

from ..combinators import Layer
from ..layers._retry_on import OnError
from ..layers._rules import Rules

_MOST = 40  # of the words, and of the classes


def hints(ladder: Layer) -> tuple[list[str], list[type[Exception]]]:
    """The strings and exception classes that its rules and its author's own code mention."""
    seen: dict[int, object] = {}
    for part in ladder._walk():
        if isinstance(part, OnError):
            _gather([part.types, part.matching], seen)
        elif isinstance(part, Rules):
            _gather([rule.exception for rule in part.rules], seen)
        _gather([getattr(part, name, None) for name in ("function", "predicate", "gate", "policy")], seen)
    words = dict.fromkeys(value for value in seen.values() if isinstance(value, str) and 0 < len(value) <= 80)
    classes = [cls for cls in seen.values() if isinstance(cls, type) and issubclass(cls, Exception)]
    return list(words)[:_MOST], classes[:_MOST]


def _gather(value: object, seen: dict[int, object], depth: int = 8) -> None:
    if id(value) not in seen and depth:
        seen[id(value)] = value
        for mentioned in _mentions(value):
            _gather(mentioned, seen, depth - 1)


def _mentions(value: object) -> Iterator[object]:
    match value:
        case list() | tuple() | dict():
            yield from list(value)[:_MOST]
        case set() | frozenset():
            yield from sorted(value, key=repr)[:_MOST]
        case re.Pattern():
            yield from str(value.pattern).split("|")
        case CodeType():
            yield from value.co_consts
        case FunctionType():
            yield from (value.__code__, *_named_in(value), *(value.__defaults__ or ()))
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # not filled yet
                    yield cell.cell_contents
        case _ if not isinstance(value, Layer) and (method := getattr(type(value), "evaluate", None)):
            yield from (method, *getattr(value, "__dict__", {}).values())


def _named_in(function: FunctionType) -> list[object]:
    """The globals that it uses, and their attributes, but no other module's functions."""
    names, scope = function.__code__.co_names, vars(builtins) | function.__globals__
    named = [scope[name] for name in names if name in scope]
    for _ in range(2):  # as deep as requests.exceptions.Timeout
        named += [vars(m)[n] for m in named if isinstance(m, ModuleType) for n in names if n in vars(m)]
    return [one for one in named if not inspect.isfunction(one) or one.__module__ == function.__module__]
