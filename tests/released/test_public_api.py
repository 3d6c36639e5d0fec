"""Programs are written against `public_api*.txt`. A release adds a file of its new and longer lines."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

from typer.main import get_command

import retry_ladder
from retry_ladder._cli import app
from retry_ladder._support import spell
from retry_ladder.testing import simulate, with_models

MODULES = ["", ".policies", ".testing", ".combinators", ".layers"]
OPERATORS = {"__call__", "__or__", "__ror__", "__rshift__"}
# Their classes have no public name, but what they offer is public.
RETURNED = {
    "redactor()": retry_ladder.redactor(),
    "confidence_gate()": retry_ladder.confidence_gate(0.5),
    "with_models()": with_models(retry_ladder.abstain),
    "simulate()": simulate(retry_ladder.abstain, []),
    "simulate().tries[0]": simulate(retry_ladder.abstain, []).tries[0],
}


class Spelled(str):
    __repr__ = str.__str__


def signature(function):
    def plain(parameter):
        default = parameter.default
        if isinstance(default, type(retry_ladder.DEFAULT_CATEGORIES)):
            default = Spelled("DEFAULT_CATEGORIES")
        elif default is not parameter.empty:
            default = Spelled(spell(default))
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([plain(one) for one in parameters if one.name[0] != "_" and one.name != "self"])


def members(name, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("retry_ladder")]
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    for member in sorted({*fields, *(member for base in ours for member in vars(base))}):
        if member in OPERATORS or not member.startswith(("_", "model_config")):
            value = None if member in fields else getattr(cls, member)
            yield f"{name}.{member}{signature(value) if inspect.isroutine(value) else ''}"


def python_api():
    seen = set()
    for module in (importlib.import_module(f"retry_ladder{suffix}") for suffix in MODULES):
        yield f"{module.__name__}: {' '.join(sorted(module.__all__))}"
        for name in sorted(set(module.__all__) - seen):
            value = getattr(module, name)
            if (inspect.isclass(value) or inspect.isfunction(value)) and "retry_ladder" in value.__module__:
                yield f"{name}{signature(value)}"
                yield from members(name, value) if inspect.isclass(value) else ()
        seen.update(module.__all__)
    for name, value in RETURNED.items():
        yield from members(name, type(value))


def command_line():
    for name, command in sorted(get_command(app).commands.items()):
        yield f"retry-ladder {name} {' '.join('/'.join(one.opts) for one in command.params)}".rstrip()


def released():
    return [
        line
        for path in Path(__file__).parent.glob("public_api*.txt")
        for line in path.read_text().splitlines()
    ]


def extends(line, earlier):
    """Arguments are only added at the end, and names and flags anywhere."""
    if re.match(r"\S+: |retry-ladder ", earlier):
        return set(earlier.split()) <= set(line.split())
    return line == earlier or (earlier.endswith(")") and line.startswith(f"{earlier[:-1]}, "))


def test_nothing_that_was_released_is_gone():
    lines = [*python_api(), *command_line()]
    assert [earlier for earlier in released() if not any(extends(line, earlier) for line in lines)] == []


def test_nothing_is_public_by_accident():
    assert {*python_api(), *command_line()} - set(released()) == set()
