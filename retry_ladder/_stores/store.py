"""What a store has to do: change one entry atomically. Those for tests and replays are here too."""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

PATIENCE_SECONDS = 2  # for all of an evaluation's visits together


class Write(NamedTuple):
    value: Any  # None deletes the entry
    seconds: float = 0  # until it expires


# From an entry, or None, and the store's time: a result, and what to write if anything.
Change: TypeAlias = Callable[[Any, float], tuple[Any, Write | None]]
Update: TypeAlias = Callable[[str, Change], Any]


class Store(ABC):
    _is_in_memory = False  # then it cannot hang, and needs no threads to guard it

    def _load(self) -> None:  # noqa: B027
        """Import what it needs. That can be slow, and is not held against the store."""

    @abstractmethod
    def _open(self) -> Update:
        """Connect, and give a function that applies a pure change to the entry at a key."""


class MemoryStore(Store):
    _is_in_memory = True

    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self._now, self._lock = now, threading.Lock()
        self._entries: dict[str, tuple[str | None, float]] = {}

    def _open(self) -> Update:
        return self._update

    def _update(self, key: str, change: Change) -> Any:
        with self._lock:
            now = self._now()
            stored, expires = self._entries.get(key, (None, now))
            result, write = change(stored if expires > now else None, now)
            if write is not None:
                self._entries[key] = write.value, now + write.seconds
            return result


class EmptyStore(Store):
    """Keeps nothing, so no cache, breaker or budget applies."""

    _is_in_memory = True

    def _open(self) -> Update:
        return lambda key, change: change(None, 0)[0]


def checked_store(store: object) -> Store | None:
    if store is None or isinstance(store, Store):
        return store
    raise TypeError(f"store must be LocalStore(...) or RedisStore('conn_id'), not {type(store).__name__}")
