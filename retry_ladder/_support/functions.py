"""What an author's functions use. None of their code is run.

Types are tested with `issubclass(type(value), ...)`: a lazy proxy answers `isinstance` by loading.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from .spelling import Built

_MOST_VALUES, _WIDEST = 5000, 500
_NEVER_THE_AUTHORS = {*sys.stdlib_module_names, "retry_ladder", "pydantic_ai", "returns"}


class Reached(NamedTuple):
    value: Any
    is_written: bool  # as a literal or an argument, and not just held in a variable
    names: tuple[str, ...] = ()  # that the code which reached it mentions


def names_in(code: CodeType) -> tuple[str, ...]:
    """Of globals and attributes, in the functions and comprehensions inside it too."""
    inner = (name for literal in code.co_consts if type(literal) is CodeType for name in names_in(literal))
    return tuple(dict.fromkeys([*code.co_names, *inner]))


def variables_of(function: FunctionType) -> dict[str, object]:
    """Its defaults, its closure and the globals that it names."""
    code, scope = function.__code__, function.__globals__
    variables = {name: scope[name] for name in names_in(code) if name in scope}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is not filled yet
            variables[f"nonlocal {name}"] = cell.cell_contents
    defaults = [*enumerate(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).items()]
    return variables | {f"default {parameter}": default for parameter, default in defaults}


def is_library(module: str | None) -> bool:
    """Whether it came with Python or with an installed package."""
    path = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    return _package(module) in _NEVER_THE_AUTHORS or bool(re.search(r"\b(?:site|dist)-packages\b", path))


def reachable(roots: Iterable[object], reads: Callable[[str], bool] = lambda _: True) -> Iterator[Reached]:
    """Nearest first, so that a function which reaches a vast object loses only what lies far off.

    A function is entered if `reads` holds for the name of its module.
    """
    waiting, seen = deque(Reached(root, True) for root in roots), set[int]()
    for _ in range(_MOST_VALUES):
        if not waiting:
            return
        yield (reached := waiting.popleft())
        if id(reached.value) not in seen and not issubclass(type(reached.value), str):
            seen.add(id(reached.value))
            with suppress(Exception):  # as when another thread changes a dict
                waiting.extend(islice(_inside(reached, reads), _WIDEST))


def _inside(outer: Reached, reads: Callable[[str], bool]) -> Iterator[Reached]:
    value, kind = outer.value, type(outer.value)

    def held(parts: Iterable[object], is_written: bool = False) -> Iterator[Reached]:
        return (Reached(part, is_written, outer.names) for part in parts)

    if issubclass(kind, Built) and _package(kind.__module__) == "retry_ladder":
        is_written = outer.is_written or hasattr(kind, "evaluate")  # a layer's arguments, wherever it is
        yield from held((getattr(value, field.name) for field in fields(value)), is_written)
    elif kind is FunctionType:
        if _package(value.__module__) not in _NEVER_THE_AUTHORS and reads(value.__module__):
            yield Reached(value.__code__, True)
            names = names_in(value.__code__)
            yield from (Reached(variable, False, names) for variable in variables_of(value).values())
    elif kind is CodeType:
        yield from held(value.co_consts, is_written=True)
    elif kind is partial:
        yield from held((value.func, value.args, value.keywords))
    elif kind is MethodType:
        yield from held((value.__func__, value.__self__))
    elif issubclass(kind, dict):
        yield from held(part for pair in dict.items(value) for part in pair)
    elif issubclass(kind, tuple) or kind in (list, set, frozenset):
        yield from held(value, outer.is_written and issubclass(kind, tuple))
    elif issubclass(kind, ModuleType | type):
        members = _attributes(value)
        yield from held(members[name] for name in outer.names if name in members)
    elif _package(kind.__module__) not in _NEVER_THE_AUTHORS or kind.__name__ == "SimpleNamespace":
        yield from held(_attributes(value).values(), is_written=kind.__name__ == "RetryRule")
        classes = (cls for cls in kind.__mro__ if _package(cls.__module__) not in _NEVER_THE_AUTHORS)
        for name, member in (item for cls in classes for item in vars(cls).items()):
            if type(member) is FunctionType or not name.startswith("__"):
                yield Reached(member, False)


def _attributes(value: object) -> dict[str, object]:
    is_class = issubclass(type(value), type)
    return dict(vars(value) if is_class else object.__getattribute__(value, "__dict__"))


def _package(module: object) -> str:
    return str(module).partition(".")[0]
