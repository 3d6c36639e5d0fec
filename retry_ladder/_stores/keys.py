"""A layer's configuration, as text that is the same in every process where that is certain.

What cannot be told from another of its kind gets a random name, so it shares state only with itself.
"""

import dataclasses
import hashlib
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from enum import Enum
from functools import partial
from pathlib import Path, PurePath
from types import BuiltinMethodType, CodeType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from returns.maybe import Maybe

from .._airflow import is_policy, is_rule
from .._support import attribute, lookup

_PLAIN = (str, bytes, int, float, timedelta, date, range, Enum, PurePath, MethodDescriptorType)
_MODEL_SETTINGS = ("model_name", "base_url", "settings", "function", "models")
_DEEPEST, _WIDEST = 8, 1000  # in the author's own values, which may hold anything
_UNSURE = "\0"  # ascii() escapes every other

# By id. Each value is held too, so that its id is not used again.
_seen: dict[tuple[int, bool], tuple[object, str]] = {}


def identity(layer: object, exact: bool) -> str:
    """If `exact`, a list or an object, which may change, is unsure. Else it counts as it was first seen."""
    return _Describer(exact).of(layer)


def is_unsure(text: str) -> bool:
    return _UNSURE in text


class _Describer(NamedTuple):
    exact: bool
    inside: tuple[int, ...] = ()
    in_settings: bool = False  # of this library, Airflow or pydantic-ai, which do not change them

    def each(self, *values: object) -> str:
        return f"({','.join(map(self.of, values))})"

    def of(self, value: Any) -> str:
        kind, settings = type(value), self._replace(in_settings=True)
        package = kind.__module__.partition(".")[0]
        match value:
            case _ if value is None or isinstance(value, _PLAIN):
                return ascii(value)
            case re.Pattern():
                return self.each(value.pattern, value.flags)
            case tuple():
                return self.each(*value)
            case Maybe():
                return self.each(value.value_or(None))
            case ModuleType() | logging.Logger():
                return ascii(getattr(value, "__name__", None) or value.name)
            case type() | FunctionType() | BuiltinMethodType() if _is_known_by_name(value):
                return f"{value.__module__}.{value.__qualname__}"
            case BuiltinMethodType():
                return self.each(value.__name__, value.__self__)
            case MethodType():
                return self.each(value.__func__, value.__self__)
            case partial():
                return self.each(value.func, value.args, *sorted(value.keywords.items()))
            case list() | set() | frozenset() | Mapping() if self.in_settings or kind is frozenset:
                return self._contents(value)
            case object(model_name=_) if package == "pydantic_ai":  # its client has state
                scripted = filter(None, [getattr(value, "custom_output_args", None)])
                return settings.each(*(getattr(value, name, None) for name in _MODEL_SETTINGS), *scripted)
            case _ if package == "retry_ladder" or (
                package == "airflow" and (is_policy(value) or is_rule(value))
            ):
                return kind.__qualname__ + settings.each(*_attributes(value) or ())
        return self._own(value)

    def _contents(self, container: Any) -> str:
        if isinstance(container, list):
            return self.each(*container)
        return str(sorted(map(self.each, container.items() if isinstance(container, Mapping) else container)))

    def _own(self, value: Any) -> str:
        """One of the author's own values."""
        if id(value) in self.inside:
            return f"the one {self.inside[::-1].index(id(value))} above"
        if (id(value), self.exact) not in _seen:
            text = _Describer(self.exact, (*self.inside, id(value)))._read(value)
            if text and self.exact:
                return text
            _seen.setdefault((id(value), self.exact), (value, text or _UNSURE + os.urandom(16).hex()))
        return _seen[id(value), self.exact][1]

    def _read(self, value: Any) -> str | None:
        kind = type(value)
        if len(self.inside) > _DEEPEST:
            return None
        if isinstance(value, FunctionType):
            return (place := _place_in_source(value.__code__)) and place + self.each(*_variables(value))
        if self.exact and not (dataclasses.is_dataclass(kind) and value.__dataclass_params__.frozen):
            return None
        if isinstance(value, list | set | Mapping):
            return self._contents(value) if len(value) <= _WIDEST else None
        method = getattr(kind, "evaluate", None) or (kind.__call__ if callable(value) else None)
        held = _attributes(value)
        is_readable = isinstance(method, FunctionType) or dataclasses.is_dataclass(kind)
        return self.each(kind, method, *held) if is_readable and held is not None else None


def _is_known_by_name(value: Any) -> bool:
    """A class that can be imported, or a function of an installed package."""
    name = value.__module__ or ""
    module = sys.modules.get(name)
    is_installed = name.partition(".")[0] in (*sys.stdlib_module_names, "retry_ladder") or re.search(
        r"\b(?:site|dist)-packages\b", getattr(module, "__file__", None) or ""
    )
    return lookup(module, value.__qualname__) is value and bool(is_installed or isinstance(value, type))


def _place_in_source(code: CodeType) -> str | None:
    """Two lambdas on one line differ in their columns, and any edit of the file makes a new function."""
    positions = list(code.co_positions())
    if not (os.path.isfile(code.co_filename) and any(column for *_, column in positions)):
        return None
    return hashlib.sha256(Path(code.co_filename).read_bytes() + ascii(positions).encode()).hexdigest()


def _variables(function: FunctionType) -> Iterator[object]:
    def names(code: CodeType) -> Iterator[str]:
        yield from code.co_names
        yield from (name for inner in code.co_consts if isinstance(inner, CodeType) for name in names(inner))

    yield from (function.__defaults__, *sorted((function.__kwdefaults__ or {}).items()))
    yield from (attribute(cell, "cell_contents") for cell in function.__closure__ or ())
    yield from map(function.__globals__.get, dict.fromkeys(names(function.__code__)))


def _attributes(value: Any) -> list[object] | None:
    if dataclasses.is_dataclass(value):
        # A field that was added later counts only when it is set, so that stored keys still hold.
        own = [(one, getattr(value, one.name)) for one in dataclasses.fields(value) if one.compare]
        return [held for one, held in own if not (one.kw_only and held is one.default is None)]
    if not (hasattr(value, "__dict__") or hasattr(value, "__slots__")):
        return None
    slots = [(name, attribute(value, name)) for name in getattr(value, "__slots__", ())]
    return [*getattr(value, "__dict__", {}).items(), *slots]
