"""A package's public names, each loaded when it is first used. Every task pays for what its DAG imports."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_demand(package: dict[str, Any], **homes: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` for these globals. `name` is in `._name`, unless `homes` has it."""

    def load(name: str) -> Any:
        if name not in package["__all__"]:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        package[name] = getattr(import_module(homes.get(name, f"._{name}"), package["__name__"]), name)
        return package[name]

    return load, lambda: sorted({*package, *package["__all__"]})
