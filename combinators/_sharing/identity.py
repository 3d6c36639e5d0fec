"""A layer's configuration, as text that is the same in every process.

Its repr is not enough: that calls every lambda `<lambda>`, and leaves out a foreign policy's settings.
"""

import dataclasses
import re
from contextlib import suppress
from datetime import timedelta
from enum import Enum
from functools import partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

from .._frozen import Frozen

_DEEPEST = 12  # in the author's own objects, which may hold anything
_MUTATORS = {"append", "add", "update", "extend", "pop", "setdefault", "put"}


def identity(value: object, depth: int = _DEEPEST) -> str:
    def each(*values: object) -> str:
        is_ours = type(value).__module__.startswith("retry_ladder.") or isinstance(value, tuple)
        return "(" + ",".join(identity(one, depth if is_ours else depth - 3) for one in values) + ")"

    kind = type(value)
    match value:
        case None | str() | bytes() | int() | float() | timedelta() | Enum():
            return ascii(value)
        case type():
            return f"{value.__module__}.{value.__qualname__}"
        case _ if depth <= 0:
            return kind.__qualname__
        case re.Pattern():
            return each(value.pattern, value.flags)
        case tuple() | list():
            return each(*value)
        case set() | frozenset():
            return str(sorted(map(each, value)))
        case dict():
            return str(sorted(map(each, value.items())))
        case CodeType():
            return each(value.co_code, value.co_names, value.co_consts)
        case FunctionType():
            return value.__qualname__ + each(value.__code__, _settings(_captured(value), value))
        case MethodType():
            return each(value.__func__, _settings(_attributes(value.__self__), value.__func__))
        case BuiltinMethodType() if isinstance(value.__self__, re.Pattern | str):
            return each(value.__name__, value.__self__)
        case partial():
            return each(value.func, value.args, value.keywords)
        case _ if hasattr(kind, "model_name"):  # a pydantic-ai model, whose client has state
            return each(
                *(
                    getattr(value, n, None)
                    for n in ("model_name", "base_url", "settings", "function", "models")
                )
            )
        case _ if dataclasses.is_dataclass(value) and _is_fixed(kind):
            return kind.__qualname__ + each(
                *(getattr(value, f.name) for f in dataclasses.fields(value) if f.compare)
            )
    method = getattr(kind, "evaluate", None) or vars(kind).get("__call__")
    return kind.__qualname__ + each(MethodType(method, value) if isinstance(method, FunctionType) else None)


def _is_fixed(kind: Any) -> bool:
    return bool(
        issubclass(kind, Frozen) or kind.__dataclass_params__.frozen or kind.__module__.startswith("airflow.")
    )


def _captured(function: FunctionType) -> list[object]:
    values = [*(function.__defaults__ or ()), function.__kwdefaults__]
    if not (function.__module__ or "").startswith(("retry_ladder.", "airflow.")):
        values += (
            function.__globals__[name] for name in function.__code__.co_names if name in function.__globals__
        )
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not filled yet
            values.append(cell.cell_contents)
    return values


def _attributes(owner: object) -> list[object]:
    slots = (getattr(owner, name, None) for name in getattr(owner, "__slots__", ()))
    return [*getattr(owner, "__dict__", {}).values(), *slots]


def _settings(values: list[object], code: object) -> tuple[object, ...]:
    """Leaves out what may be the code's state: numbers if it assigns, and containers if it changes any."""
    import dis

    if not isinstance(code, FunctionType):
        return tuple(values)
    steps = {step.opname for step in dis.get_instructions(code)}
    assigns = steps & {"STORE_DEREF", "STORE_ATTR", "STORE_GLOBAL"}
    changes = assigns or "STORE_SUBSCR" in steps or _MUTATORS.intersection(code.__code__.co_names)
    state = (int, float, type(None)) * bool(assigns) + (list, dict, set) * bool(changes)
    return tuple(value for value in values if type(value) not in state)
