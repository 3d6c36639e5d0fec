"""Namespaces with only a loopback interface, so that no tool reaches a real host and no server is left."""

import os
import subprocess
import sys
from pathlib import Path

from .cases import PROGRAMS, prepare

_HOSTS = "localhost worker api.acme.test db.acme.test files.acme.test"


def run_inside(*arguments: str) -> None:
    """Run Python in there. Nothing of the environment but PATH goes along, and so no credential or proxy."""
    root = PROGRAMS.parents[1]
    environment = {
        "PATH": f"{root}/.venv/operators/bin:{os.environ['PATH']}",
        "PYTHONPATH": str(root),
        "PYTHONUNBUFFERED": "1",
        "HOME": "/srv/home",
        "LANG": "C.UTF-8",
    }
    unshare = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child"]
    subprocess.run([*unshare, sys.executable, *arguments], env=environment, check=True)


def furnish() -> None:
    """The scratch directory, /srv/job, and host names that lead to loopback."""
    if os.getpid() != 1:
        sys.exit("This changes mounts, so it only runs in its own namespaces: python -m provoke")
    prepare(f"""
        ip link set lo up; hostname worker
        mount -t tmpfs -o mode=755 none /srv; mount -t tmpfs none /run
        mkdir /srv/job /srv/home /srv/full /srv/readonly
        mount -t tmpfs -o size=4k none /srv/full; head -c 4096 /dev/zero > /srv/full/old
        mount -t tmpfs -o ro none /srv/readonly
        echo '127.0.0.1 {_HOSTS}' > /srv/hosts; mount --bind /srv/hosts /etc/hosts
        echo 'nameserver 127.0.0.1' > /srv/resolv.conf; mount --bind /srv/resolv.conf /etc/resolv.conf
        cp -r {PROGRAMS}/. /srv/job
    """)
    os.chdir(Path("/srv/job"))
