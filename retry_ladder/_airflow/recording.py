"""A try's output under `dag.test()`, which writes no log file and offers no hook before a task starts.

So the function with which it runs one task is wrapped. No worker calls that, and it records only a task that
has a ladder.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from types import ModuleType
from typing import Any

from .._support import attribute

_WINDOW = 512 * 1024
_copies: list[int] = []  # of the running task's streams, as open files


def record_test_runs(ladder_class: type, dag_module: ModuleType) -> None:
    run_task: Callable[..., Any] | None = getattr(dag_module, "_run_task", None)
    if run_task is None or hasattr(run_task, "_records_ladders"):  # two threads built their first at once
        return

    @wraps(run_task)
    def recorded(*args: Any, **options: Any) -> Any:
        policy = attribute(options.get("task"), "retry_policy")
        chained = attribute(policy, "policies", list) or attribute(policy, "policies", tuple) or ()
        if not any(isinstance(member, ladder_class) for member in (policy, *chained)):
            return run_task(*args, **options)
        with ExitStack() as stack:
            with suppress(OSError):  # the task matters more than its output
                stack.enter_context(_recording())
            return run_task(*args, **options)

    vars(recorded)["_records_ladders"] = True
    vars(dag_module)["_run_task"] = recorded


def recorded_output() -> list[str] | None:
    """The end of each stream, if a task is being recorded."""
    _flush()
    ends = (os.pread(copy, _WINDOW, max(os.fstat(copy).st_size - _WINDOW, 0)) for copy in _copies)
    return [end.decode(errors="replace") for end in ends] or None


@contextmanager
def _recording() -> Iterator[None]:
    by_destination: dict[object, list[int]] = {}
    for descriptor in sorted({1, 2, *map(_descriptor, (sys.stdout, sys.stderr))}):
        status = os.fstat(descriptor)
        by_destination.setdefault((status.st_dev, status.st_ino), []).append(descriptor)
    with ExitStack() as stack:
        _flush()
        for stream in (sys.stdout, sys.stderr):
            if not getattr(stream, "line_buffering", True) and hasattr(stream, "reconfigure"):
                stream.reconfigure(line_buffering=True)  # else prints fall behind the log's lines
                stack.callback(stream.reconfigure, line_buffering=False)
        _copies[:] = [stack.enter_context(_diverted(group)) for group in by_destination.values()]
        stack.callback(_copies.clear)
        stack.callback(_flush)
        yield


@contextmanager
def _diverted(descriptors: list[int]) -> Iterator[int]:
    """Into a file, which a thread copies to where they led. Unlike a pipe, it never blocks a writer."""
    from tempfile import TemporaryFile

    with TemporaryFile("a+b") as copy, open(os.dup(descriptors[0]), "wb") as original:
        is_over = threading.Event()

        def forward() -> None:
            position, is_last = 0, False
            while not is_last:
                is_last = is_over.wait(0.02)
                while chunk := os.pread(copy.fileno(), _WINDOW, position):
                    position += original.write(chunk)
                    original.flush()

        forwarder = threading.Thread(target=forward, name="retry-ladder", daemon=True)
        forwarder.start()
        try:
            for descriptor in descriptors:
                os.dup2(copy.fileno(), descriptor)
            yield copy.fileno()
        finally:
            for descriptor in descriptors:
                os.dup2(original.fileno(), descriptor)
            is_over.set()
            forwarder.join()


def _descriptor(stream: Any) -> int:
    try:
        return int(stream.fileno())
    except (AttributeError, OSError, ValueError):
        return 1


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
