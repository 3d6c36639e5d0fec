"""Real servers as child processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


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
    import redis  # .venv/operators has none

    port = free_port()
    basics = f"--bind 127.0.0.1 --port {port} --requirepass dummy".split()
    with running(
        ["redis-server", *basics, "--save", "", "--dir", folder, *options], None, folder / "redis.out"
    ):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, "Redis", folder)
        with redis.Redis("127.0.0.1", port, password="dummy") as client:
            yield client, port


@contextmanager
def postgres_server():
    """The port of a throwaway Postgres on loopback, whose user `etl` has the password `dummy`."""
    on_path = shutil.which("pg_ctl")
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    assert debians or on_path, "Postgres is not installed; see .ci/run"
    programs = Path(debians[-1] if debians else on_path).parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as home:

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=home, user=user, check=True)

        Path(home, "password").write_text("dummy")
        if user:
            shutil.chown(home, user)
        run("initdb", "--username=etl", "--pwfile=password", "--auth=scram-sha-256", "--no-locale", "-EUTF8")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
