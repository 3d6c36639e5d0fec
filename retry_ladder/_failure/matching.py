"""Whether an error is of a type that a rule names, or that Airflow treats specially."""

import pkgutil
import sys
from collections.abc import Sequence
from typing import Literal, TypeAlias

from .._support import spell
from .error import Error

ExceptionType: TypeAlias = type[BaseException] | str


def checked_type(value: object) -> ExceptionType:
    if isinstance(value, type) and issubclass(value, BaseException):
        return value
    if not isinstance(value, str):
        shown = spell(value) if isinstance(value, type) else f"a value of type {type(value).__name__}"
        raise TypeError(f"expected exception classes or dotted names, one per argument, not {shown}")
    if "." not in value or not all(part.isidentifier() for part in value.split(".")):
        examples = "'requests.HTTPError' or 'builtins.OSError'"
        raise ValueError(f"{value!r} is not a dotted name, such as {examples}")
    return value


def is_a(error: Error, wanted: ExceptionType, subclasses: bool = True) -> bool:
    if isinstance(wanted, str) and "." not in wanted:  # only a rule in a Variable may be so brief
        bases = error._class.__mro__ if error._class else (Exception,)
        return wanted in (error.exception_type, *(base.__name__ for base in bases))
    cls = _resolve(wanted, error) if isinstance(wanted, str) else wanted
    own = error._class
    if cls and own and (issubclass(own, cls) if subclasses else own is cls):
        return True
    if error._live_class:  # a name that cannot be imported may still be that of a base class
        candidates = error._live_class.__mro__ if subclasses else [error._live_class]
        return cls is None and str(wanted) in map(_path, candidates)
    if subclasses and own is None and cls in (Exception, BaseException):
        return True
    module, _, bare = (_path(cls) if cls else str(wanted)).rpartition(".")
    return bare == error.exception_type and error.module in ("", module)


def covers(broad: Sequence[ExceptionType], narrow: Sequence[ExceptionType]) -> bool:
    """Whether a rule for `broad` matches all that one for `narrow` does."""

    def is_within(inner: ExceptionType, outer: ExceptionType) -> bool:
        if isinstance(inner, str):
            module, _, name = inner.rpartition(".")
            return inner == outer or is_a(Error(exception_type=name, message="", module=module), outer)
        return is_a(Error(exception_type=inner.__name__, message="", _live_class=inner), outer)

    return bool(narrow) and all(any(is_within(inner, outer) for outer in broad) for inner in narrow)


def _path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


def _resolve(name: str, error: Error) -> type | None:
    """A library that was never imported cannot have raised, so it is not imported now."""
    package = name.partition(".")[0]
    if package not in sys.modules and package != error.module.partition(".")[0]:
        return None
    try:
        found = pkgutil.resolve_name(name)
    except (Exception, SystemExit):  # a module may raise anything as it is imported
        return None
    return found if isinstance(found, type) else None


_FAIL_AT_ONCE = {
    "AirflowFailException",
    "AirflowInactiveAssetInInletOrOutletException",  # a subclass of it, which a log cannot tell
    "AirflowSensorTimeout",
    "AirflowTaskTerminated",
}


def ending_without_policy(failure: Error) -> Literal["skip", "fail"] | None:
    """What Airflow does with an exception that it shows to no policy. None for every other."""
    bases = failure._class.__mro__ if failure._class else ()
    names = {failure.exception_type, *(base.__name__ for base in bases)}
    return "skip" if "AirflowSkipException" in names else "fail" if names & _FAIL_AT_ONCE else None
