"""Finding the policy that an argument names."""

import importlib
import importlib.util
import inspect
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType

import typer

from .._reading.exceptions import message_of
from .._redaction import redact_line
from ..combinators import Layer, lift

POLICY_FORM = "MODULE:NAME | FILE.py:NAME"


def load_policy(target: str, argument: str = "--policy") -> Layer:
    """`module:name` or `file.py:name`: a ladder, a RetryPolicy, or a function that builds one."""

    def refusal(message: str) -> typer.BadParameter:
        return typer.BadParameter(redact_line(message), param_hint=argument)

    origin, _, name = target.rpartition(":")
    if not (origin and name):
        raise refusal(f"{target!r} is not of the form module:name or file.py:name")
    if origin.endswith(".py") and not Path(origin).is_file():
        raise refusal(f"there is no file {origin}")
    try:
        module = _imported(origin)
    except (Exception, SystemExit) as error:
        raise refusal(f"importing {origin} raised {type(error).__name__}: {message_of(error)}") from None
    try:
        found = reduce(getattr, name.split("."), module)
    except AttributeError:
        ladders = ", ".join(key for key, value in vars(module).items() if isinstance(value, Layer))
        hint = f"; its ladders are {ladders}" if ladders else ""
        raise refusal(f"{origin} has no {name!r}{hint}") from None
    try:
        return lift(found() if _is_factory(found) else found)  # type: ignore[operator, arg-type]
    except Exception as error:
        raise refusal(f"{target} is not a policy: {message_of(error)}") from None


def _imported(origin: str) -> ModuleType:
    if not origin.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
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
