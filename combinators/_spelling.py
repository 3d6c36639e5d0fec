"""Values spelled as the Python that builds them, for reprs and traces."""

import builtins
import dataclasses
from collections.abc import Mapping
from datetime import timedelta
from enum import Enum


class Code(str):
    """Text that is already spelled."""

    def __repr__(self) -> str:
        return str(self)


def call(name: str, /, *args: object, **options: object) -> str:
    """A call expression; options that are None are left out."""
    named = (f"{key}={spell(value)}" for key, value in options.items() if value is not None)
    return f"{name}({', '.join([*map(spell, args), *named])})"


def constructor(record: object) -> Code:
    """A dataclass instance, without the fields that are at their defaults."""
    assert dataclasses.is_dataclass(record)
    fields = [field for field in dataclasses.fields(record) if field.init]
    changed = {f.name: value for f in fields if (value := getattr(record, f.name)) != f.default}
    return Code(call(type(record).__name__, **changed))


def seconds(span: timedelta | None) -> float | None:
    if span is None:
        return None
    return span.total_seconds() if span.microseconds else int(span.total_seconds())


def spell(value: object) -> str:
    match value:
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
        case _ if callable(value):
            # Not its repr: that of a partial or a client may hold a key.
            return str(getattr(value, "__name__", f"{type(value).__name__}(...)"))
    return repr(value)
