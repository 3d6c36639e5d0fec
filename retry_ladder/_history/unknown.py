"""Standing in for a fact that the history does not hold, without making one up."""

from collections.abc import Iterator
from typing import Any, Self


class Unknown:
    """It equals nothing and holds nothing, so a rule that uses it runs on. Its name is then noted."""

    def __init__(self, name: str, missed: set[str]) -> None:
        self._name, self._missed = name, missed

    def _itself(self, *_: object, **__: object) -> Self:
        self._missed.add(self._name)
        return self

    def _no(self, *_: object) -> bool:
        self._itself()
        return False

    __call__ = __getitem__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __floordiv__ = __mod__ = __and__ = __rand__ = __or__ = __ror__ = _itself
    __bool__ = __contains__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __len__ = __hash__ = _no

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._itself()

    def __iter__(self) -> Iterator[Any]:
        self._itself()
        return iter(())

    def __str__(self) -> str:
        self._itself()
        return ""

    def __repr__(self) -> str:
        return f"<unknown {self._name}>"


class PartlyKnown:
    """An object of Airflow's, of which only these attributes are known."""

    def __init__(self, name: str, missed: set[str], /, **known: object) -> None:
        vars(self).update(known, _name=name, _missed=missed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(f"{self._name}.{name}", self._missed)
