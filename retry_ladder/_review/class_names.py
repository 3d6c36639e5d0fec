"""Dotted names in rules that lead to no exception class. Such a rule never matches, and nothing says so."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType

from .._airflow import is_rule
from .._failure import ExceptionType
from .._support.functions import reachable
from ..combinators import Layer
from ..layers._retry_on import OnError
from ..layers._rules import types_of

# Their classes exist only in a running task, where a rule does match them by name.
_MADE_AT_RUN_TIME = ("botocore.errorfactory.", "__main__.")


def wrong_class_names(ladder: Layer) -> Iterator[str]:
    """It imports the packages that the names start with."""
    return wrong_names(wanted for wanted in _types_in_rules(ladder) if isinstance(wanted, str))


def wrong_names(names: Iterable[str]) -> Iterator[str]:
    for name in dict.fromkeys(names):
        try:
            problem = None if name.startswith(_MADE_AT_RUN_TIME) else _problem(name)
        except (Exception, SystemExit):  # not installed here, or broken; the workers may have it
            continue
        if problem:
            yield f"{name!r} can never match: {problem}"


def _types_in_rules(ladder: Layer) -> Iterator[ExceptionType]:
    """Also from the rules inside a function or another policy."""
    for value, *_ in reachable(ladder._walk()):
        if type(value) is OnError:
            yield from value.types
        elif type(value).__name__ == "RetryRule" and is_rule(value):  # is_rule alone would load a lazy proxy
            yield from types_of(value)


def _problem(name: str) -> str | None:
    path, *steps = name.split(".")
    found: object = import_module(path)
    for step in steps:
        if hasattr(found, step):
            found = getattr(found, step)
        elif hasattr(found, "__path__") and find_spec(f"{path}.{step}"):
            found = import_module(f"{path}.{step}")
        else:
            return _missing(found, path, step, is_last=f"{path}.{step}" == name)
        path = f"{path}.{step}"
    return None if _is_exception(found) else "it is not an exception class."


def _missing(owner: object, path: str, step: str, is_last: bool) -> str | None:
    if is_last:
        candidates = [name for name, value in vars(owner).items() if _is_exception(value)]
        candidates += getattr(owner, "__all__", ())  # some are loaded on first use
    else:
        candidates = [*dir(owner), *(module.name for module in iter_modules(getattr(owner, "__path__", [])))]
    nearest = get_close_matches(step, candidates, n=1, cutoff=0.6 if is_last else 0.8)
    # Another distribution may add a subpackage, as each provider does to airflow.providers.
    is_namespace = isinstance(owner, ModuleType) and hasattr(owner, "__path__") and not owner.__file__
    if is_namespace or (hasattr(owner, "__path__") and not (is_last or nearest)):
        return None
    return f"{path} has no {step}." + "".join(f" Did you mean {path}.{near}?" for near in nearest)


def _is_exception(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)
