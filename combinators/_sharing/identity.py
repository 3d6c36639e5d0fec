"""A layer's configuration, as text that is the same in every process.

Its repr is not enough: that calls every lambda `<lambda>`, and leaves out a foreign policy's settings.
"""

import dataclasses
import re
from contextlib import suppress
from datetime import timedelta
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, MethodType

_DEEPEST = 12  # in the author's own objects, which may hold anything
_MUTATORS = {"append", "add", "update", "extend", "pop", "setdefault", "put"}
_STORES = ("STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR")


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
            return each(*value.items())
        case CodeType():
            return each(value.co_code, value.co_names, value.co_consts)
        case FunctionType():
            return value.__qualname__ + each(value.__code__, _settings(_captured(value), value))
        case MethodType():
            return each(value.__func__, _settings(_attributes(value.__self__), value.__func__))
        case partial():
            return each(value.func, value.args, value.keywords)
        case _ if hasattr(kind, "model_name"):  # a pydantic-ai model, whose client has state
            return each(*(getattr(value, n, None) for n in ("model_name", "base_url", "function", "models")))
        case _ if dataclasses.is_dataclass(value) and kind.__module__.startswith(
            ("retry_ladder.", "airflow.")
        ):
            return kind.__qualname__ + each(
                *(getattr(value, f.name) for f in dataclasses.fields(value) if f.compare)
            )
    method = getattr(kind, "evaluate", None) or vars(kind).get("__call__")
    return kind.__qualname__ + each(MethodType(method, value) if isinstance(method, FunctionType) else None)


def _captured(function: FunctionType) -> list[object]:
    values = [*(function.__defaults__ or ()), function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not filled yet
            values.append(cell.cell_contents)
    return values


def _attributes(owner: object) -> list[object]:
    return list(getattr(owner, "__dict__", {}).values())


def _settings(values: list[object], code: object) -> tuple[object, ...]:
    """Where the code changes things, numbers and containers may be its state, and so are left out."""
    import dis

    is_stateful = isinstance(code, FunctionType) and (
        _MUTATORS.intersection(code.__code__.co_names)
        or any(op.opname in _STORES for op in dis.get_instructions(code))
    )
    return tuple(v for v in values if not (is_stateful and isinstance(v, int | float | list | dict | set)))
