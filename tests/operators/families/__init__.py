"""Real operators that fail for real, one module a family. All run in one Airflow, under `default_ladder()`.

To add a family, add a module here (one whose name starts with `_` is only a helper) that has:

CASES
    A list of `Case`. A case's name is its task's ID, and is unique across families.
tasks()
    Called inside the family's own DAG, which gives every task the ladder and one retry. It makes one task for
    each case. Import providers inside it: every try parses its DAG again, and pytest needs none of them.
serving(folder)
    A context manager that starts the family's servers on loopback and yields a `Setup`. `folder` is empty and
    its own. It runs in pytest's process, so `tasks()` learns of ports and paths through `Setup.environment`.

Only first tries run, two at a time. To run some families, or some cases, and keep their logs:

    FAMILIES=bash,ssh CASES='*refused*,ssh_*' KEEP_LOGS=folder make operators
"""

import os
from collections.abc import Mapping
from fnmatch import fnmatch
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

RETRY, FAIL, LEFT_TO_THE_TASK = "retry", "fail", "default"


class Case(NamedTuple):
    name: str
    operator: str  # its row in the table
    fault: str
    answer: str  # the right one: RETRY, FAIL or LEFT_TO_THE_TASK
    shows: str = ""  # words of the deciding line, which the reason must hold
    logged: str = ""  # words in the log that prove that the fault happened, if not those


class Setup(NamedTuple):
    connections: Mapping[str, object] = {}  # by ID, as `airflow connections import` takes them
    environment: Mapping[str, str] = {}  # for every Airflow process, and so for every family


def _is_chosen(name, variable):
    return any(fnmatch(name, pattern) for pattern in (os.environ.get(variable) or "*").split(","))


def every_family():
    names = [one.name for one in iter_modules(__path__) if not one.name.startswith("_")]
    return {name: import_module(f".{name}", __name__) for name in names}


def chosen():
    """Each family's module, with those of its cases that are to run."""
    modules = [module for name, module in every_family().items() if _is_chosen(name, "FAMILIES")]
    cases = {module: [case for case in module.CASES if _is_chosen(case.name, "CASES")] for module in modules}
    assert any(cases.values()), "FAMILIES and CASES match no case"
    return {module: some for module, some in cases.items() if some}
