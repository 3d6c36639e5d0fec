"""A layer's configuration, as text that is the same in every process.

A layer is known by its settings, and an author's function by its compiled code and the values that it uses.
If one of those cannot be told from another of its kind, the layer gets a random name, and so shares nothing.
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
from itertools import count
from pathlib import PurePath
from types import BuiltinMethodType, CodeType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from returns.maybe import Maybe

from .._airflow import is_policy, is_rule
from .._support import attribute, lookup
from .._support.functions import is_library, names_in, variables_of

_PLAIN = (str, bytes, int, float, timedelta, date, range, slice, Enum, PurePath, MethodDescriptorType)
_CODE = ("co_code", "co_consts", "co_names", "co_varnames", "co_exceptiontable", "co_qualname")
_MODEL_SETTINGS = ("model_name", "base_url", "settings", "function", "models")
_MOST_VALUES = 50_000
_UNSURE = "unsure:"


def identity(layer: object, exact: bool) -> str:
    """An author's list or object may change. If `exact` it is unsure, and else it counts as it is now."""
    try:
        return _Describer(exact, count(), {}).of(layer)
    except Exception:  # also from a value that holds itself, or that another thread is changing
        return _UNSURE + os.urandom(16).hex()


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def is_unsure(text: str) -> bool:
    return text.startswith(_UNSURE)


class _Describer(NamedTuple):
    exact: bool
    values_read: Iterator[int]
    functions: dict[FunctionType, str]  # each is read once, however many others call it
    names: tuple[str, ...] = ()  # that the function being read mentions
    in_settings: bool = False  # of this library, Airflow or pydantic-ai, which do not change them

    def each(self, *values: object) -> str:
        return f"({','.join(map(self.of, values))})"

    def of(self, value: Any) -> str:
        if next(self.values_read) > _MOST_VALUES:
            raise ValueError("it holds too much to read")
        kind, settings = type(value), self._replace(in_settings=True)
        package = kind.__module__.partition(".")[0]
        is_airflows = package == "airflow" and (is_policy(value) or is_rule(value))
        may_change = (self.in_settings or not self.exact) and not callable(value)
        match value:
            case _ if value is None or value is ... or isinstance(value, _PLAIN):
                return ascii(value)
            case re.Pattern():
                return self.each(value.pattern, value.flags)
            case tuple() if kind is tuple or package == "retry_ladder":
                return self.each(*value)
            case Maybe():
                return self.each(value.value_or(None))
            case _ if value is os.environ or package in ("logging", "structlog"):
                return package
            case ModuleType():
                return value.__name__ + self._members(value, value.__name__)
            case type() if _is_importable(value):
                return f"{value.__module__}.{value.__qualname__}{self._members(value, value.__module__)}"
            case FunctionType() | BuiltinMethodType() if _is_from_a_library(value):
                return f"{value.__module__}.{value.__qualname__}"
            case FunctionType():
                return self._function(value)
            case CodeType():
                return self.each(*(getattr(value, name) for name in _CODE))
            case BuiltinMethodType():
                return self.each(value.__name__, value.__self__)
            case MethodType():
                return self.each(value.__func__, value.__self__)
            case staticmethod() | classmethod():
                return self.of(value.__func__)
            case partial():
                return self.each(value.func, value.args, *sorted(value.keywords.items()))
            case list() if may_change:
                return self.each(*value)
            case set() | frozenset() | Mapping() if may_change or kind is frozenset:
                return str(sorted(map(self.each, value.items() if isinstance(value, Mapping) else value)))
            case object(model_name=_) if package == "pydantic_ai":  # its client has state
                scripted = filter(None, [getattr(value, "custom_output_args", None)])
                return settings.each(*(getattr(value, name, None) for name in _MODEL_SETTINGS), *scripted)
            case _ if package == "retry_ladder" or is_airflows:
                return kind.__qualname__ + settings.each(*_settings(value))
        return self._object(value)

    def _function(self, function: FunctionType) -> str:
        if function not in self.functions:
            self.functions[function] = f"function {len(self.functions)}"  # to those that call it back
            inside = self._replace(names=names_in(function.__code__), in_settings=False)
            used = function.__code__, *variables_of(function).items(), *vars(function).items()
            self.functions[function] = digest(inside.each(*used))
        return self.functions[function]

    def _members(self, owner: object, module: str) -> str:
        """What a function reads from the author's own module or class. An edit there changes its answers."""
        if not (self.exact and self.names) or is_library(module):
            return ""
        members = vars(owner)
        return self.each(*((name, members[name]) for name in self.names if name in members))

    def _object(self, value: Any) -> str:
        """A record, a callable or a policy. Any other, such as a client, keeps its state where it likes."""
        kind = type(value)
        method = getattr(kind, "evaluate", None) or (kind.__call__ if callable(value) else None)
        is_readable = isinstance(method, FunctionType) or dataclasses.is_dataclass(kind)
        is_frozen = isinstance(value, tuple) or lookup(kind, "__dataclass_params__.frozen")
        if not (is_frozen or (is_readable and not self.exact)):
            raise TypeError(f"a {kind.__name__} cannot be told from another")
        held = value if isinstance(value, tuple) else _attributes(value)
        helpers = _methods_and_constants(kind) if self.exact else []
        return self._replace(names=(), in_settings=False).each(kind, method, *held, *helpers)


def _methods_and_constants(kind: type) -> list[object]:
    members = (item for cls in kind.__mro__ if not is_library(cls.__module__) for item in vars(cls).items())
    readable = (FunctionType, staticmethod, classmethod, tuple, frozenset, *_PLAIN)
    return [(name, member) for name, member in members if isinstance(member, readable) and name[:2] != "__"]


def _is_from_a_library(function: Any) -> bool:
    return is_library(function.__module__) and _is_importable(function)


def _is_importable(value: Any) -> bool:
    return lookup(sys.modules.get(value.__module__), value.__qualname__) is value


def _settings(value: Any) -> list[object]:
    """A field with a default counts only if it is set, so that adding one changes no key."""
    if not dataclasses.is_dataclass(value):
        return _attributes(value)
    held = [(field, getattr(value, field.name)) for field in dataclasses.fields(value) if field.compare]
    required = [setting for field, setting in held if field.default is dataclasses.MISSING]
    optional = [(field, setting) for field, setting in held if field.default is not dataclasses.MISSING]
    return [*required, *((field.name, setting) for field, setting in optional if setting != field.default)]


def _attributes(value: Any) -> list[object]:
    slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
    return [*getattr(value, "__dict__", {}).items(), *((name, attribute(value, name)) for name in slots)]
