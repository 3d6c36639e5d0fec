"""This try's log, read from the file that Airflow's supervisor writes.

The file lags the task, by three channels that drain apart. So a mark is sent down each, and the file is read
once they have all arrived. They also show which file it is, where several fit the name.
"""

import errno
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from ..._support import Deadline, run_until
from .channels import send_mark
from .log_paths import log_paths

END_OF_OUTPUT = "retry-ladder: end of output "

_LONGEST_WAIT = timedelta(seconds=5)
_LONGEST_SILENCE = 2  # seconds. A file that does not grow is not the one being written
_CHUNK = 256 * 1024
_WINDOW = 2 * 1024 * 1024
_LAST_LINES = 2500


def read_own_log(context: Mapping[str, Any]) -> str:
    """Its end. Raises an OSError that says why it cannot be had."""
    deadline = Deadline(_LONGEST_WAIT)
    # On a thread, since a write blocks for as long as the supervisor does not read.
    found, _ = run_until(deadline, lambda: _caught_up(log_paths(context), deadline))
    if found is None:
        raise OSError("the log file did not catch up with the task; is the logging level above INFO?")
    path, end = found
    with open(path, "rb") as file:
        file.seek(start := max(end - _WINDOW, 0))
        lines = (file.read(end - start) + file.readline(_WINDOW)).split(b"\n")[start > 0 :]
    # A flood of stdout can push out the job's last error, and the runner's own mark of the failure.
    earlier = [line for line in lines[:-_LAST_LINES] if b'"task.stderr"' in line or b'"task"' in line][-100:]
    return b"\n".join(earlier + lines[-_LAST_LINES:]).decode(errors="replace")


def _caught_up(paths: list[str], deadline: Deadline) -> tuple[str, int] | None:
    """The file in which the marks arrived, and how far it went when the last one did."""
    ends = _sizes(paths)
    mark = END_OF_OUTPUT + os.urandom(4).hex()
    if deadline.has_passed():
        return None
    if not (missing := send_mark(mark, deadline)):
        raise OSError("no stream of the task's is known to lead to Airflow's supervisor")
    grew_at = time.monotonic()
    while not deadline.has_passed() and time.monotonic() - grew_at <= _LONGEST_SILENCE:
        before = dict(ends)
        for path in before:
            count, ends[path] = _marks_after(path, ends[path], mark.encode())
            if count and (missing := missing - count) <= 0:
                return path, ends[path]
        if ends == before:
            time.sleep(0.002)
        else:
            grew_at = time.monotonic()
    return None


def _sizes(paths: list[str]) -> dict[str, int]:
    """Of those that can be read."""
    sizes, problem = {}, OSError(errno.ENOENT, os.strerror(errno.ENOENT))
    for path in paths:
        try:
            with open(path, "rb") as file:
                sizes[path] = file.seek(0, os.SEEK_END)
        except OSError as error:
            problem = error
    if not sizes:
        raise problem
    return sizes


def _marks_after(path: str, position: int, mark: bytes) -> tuple[int, int]:
    """How many end in the next chunk, and where that ends."""
    with suppress(FileNotFoundError):  # another try's log may be removed once it is uploaded
        if os.path.getsize(path) > position:
            with open(path, "rb") as file:
                file.seek(max(position + 1 - len(mark), 0))
                return file.read(_CHUNK).count(mark), file.tell()
    return 0, position
