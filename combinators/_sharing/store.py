"""What a store has to do: change one entry atomically.

Format 1: a key is `retry-ladder:1:<kind>:<digest>`, a value is JSON, and every entry expires.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

PREFIX = "retry-ladder:1:"
PATIENCE_SECONDS = 2  # for all of an evaluation's visits together


class Write(NamedTuple):
    value: Any  # None deletes the entry
    seconds: float = 0  # until it expires


# From an entry's value, or None, and the store's time: a result, and what to write if anything.
Change: TypeAlias = Callable[[Any, float], tuple[Any, Write | None]]
Update: TypeAlias = Callable[[str, Change], Any]


class Store(ABC):
    _is_in_memory = False  # then it cannot hang, and needs no threads to guard it

    def _load(self) -> None:  # noqa: B027
        """Import what it needs. That can be slow, and is not held against the store."""

    @abstractmethod
    def _open(self) -> Update:
        """Connect, and give a function that applies a pure change to the entry at a key."""


def decoded(stored: str | bytes | None) -> Any:
    """A damaged entry is as good as none, and so is written over."""
    try:
        return json.loads(stored or "null")
    except ValueError:
        return None


def checked_store(store: object) -> Store | None:
    if store is None or isinstance(store, Store):
        return store
    raise TypeError(f"store must be LocalStore(...) or RedisStore('conn_id'), not {type(store).__name__}")
