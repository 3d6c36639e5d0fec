"""The text that a ladder's author wrote, which no failure put there. None of the author's code is run."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from .._support import Built
from ._layer import Layer

_MOST_VALUES, _WIDEST = 5000, 500
_NOT_THE_AUTHORS = {*sys.stdlib_module_names, "retry_ladder", "pydantic_ai", "returns"}


class Authored(NamedTuple):
    words: set[str]  # that were declared harmless, or that a model is told anyway
    written: set[str]  # literals, arguments and labels
    held: set[str]  # in a variable, which may as well be a credential


class _Value(NamedTuple):
    value: Any
    is_written: bool
    names: frozenset[str] = frozenset()  # that the code which reached it mentions


def authored(ladder: Layer) -> Authored:
    """Nearest first, so that a function which reaches a vast object loses only what lies far off."""
    found, waiting, seen = Authored(set(), set(), set()), deque([_Value(ladder, True)]), set[int]()
    for _ in range(_MOST_VALUES):
        if not waiting:
            break
        one = waiting.popleft()
        if issubclass(type(one.value), str):  # not isinstance, which a lazy proxy answers by loading
            (found.written if one.is_written else found.held).add(str.__str__(one.value))
        elif id(one.value) not in seen:
            seen.add(id(one.value))
            if issubclass(type(one.value), Layer):
                found.words.update(one.value._own_words)
            with suppress(Exception):  # as when another thread changes a dict
                waiting.extend(islice(_inside(one), _WIDEST))
    return found


def _inside(one: _Value) -> Iterator[_Value]:
    value, kind = one.value, type(one.value)
    if issubclass(kind, Layer):
        yield _Value(value._label, True)
    if issubclass(kind, Built) and _package(kind) == "retry_ladder":
        is_written = one.is_written or issubclass(kind, Layer)
        yield from (_Value(getattr(value, field.name), is_written) for field in fields(value))
    elif kind is FunctionType:
        yield from _in_function(value)
    elif kind is CodeType:
        yield from (_Value(literal, True) for literal in value.co_consts)
    elif kind in (MethodType, partial):
        parts = (
            (value.func, value.args, value.keywords) if kind is partial else (value.__func__, value.__self__)
        )
        yield from (_Value(part, False, one.names) for part in parts)
    elif issubclass(kind, dict):
        yield from (_Value(part, False, one.names) for pair in dict.items(value) for part in pair)
    elif issubclass(kind, tuple) or kind in (list, set, frozenset):
        is_written = one.is_written and issubclass(kind, tuple)
        yield from (_Value(part, is_written, one.names) for part in value)
    else:
        yield from _in_object(one)


def _in_function(function: FunctionType) -> Iterator[_Value]:
    if (function.__module__ or "").partition(".")[0] in _NOT_THE_AUTHORS:
        return
    code = function.__code__
    for inner in (codes := [code]):
        codes += (literal for literal in inner.co_consts if isinstance(literal, CodeType))
    names = frozenset(name for inner in codes for name in inner.co_names)
    yield from (_Value(part, True) for part in (code, code.co_name, os.path.basename(code.co_filename)))
    reached = [function.__defaults__, function.__kwdefaults__, *_named(function.__globals__, names)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is empty
            reached.append(cell.cell_contents)
    yield from (_Value(part, False, names) for part in reached)


def _in_object(one: _Value) -> Iterator[_Value]:
    """Of a module or a class, what the code mentions. Of any other object, its attributes and methods."""
    kind = type(one.value)
    if issubclass(kind, ModuleType | type):
        yield from (_Value(part, False, one.names) for part in _named(_attributes(one.value), one.names))
    elif _package(kind) not in _NOT_THE_AUTHORS or kind.__name__ == "SimpleNamespace":
        is_rule = kind.__name__ == "RetryRule"
        yield from (_Value(part, is_rule, one.names) for part in _attributes(one.value).values())
        own = (cls for cls in kind.__mro__ if _package(cls) not in _NOT_THE_AUTHORS)
        yield from (_Value(part, False) for cls in own for part in vars(cls).values())


def _attributes(value: object) -> dict[str, Any]:
    is_class = issubclass(type(value), type)
    return dict(vars(value) if is_class else object.__getattribute__(value, "__dict__"))


def _named(space: dict[str, Any], names: Iterable[str]) -> list[object]:
    return [space[name] for name in sorted(names) if name in space]


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
