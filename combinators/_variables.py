"""Reading one of Airflow's Variables for a layer, with a deadline."""

from datetime import timedelta
from functools import partial

from .._airflow import has_supervisor, variable, variable_in_environment
from .._support import Deadline, run_until
from ._scope import scope

LONGEST_VARIABLE_WAIT = timedelta(seconds=5)


class Unreadable(Exception):
    """Its message never repeats a value: a mistyped name could be that of a secret."""


def ask_airflow(name: str) -> str | None:
    deadline = Deadline(LONGEST_VARIABLE_WAIT, within=scope().latest)
    try:
        value, on_time = run_until(deadline, partial(variable, name))
    except Exception as error:
        raise Unreadable(f"could not be read ({type(error).__name__})") from None
    if not on_time:
        raise Unreadable("could not be read in time")
    return value


def setting(name: str) -> str | None:
    """None if it is blank. Outside a task only the environment is read, so that no test waits for Airflow."""
    outer = scope()
    if name in outer.variables:
        return outer.variables[name]
    is_in_a_task = has_supervisor() and outer.stand_in is None
    value = ask_airflow(name) if is_in_a_task else variable_in_environment(name)
    return (value or "").strip() or None


def checked_name(variable: object) -> str:
    if not (isinstance(variable, str) and variable.strip()):
        raise TypeError("variable must be the name of an Airflow Variable")
    return variable
