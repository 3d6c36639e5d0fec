"""Whether an error is of a type that a rule names."""

import pkgutil
import sys
from typing import TypeAlias

from ..combinators._reading.error import Error
from ..combinators._spelling import spell

ExceptionType: TypeAlias = type[BaseException] | str


def checked_type(value: object) -> ExceptionType:
    if isinstance(value, type) and issubclass(value, BaseException):
        return value
    if not isinstance(value, str):
        shown = spell(value) if isinstance(value, type) else f"a value of type {type(value).__name__}"
        raise TypeError(f"expected exception classes or dotted names, one per argument, not {shown}")
    if "." not in value or not all(part.isidentifier() for part in value.split(".")):
        raise ValueError(
            f"{value!r} is not a dotted name, such as 'requests.HTTPError' or 'builtins.OSError'"
        )
    return value


def is_a(error: Error, wanted: ExceptionType, subclasses: bool = True) -> bool:
    cls = _resolve(wanted, error) if isinstance(wanted, str) else wanted
    own = error._class
    if cls and own and (issubclass(own, cls) if subclasses else own is cls):
        return True
    if error._live_class:  # a name that cannot be imported may still be that of a base class
        return cls is None and str(wanted) in map(
            _path, error._live_class.__mro__[: None if subclasses else 1]
        )
    if subclasses and own is None and cls in (Exception, BaseException):
        return True
    module, _, bare = (_path(cls) if cls else str(wanted)).rpartition(".")
    return bare == error.exception_type and error.module in ("", module)


def _path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


def _resolve(name: str, error: Error) -> type | None:
    """A library that was never imported cannot have raised, so it is not imported now."""
    package = name.partition(".")[0]
    if package not in sys.modules and package != error.module.partition(".")[0]:
        return None
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return None
    return found if isinstance(found, type) else None
