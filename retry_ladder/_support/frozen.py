"""Layers as immutable data."""

from dataclasses import FrozenInstanceError, dataclass, field, fields
from typing import Any, dataclass_transform

# Marks a field that an earlier release's store keys lack. It needs a default.
NEW = {"new": True}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    """Each subclass is a frozen dataclass, but all share these methods.

    `@dataclass` compiles a set for every class, which would add a third to what each task pays on import.
    """

    def __init_subclass__(cls: Any) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or cls.__name__  # else one is made, slowly, from the signature
        dataclass(cls, init=False, repr=False, eq=False)

    def __init__(self: Any, *values: object, **named: object) -> None:
        names = [slot.name for slot in fields(self)]
        given = [*self.__match_args__[: len(values)], *named]
        if len(values) > len(self.__match_args__) or sorted(given) != sorted(names):
            raise TypeError(f"{type(self).__name__} takes {names}, not {len(values)} values and {[*named]}")
        vars(self).update(zip(given, values, strict=False), **named)
        self.__post_init__()

    def __post_init__(self) -> None:
        pass

    def __setattr__(self, name: str, value: object = None) -> None:
        raise FrozenInstanceError(f"cannot change {name!r}; build another ladder")

    __delattr__ = __setattr__

    def __eq__(self: Any, other: Any) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(
            getattr(self, slot.name) == getattr(other, slot.name) for slot in fields(self) if slot.compare
        )

    def __hash__(self: Any) -> int:
        return hash(
            tuple(
                getattr(self, slot.name) for slot in fields(self) if slot.compare and slot.hash is not False
            )
        )
