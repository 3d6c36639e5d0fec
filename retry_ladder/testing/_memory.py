"""Stores that last only as long as a test."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any

from ..combinators._sharing.store import Change, Store, Update


class MemoryStore(Store):
    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self._now, self._lock = now, threading.Lock()
        self._entries: dict[str, tuple[str, float]] = {}

    def _open(self) -> Update:
        return self._update

    def _update(self, key: str, change: Change) -> Any:
        with self._lock:
            now = self._now()
            stored, expires = self._entries.get(key, ("null", now))
            result, write = change(json.loads(stored) if expires > now else None, now)
            if write is not None:
                self._entries[key] = json.dumps(write.value), now + write.seconds
            return result


class TaskState:
    """Stands in for the context's `task_state_store`."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}

    def get(self, key: str, default: Any = None) -> Any:
        return json.loads(self._values[key]) if key in self._values else default

    def set(self, key: str, value: Any, *, retention: object = None) -> None:
        self._values[key] = json.dumps(value)

    def delete(self, key: str) -> None:
        self._values.pop(key, None)

    def clear(self) -> None:
        self._values.clear()
