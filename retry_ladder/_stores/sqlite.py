"""A store in a SQLite file, for the tasks of one machine."""

import hashlib
import os
import re
import stat
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._support import Built, Call
from .store import Change, Store, Update

_BUSY_SECONDS = 1.5
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
"""


@dataclass(frozen=True, repr=False)
class LocalStore(Store, Built):
    """With no `path`, a file in the temporary folder that is private to this user and this Airflow home."""

    path: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.path is not None:
            is_path = isinstance(self.path, str | os.PathLike)
            if not is_path or re.search(r"^$|://|^:memory:$|\x00", str(self.path)):
                raise TypeError("path must name a file, or be None; for Redis, use RedisStore('conn_id')")
            object.__setattr__(self, "path", os.fspath(self.path))

    def _load(self) -> None:
        import sqlite3  # noqa: F401

    def _open(self) -> Update:
        path = os.path.abspath(os.path.expanduser(self.path)) if self.path else _default_path()
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        return partial(_update if self.path else _update_or_discard, path)

    def _call(self) -> Call:
        return Call(LocalStore, *filter(None, [self.path]))


def _default_path() -> str:
    import tempfile

    folder = os.path.join(tempfile.gettempdir(), f"retry-ladder-{os.getuid()}")
    os.makedirs(folder, 0o700, exist_ok=True)
    found = os.lstat(folder)
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private to this user")  # others could plant decisions
    home = os.environ.get("AIRFLOW_HOME", "")  # a connection ID means something only within one Airflow
    return os.path.join(folder, f"{hashlib.sha256(os.fsencode(home)).hexdigest()[:16]}.sqlite")


def _update_or_discard(path: str, key: str, change: Change) -> Any:
    """The default file is ours and soon refilled, so a corrupt one makes way for a new one."""
    try:
        return _update(path, key, change)
    except Exception as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            os.remove(path)
        raise


def _update(path: str, key: str, change: Change) -> Any:
    import sqlite3

    with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
        database.text_factory = bytes  # a damaged entry may not be UTF-8

        def attempt() -> Any:
            now = time.time()
            rows = database.execute("SELECT value FROM entries WHERE key = ? AND expires > ?", (key, now))
            return change(next((value for (value,) in rows.fetchall()), None), now)

        database.executescript(_SCHEMA)
        result, write = attempt()
        if write is None:  # most visits only read, and need no lock
            return result
        database.execute("BEGIN IMMEDIATE")
        result, write = attempt()
        if write is not None:
            database.execute("DELETE FROM entries WHERE key = ? OR expires <= ?", (key, time.time()))
            if write.value is not None:
                entry = key, write.value, time.time() + write.seconds
                database.execute("INSERT INTO entries VALUES (?, ?, ?)", entry)
        database.execute("COMMIT")
        return result
