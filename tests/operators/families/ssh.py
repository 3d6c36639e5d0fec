"""SSHOperator against OpenSSH's server, which runs as whoever runs the tests."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from processes import free_port, running, wait_for

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._loopback import failing_site

SSH = "SSHOperator"
COMMANDS = {
    # curl writes its error a byte at a time, and the hook would log each piece as a line. sed joins them.
    Case("ssh_unavailable", SSH, "the remote curl gets a 503", RETRY, "returned error: 503"): (
        "echo 'Exporting orders'; curl --fail --silent --show-error {site}/503 2>&1 | sed '' >&2; exit 22"
    ),
    Case("ssh_syntax_error", SSH, "the remote script does not parse", FAIL, "SyntaxError"): (
        "echo 'Connecting with timeout=30'; {python} -c 'def load(:'"
    ),
    Case("ssh_missing_program", SSH, "a program is not installed", FAIL, "not found"): "export-orders",
    Case("ssh_silent", SSH, "no cause is printed", LEFT_TO_THE_TASK, logged="exit status = 3"): "exit 3",
}
CASES = list(COMMANDS)


def tasks():
    from airflow.providers.ssh.operators.ssh import SSHOperator

    for case, command in COMMANDS.items():
        filled = command.format(site=os.environ["SSH_SITE"], python=shlex.quote(sys.executable))
        SSHOperator(task_id=case.name, ssh_conn_id="sshd", command=filled, cmd_timeout=300)


@contextmanager
def serving(folder):
    with _sshd(folder) as port, failing_site() as site:
        host_key = " ".join((folder / "host.pub").read_text().split()[:2])
        keys = {"key_file": str(folder / "user"), "look_for_keys": False, "host_key": host_key}
        login = {"conn_type": "ssh", "host": "127.0.0.1", "port": port, "login": getpass.getuser()}
        yield Setup({"sshd": login | {"extra": keys}}, {"SSH_SITE": site})


@contextmanager
def _sshd(folder):
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "sshd is not installed; see .ci/run"
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # as root it drops its rights in there
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    port = free_port()
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey "{folder}/host"
        AuthorizedKeysFile "{folder}/user.pub"
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
    """)
    with running([program, "-D", "-e", "-f", folder / "sshd_config"], None, folder / "sshd.out"):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, "sshd", folder, 60)
        yield port
