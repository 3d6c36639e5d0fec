"""Finding the policy that an argument or a setting names."""

import importlib
import importlib.util
import inspect
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType

from ._reading.exceptions import message_of
from .combinators import Layer, lift


class NoSuchPolicy(Exception):
    """Its message is not redacted."""


def named_policy(target: str) -> Layer:
    """`module:name` or `file.py:name`: a ladder, a RetryPolicy, or a function that builds one."""
    origin, _, name = target.rpartition(":")
    if not (origin and name):
        raise NoSuchPolicy(f"{target!r} is not of the form module:name or file.py:name")
    if origin.endswith(".py") and not Path(origin).is_file():
        raise NoSuchPolicy(f"there is no file {origin}")
    try:
        module = _imported(origin)
    except (Exception, SystemExit) as error:
        raise NoSuchPolicy(f"importing {origin} raised {type(error).__name__}: {message_of(error)}") from None
    try:
        found = reduce(getattr, name.removesuffix("()").split("."), module)
    except AttributeError:
        ladders = ", ".join(key for key, value in vars(module).items() if isinstance(value, Layer))
        hint = f"; its ladders are {ladders}" if ladders else ""
        raise NoSuchPolicy(f"{origin} has no {name!r}{hint}") from None
    try:
        return lift(found() if _is_factory(found) else found)  # type: ignore[operator, arg-type]
    except (Exception, SystemExit) as error:
        raise NoSuchPolicy(f"{target} is not a policy: {message_of(error)}") from None


def _imported(origin: str) -> ModuleType:
    if not origin.endswith(".py"):
        return importlib.import_module(origin)
    path = Path(origin)
    sys.path.append(str(path.resolve().parent))  # last, where Airflow puts the DAG folder
    spec = importlib.util.spec_from_file_location(f"retry_ladder_policy_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_factory(value: object) -> bool:
    return inspect.isfunction(value) and all(
        parameter.default is not parameter.empty for parameter in inspect.signature(value).parameters.values()
    )
