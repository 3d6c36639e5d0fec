"""Checks that run when a ladder is built, so that a mistake surfaces at DAG parse time."""

import inspect
import math
from datetime import timedelta
from numbers import Real
from typing import TypeAlias

Duration: TypeAlias = float | timedelta


def number(value: object, name: str, low: float, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if value < low or not (value <= high and value < math.inf):  # NaN fails too
        allowed = f"from {low:g} to {high:g}" if math.isfinite(high) else f"finite and at least {low:g}"
        raise ValueError(f"{name} must be {allowed}, not {value!r}")
    return float(value)


def probability(value: object, name: str) -> float:
    return number(value, name, 0, 1)


def duration(value: object, name: str) -> timedelta:
    if type(value) is timedelta and value.days >= 0:  # seconds, as a float, would round a long one
        return value
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if not isinstance(seconds, Real):
        raise TypeError(f"{name} must be seconds or a timedelta, not {type(value).__name__}")
    try:
        return timedelta(seconds=number(seconds, name, 0))
    except OverflowError:
        raise ValueError(f"{name} is too long to be a duration: {value!r}") from None


def positive_duration(value: object, name: str) -> timedelta:
    if checked := duration(value, name):
        return checked
    raise ValueError(f"{name} must be more than 0 seconds")


def whole_number(value: object, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if value < least:
        raise ValueError(f"{name} must be {'positive' if least else '0 or more'}, not {value}")
    return value


def positive_int(value: object, name: str) -> int:
    return whole_number(value, name, least=1)


def optional_text(value: object, name: str) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"{name} must be a string, not {type(value).__name__}")


def require_function(value: object, name: str, of: str) -> None:
    """Refuse anything but a plain function of one argument."""
    wanted = f"{name} must be a function of {of}"
    if not callable(value):
        raise TypeError(f"{wanted}, not {type(value).__name__}")
    if inspect.iscoroutinefunction(value):
        raise TypeError(f"{wanted}, and not an async one")
    try:
        signature = inspect.signature(value)
    except ValueError:  # some built-ins publish no signature
        return
    called, returned = getattr(value, "__name__", type(value).__name__), signature.return_annotation
    if getattr(returned, "__name__", returned) in ("Layer", "Preparer", "Gate"):
        arguments = "..." if signature.parameters else ""
        raise TypeError(f"{called} was not called; did you mean {called}({arguments})?")
    try:
        signature.bind(None)
    except TypeError:
        raise TypeError(f"{wanted} alone, but {called} takes ({', '.join(signature.parameters)})") from None
