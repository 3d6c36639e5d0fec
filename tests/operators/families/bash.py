"""Everyday tools under BashOperator."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup

BASH = "BashOperator"
FETCH = "curl --fail --silent --show-error"
COMMANDS = {
    Case("bash_unavailable", BASH, "curl gets a 503", RETRY, "returned error: 503"): f"{FETCH} $SITE/503",
    Case("bash_missing_file", BASH, "a file is missing", FAIL, "No such file"): "sort orders.csv",
    Case("bash_silent", BASH, "no cause is printed", LEFT_TO_THE_TASK, logged="exit code 3"): (
        "echo 'Loading with timeout=30'; exit 3"
    ),
}
CASES = list(COMMANDS)


def tasks():
    from airflow.providers.standard.operators.bash import BashOperator

    for case, command in COMMANDS.items():
        BashOperator(task_id=case.name, bash_command=command)


class _StatusInPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.strip("/")))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), _StatusInPath) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield Setup(environment={"SITE": f"http://127.0.0.1:{site.server_port}"})
        site.shutdown()
