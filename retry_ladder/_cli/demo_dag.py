"""The DAG that `retry-ladder demo` runs. Every failure in it is real, and stays on this machine."""

import socket
import subprocess
import sys
import tempfile
import threading
import urllib.request
from datetime import timedelta
from http.server import BaseHTTPRequestHandler
from importlib import import_module
from pathlib import Path
from socketserver import TCPServer
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

from retry_ladder import default_ladder


class ThrottledAtFirst(BaseHTTPRequestHandler):
    served = 0

    def do_GET(self) -> None:
        ThrottledAtFirst.served += 1
        self.send_response(429 if self.served == 1 else 200)
        if self.served == 1:
            self.send_header("Retry-After", "2")
        self.end_headers()


# dag.test() runs every try in this process, so these outlive a try.
api = TCPServer(("127.0.0.1", 0), ThrottledAtFirst)
database = socket.socket()
database.bind(("127.0.0.1", 0))

# A job in a process of its own. On its first try, another connection holds the lock.
SQL_JOB = """
import os, sqlite3
other, own = (sqlite3.connect("shop.db", timeout=0) for _ in range(2))
if os.environ["TRY"] == "1":
    other.execute("begin exclusive")
own.execute(os.environ["SQL"])
"""

defaults = {"retries": 4, "retry_delay": timedelta(seconds=1), "retry_policy": default_ladder()}

with DAG("retry_ladder_demo", default_args=defaults) as dag:

    @task
    def call_throttled_api() -> None:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        without_proxy.open(f"http://127.0.0.1:{api.server_address[1]}/orders", timeout=10).close()

    @task
    def connect_to_database(**context: Any) -> None:
        if context["ti"].try_number == 3:
            database.listen()  # its restart is over
        socket.create_connection(database.getsockname(), timeout=10).close()

    @task
    def wait_for_a_grant(**context: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "export.sh")
            script.write_text("#!/bin/sh\n")
            script.chmod(0o755 if context["ti"].try_number == 3 else 0o644)  # else not even root may run it
            subprocess.run([script], check=True)

    @task
    def import_missing_module() -> None:
        import_module("orders_sdk")

    call_throttled_api()
    connect_to_database()
    wait_for_a_grant()
    import_missing_module()

    # Both raise the same "exit code 1", so only their output tells them apart.
    for name, sql in {
        "bash_locked_table": "create table t (id)",
        "bash_sql_typo": "created table t (id)",
    }.items():
        BashOperator(
            task_id=name,
            bash_command='"$PYTHON" -c "$JOB"',
            env={"PYTHON": sys.executable, "JOB": SQL_JOB, "SQL": sql, "TRY": "{{ ti.try_number }}"},
            append_env=True,
        )

if __name__ == "__main__":
    threading.Thread(target=api.serve_forever, daemon=True).start()
    dag.test()
