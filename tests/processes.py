"""Real servers as child processes on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
import redis


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, env, log):
    with log.open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Airflow's api-server can outlive SIGTERM
            process.wait()


def wait_for(condition, what, logs, seconds=600):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    tails = "\n".join(f"--- {log.name}\n{log.read_text()[-3000:]}" for log in logs.glob("*.out"))
    pytest.fail(f"gave up waiting for {what}\n{tails}")


@contextmanager
def redis_server(folder, *options):
    """A client of a throwaway Redis whose password is `dummy`, and its port."""
    port = free_port()
    basics = f"--bind 127.0.0.1 --port {port} --requirepass dummy".split()
    with running(
        ["redis-server", *basics, "--save", "", "--dir", folder, *options], None, folder / "redis.out"
    ):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, "Redis", folder)
        with redis.Redis("127.0.0.1", port, password="dummy") as client:
            yield client, port
