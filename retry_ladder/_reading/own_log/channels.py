"""The sockets by which a task's output reaches Airflow's supervisor: stdout, stderr and the log's own.

A task may have pointed any of them at its own data, so nothing is written before the kernel has said who is
at the other end.
"""

import os
import socket
import stat
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..._support import Deadline


def send_mark(mark: str, deadline: Deadline) -> int:
    """Down each channel that still leads to the supervisor, behind all else. How many were sent."""
    import structlog

    supervisor, log = _supervisor(), structlog.get_logger(logger_name="task").bind()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # the task may have closed or replaced it
            if (descriptor := _descriptor(stream)) is None or _leads_to(supervisor, descriptor):
                stream.flush()
    # The task may have configured structlog to write elsewhere.
    log_socket = _descriptor(getattr(getattr(log, "_logger", None), "_file", None))
    has_log = log_socket is not None and _leads_to(supervisor, log_socket)
    with _held(1) as stdout, _held(2) as stderr:
        streams = {_identity(held): held for held in (stdout, stderr) if _leads_to(supervisor, held)}
        if has_log + len(streams) < 3:
            _drain(supervisor, deadline)
        if has_log:
            log.info(mark)
        for held in streams.values():
            os.write(held, f"{mark}\n".encode())
    return has_log + len(streams)


def _supervisor() -> int | None:
    """Its process. It is not the task's parent under `run_as_user`."""
    peer = _peer(_requests())
    return None if peer == os.getpid() else peer  # some sandboxes name the caller for every socket


def _requests() -> int:
    """The socket on which the task asks for Variables and the like."""
    runner = sys.modules.get("airflow.sdk.execution_time.task_runner")
    descriptor = _descriptor(getattr(getattr(runner, "SUPERVISOR_COMMS", None), "socket", None))
    return -1 if descriptor is None else descriptor


def _leads_to(supervisor: int | None, descriptor: int) -> bool:
    is_its_socket = bool(supervisor) and _peer(descriptor) == supervisor
    return is_its_socket and _identity(descriptor) != _identity(_requests())


def _peer(descriptor: int) -> int | None:
    """The process at the other end, if this is a Unix socket."""
    with suppress(OSError, AttributeError), _held(descriptor) as held:
        was_blocking = os.get_blocking(held)
        # With a default timeout, Python makes a socket non-blocking unless it is told that it already is.
        kind = socket.SOCK_STREAM | getattr(socket, "SOCK_NONBLOCK", 0)
        with socket.socket(socket.AF_UNIX, kind, 0, os.dup(held)) as end:
            if os.get_blocking(held) != was_blocking:
                os.set_blocking(held, was_blocking)
            # On macOS, SOL_LOCAL and LOCAL_PEERPID, which Python does not name.
            option = (0, 2) if sys.platform == "darwin" else (socket.SOL_SOCKET, socket.SO_PEERCRED)
            return int(struct.unpack_from("i", end.getsockopt(*option, 12))[0])
    return None


@contextmanager
def _held(descriptor: int) -> Iterator[int]:
    """A copy that no other thread can redirect, or -1. Of a socket only: closing a file's drops its locks."""
    import fcntl

    copy = -1
    with suppress(OSError):
        if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
            copy = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 3)  # never in a closed stream's place
    try:
        yield copy
    finally:
        if copy >= 0:
            os.close(copy)


def _drain(supervisor: int | None, deadline: Deadline) -> None:
    """What was printed before a redirection may still be on its way, by a socket under another number."""
    with suppress(OSError):  # only Linux tells how much is unread
        for descriptor in [int(name) for name in os.listdir("/dev/fd") if _leads_to(supervisor, int(name))]:
            before = sys.maxsize
            # If it grows, a child is still printing, and there is no end to wait for.
            while 0 < (unread := _unread(descriptor)) <= before and not deadline.has_passed():
                before = unread
                time.sleep(0.002)


def _unread(descriptor: int) -> int:
    import fcntl
    import termios

    return int.from_bytes(fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)), sys.byteorder)


def _identity(descriptor: int) -> int:
    return os.fstat(descriptor).st_ino


def _descriptor(stream: Any) -> int | None:
    try:
        return int(stream.fileno())
    except (AttributeError, OSError, ValueError):
        return None
