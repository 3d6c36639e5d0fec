"""Values as the Python that builds them, for reprs, traces and pickles."""

from __future__ import annotations

import builtins
import inspect
from abc import ABC
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import timedelta
from enum import Enum
from functools import cache, partial
from typing import Any, ClassVar, SupportsIndex, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Code(str):
    """Text that is already spelled."""

    def __repr__(self) -> str:
        return str(self)


class Call:
    """A call of a public name. Options that are None or at their defaults are left out."""

    def __init__(self, function: Callable[..., Any], /, *args: object, **options: object) -> None:
        self.function, self.args, usual = function, args, _defaults(function) if options else {}
        self.options = {k: v for k, v in options.items() if v is not None and v != usual.get(k)}

    def __repr__(self) -> str:
        named = (f"{key}={spell(value)}" for key, value in self.options.items())
        return f"{self.function.__qualname__}({', '.join([*map(spell, self.args), *named])})"

    def pickled(self) -> tuple[Any, ...]:
        return partial(self.function, **self.options), self.args


@cache  # a trace names each layer by its call, and reading a signature costs more than most layers do
def _defaults(function: Callable[..., Any]) -> dict[str, object]:
    return {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}


class Built(ABC):
    """A value that prints and pickles as the public call that builds it."""

    _constructor: ClassVar[Callable[..., Any]]

    def _call(self) -> Call:
        """Of the function marked with `builds`, whose arguments are the attributes of the same names."""
        usual = _defaults(function := type(self)._constructor)
        held = ((name, getattr(self, name)) for name in usual)
        given = {name: seconds(value) if isinstance(value, timedelta) else value for name, value in held}
        required = [given.pop(name) for name in usual if usual[name] is inspect.Parameter.empty]
        return Call(function, *required, **given)

    def __repr__(self) -> str:
        return repr(self._call())

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if not type(self).__module__.startswith("retry_ladder."):  # a user's subclass
            return super().__reduce_ex__(protocol)
        return self._call().pickled()


def builds(cls: type[Built]) -> Callable[[F], F]:
    def mark(function: F) -> F:
        cls._constructor = function
        return function

    return mark


def constructor(record: Any) -> Call:
    """The call that builds a dataclass instance."""
    return Call(
        type(record), **{slot.name: getattr(record, slot.name) for slot in fields(record) if slot.init}
    )


def seconds(span: timedelta | None) -> float | None:
    if span is None:
        return None
    return span.total_seconds() if span.microseconds and span.days < 36_500 else span // timedelta(seconds=1)


def in_words(span: timedelta) -> str:
    """Such as "12 s" or "1 h 5 min"."""
    minutes, rest = divmod(round(span.total_seconds()), 60)
    parts = zip((*divmod(minutes, 60), rest * (minutes < 60)), ("h", "min", "s"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def spell(value: object) -> str:
    """Never the repr of a function, policy or model: that of a partial or a client may hold a key."""
    match value:
        case Built():
            return repr(value)
        case timedelta():
            return f"timedelta(seconds={seconds(value)})"
        case Enum():
            return f"{type(value).__name__}.{value.name}"
        case Mapping():
            return "{" + ", ".join(f"{spell(key)}: {spell(item)}" for key, item in value.items()) + "}"
        case list():
            return f"[{', '.join(map(spell, value))}]"
        case type() if getattr(builtins, value.__name__, value) is not value:
            return f"{value.__module__}.{value.__name__}"  # requests has its own ConnectionError
        case _ if callable(value) or hasattr(value, "evaluate"):
            return str(getattr(value, "__name__", f"{type(value).__name__}(...)"))
        case object(model_name=str(name)):
            return f"{type(value).__name__}({name!r})"
    return repr(constructor(value) if is_dataclass(value) else value)
