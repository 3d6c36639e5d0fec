"""One evaluation's use of a store. Whatever the store does, it costs a short wait and no more."""

import json
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from .._support import Deadline, run_until
from .store import PATIENCE_SECONDS, Change, Store, Update, Write

_ROUTINE_SECONDS = 0.05  # a visit this quick is not counted, so that waiting for a lease can poll
_LEASE_SECONDS, _RENEWAL_SECONDS = 3, 0.5


class StoreLost(Exception):
    pass


class Session:
    def __init__(self, store: Store, deadline: Deadline | None) -> None:
        self.store = store
        self.trouble: str | None = None
        self._update: Update | None = None
        # Beneath a timeout, most of the time is left for the layer.
        share = deadline.seconds_left() / 3 if deadline else math.inf
        self._patience = self._limit = min(PATIENCE_SECONDS, share)

    def update(self, kind: str, digest: str, change: Change) -> Any:
        """The change's result. After its first trouble, the store is not tried again."""
        if self.trouble is None:
            try:
                return self._visit(kind, digest, change)
            except Exception as error:
                self.trouble = f"{type(error).__name__}: {error}"
        raise StoreLost

    def _visit(self, kind: str, digest: str, change: Change) -> Any:
        from .entries import PREFIX, decoder

        decode = decoder(kind)

        def on_json(stored: str | bytes | None, now: float) -> tuple[Any, Write | None]:
            result, write = change(decode(stored), now)
            return result, write and write._replace(value=write.value and json.dumps(write.value))

        def work() -> Any:
            self._update = self._update or self.store._open()
            return self._update(f"{PREFIX}{kind}:{digest}", on_json)

        if self.store._is_in_memory:
            return work()
        self.store._load()
        start = time.monotonic()
        result, on_time = run_until(Deadline(timedelta(seconds=self._patience)), work)
        if not on_time:
            raise TimeoutError(f"no answer within {self._limit:.2g}s")
        self._patience -= max(time.monotonic() - start - _ROUTINE_SECONDS, 0)
        return result

    @contextmanager
    def lease(self, key: str) -> Iterator[bool]:
        """Whether this process is the only holder. It renews the lease, so a killed holder's soon lapses."""
        me, released = os.urandom(8).hex(), threading.Event()

        def take(holder: Any, now: float) -> tuple[bool, Write | None]:
            is_mine = holder in (None, me) and not released.is_set()
            return is_mine, Write(me, _LEASE_SECONDS) if is_mine else None

        def renew() -> None:
            with suppress(StoreLost):
                while not released.wait(_RENEWAL_SECONDS) and self.update("lease", key, take):
                    pass

        if not self.update("lease", key, take):
            yield False
            return
        if not self.store._is_in_memory:
            threading.Thread(target=renew, name="retry-ladder-lease", daemon=True).start()
        try:
            yield True
        finally:
            released.set()
            with suppress(StoreLost):
                self.update("lease", key, lambda holder, now: (None, Write(None) if holder == me else None))
