"""This try's log, read from the file that Airflow's supervisor writes.

The file lags the task, by three channels that drain apart. So a mark is sent down each, and the file is read
once all three have arrived.
"""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, BinaryIO

from .._support import Deadline, run_until

END_OF_OUTPUT = "retry-ladder: end of output "

_LONGEST_WAIT = timedelta(seconds=5)
_LONGEST_SILENCE = 2  # seconds. A file that does not grow is not the one being written
_WINDOW = 2 * 1024 * 1024
_LAST_LINES = 2500


def read_own_log(context: Mapping[str, Any]) -> str:
    """Its end. Raises an OSError that says why it cannot be had."""
    with open(_path(context), "rb") as file:
        deadline = Deadline(_LONGEST_WAIT)
        # On a thread, since a write blocks for as long as the supervisor does not read.
        end, _ = run_until(deadline, lambda: _caught_up(file, deadline))
        if end is None:
            raise OSError("the log file did not catch up with the task; is the logging level above INFO?")
        file.seek(start := max(end - _WINDOW, 0))
        lines = file.read(end - start).split(b"\n")[start > 0 :]
    # A flood of stdout can push out the job's last error, and the runner's own mark of the failure.
    earlier = [line for line in lines[:-_LAST_LINES] if b'"task.stderr"' in line or b'"task"' in line][-100:]
    return b"\n".join(earlier + lines[-_LAST_LINES:]).decode(errors="replace")


def _path(context: Mapping[str, Any]) -> str:
    from airflow.sdk.configuration import conf
    from jinja2 import Template

    instance, template = context["ti"], conf.get("logging", "log_filename_template")
    values = {**context, "try_number": instance.try_number}
    ids = {name: getattr(instance, name) for name in ("dag_id", "task_id", "run_id", "map_index")}
    name: str = Template(template).render(values) if "{{" in template else template.format_map(values | ids)
    return os.path.join(os.path.expanduser(conf.get("logging", "base_log_folder")), name)


def _caught_up(file: BinaryIO, deadline: Deadline) -> int | None:
    """How far the file went when the last mark arrived."""
    import structlog

    file.seek(0, os.SEEK_END)
    mark = END_OF_OUTPUT + os.urandom(4).hex()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # the task may have closed or replaced it
            stream.flush()
    structlog.get_logger(logger_name="task").info(mark)
    for descriptor in (1, 2):
        os.write(descriptor, f"{mark}\n".encode())
    missing, carried, grew_at = 3, b"", time.monotonic()
    while missing > 0:
        if deadline.has_passed() or time.monotonic() - grew_at > _LONGEST_SILENCE:
            return None
        if chunk := file.read(256 * 1024):
            missing -= (carried + chunk).count(mark.encode())
            carried, grew_at = (carried + chunk)[1 - len(mark) :], time.monotonic()
        else:
            time.sleep(0.002)
    file.readline()
    return file.tell()
