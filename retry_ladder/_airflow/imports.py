"""Acting on one of Airflow's modules once it is loaded, without loading it.

A library's hook, such as wrapt's, would add a sixth to what each task pays to import this package.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeAlias

_Use: TypeAlias = Callable[[ModuleType], None]


def when_imported(name: str, use: _Use) -> None:
    if (module := sys.modules.get(name)) is not None:
        use(module)
    else:
        sys.meta_path.insert(0, _Finder(name, use))


class _Finder:
    """It stays in `sys.meta_path`: were it removed, an import in another thread could skip a finder."""

    def __init__(self, name: str, use: _Use) -> None:
        self.name, self.use, self.is_searching = name, use, False

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True  # another hook, such as a tracer's, may ask every finder in its turn
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self.is_searching = False
        if spec is not None and hasattr(spec.loader, "exec_module"):
            vars(spec)["loader"] = _Loader(spec.loader, self.use)
        return spec


class _Loader:
    def __init__(self, loader: Any, use: _Use) -> None:
        self._loader, self._use = loader, use

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._use(module)
