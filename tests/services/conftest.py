import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from processes import free_port


@pytest.fixture(scope="session")
def postgres():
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
        yield port
        run("pg_ctl", "stop", "-m", "immediate")
