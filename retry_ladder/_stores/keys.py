"""A layer's configuration, as text that is the same in every process where that is certain.

What cannot be told from another of its kind gets a random name, so it shares state only with itself.
"""

import dataclasses
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from enum import Enum
from functools import partial
from pathlib import Path, PurePath
from types import BuiltinMethodType, CodeType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from returns.maybe import Maybe

from .._airflow import is_policy, is_rule
from .._support import NEW, attribute, lookup

_PLAIN = (str, bytes, int, float, timedelta, date, range, Enum, PurePath, MethodDescriptorType)
_MODEL_SETTINGS = ("model_name", "base_url", "settings", "function", "models")
_DEEPEST, _WIDEST = 8, 1000  # in the author's own values, which may hold anything
_UNSURE = "\0"  # ascii() escapes every other

_Known: TypeAlias = dict[int, tuple[object, str]]  # by id; the value is held so that its id is not used again
_seen: _Known = {}
_random_names: _Known = {}


def identity(layer: object, exact: bool) -> str:
    """If `exact`, a list or an object, which may change, is unsure. Else it counts as it was first seen."""
    return _Describer(exact, {} if exact else _seen).of(layer)


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def is_unsure(text: str) -> bool:
    return _UNSURE in text


class _Describer(NamedTuple):
    exact: bool
    known: _Known
    inside: tuple[int, ...] = ()
    in_settings: bool = False  # of this library, Airflow or pydantic-ai, which do not change them

    def each(self, *values: object) -> str:
        return f"({','.join(map(self.of, values))})"

    def of(self, value: Any) -> str:
        kind, settings = type(value), self._replace(in_settings=True)
        package = kind.__module__.partition(".")[0]
        is_airflows = package == "airflow" and (is_policy(value) or is_rule(value))
        match value:
            case _ if value is None or isinstance(value, _PLAIN):
                return ascii(value)
            case re.Pattern():
                return self.each(value.pattern, value.flags)
            case tuple() if kind is tuple or package == "retry_ladder":
                return self.each(*value)
            case Maybe():
                return self.each(value.value_or(None))
            case ModuleType():
                return value.__name__
            case _ if value is os.environ or package in ("logging", "structlog"):
                return package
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
            case _ if package == "retry_ladder" or is_airflows:
                return kind.__qualname__ + settings.each(*_settings(value))
        return self._own(value)

    def _contents(self, container: Any) -> str:
        if isinstance(container, list):
            return self.each(*container)
        return str(sorted(map(self.each, container.items() if isinstance(container, Mapping) else container)))

    def _own(self, value: Any) -> str:
        """One of the author's own values."""
        if id(value) in self.inside:
            return f"the one {self.inside[::-1].index(id(value))} above"
        if id(value) not in self.known:
            text = _Describer(self.exact, self.known, (*self.inside, id(value)))._read(value)
            text = text or _random_names.setdefault(id(value), (value, _UNSURE + os.urandom(16).hex()))[1]
            self.known[id(value)] = value, digest(text) + _UNSURE * is_unsure(text)
        return self.known[id(value)][1]

    def _read(self, value: Any) -> str | None:
        kind = type(value)
        if len(self.inside) > _DEEPEST:
            return None
        if isinstance(value, FunctionType):
            return (place := _place_in_source(value.__code__)) and place + self.each(*_values(value))
        is_frozen = isinstance(value, tuple) or lookup(value, "__dataclass_params__.frozen")
        if self.exact and not is_frozen:
            return None
        if isinstance(value, list | set | Mapping):
            return self._contents(value) if len(value) <= _WIDEST and not callable(value) else None
        method = getattr(kind, "evaluate", None) or (kind.__call__ if callable(value) else None)
        held = value if isinstance(value, tuple) else _attributes(value)
        is_readable = isinstance(method, FunctionType) or is_frozen or dataclasses.is_dataclass(kind)
        return self.each(kind, method, *held) if is_readable else None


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
    return digest((Path(code.co_filename).read_bytes(), positions))


def _values(function: FunctionType) -> Iterator[object]:
    """Its literals count too, as generated code can claim any file as its source."""
    yield from (function.__defaults__, *(function.__kwdefaults__ or {}).items(), *vars(function).items())
    yield from (attribute(cell, "cell_contents") for cell in function.__closure__ or ())
    for code in (codes := [function.__code__]):
        codes += (inner for inner in code.co_consts if isinstance(inner, CodeType))
        yield from (literal for literal in code.co_consts if isinstance(literal, _PLAIN))
        yield from ((name, function.__globals__.get(name)) for name in code.co_names)


def _settings(value: Any) -> list[object]:
    """A private or new field is left out at its default, so that keys from before it still hold."""
    if not dataclasses.is_dataclass(value):
        return _attributes(value)
    held = [(one, getattr(value, one.name)) for one in dataclasses.fields(value) if one.compare]
    return [setting for one, setting in held if not (_is_new(one) and setting == one.default)]


def _is_new(field: dataclasses.Field[Any]) -> bool:
    return field.name.startswith("_") or field.metadata == NEW


def _attributes(value: Any) -> list[object]:
    slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
    return [*getattr(value, "__dict__", {}).items(), *((name, attribute(value, name)) for name in slots)]
