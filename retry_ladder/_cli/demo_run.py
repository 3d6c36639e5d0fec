"""Running the demo DAG in a throwaway Airflow, and reading back what Airflow recorded."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

Event = dict[str, Any]  # fields of a JSON log line
DAG_FILE = Path(__file__).with_name("demo_dag.py")

_TRY_STARTS = re.compile(r"\[DAG TEST\] starting task_id=(\S+)")
_COLUMNS = "task_id, try_number, max_tries, state, retry_delay_override, retry_reason"
_TRIES = f"""
    SELECT {_COLUMNS} FROM task_instance_history UNION ALL SELECT {_COLUMNS} FROM task_instance
    ORDER BY task_id, try_number
"""


class Try(NamedTuple):
    task_id: str
    try_number: int
    max_tries: int
    state: str
    delay: float | None
    reason: str | None
    action: str | None = None
    error: str | None = None


def run(progress: Callable[[str], None]) -> list[Try]:
    with tempfile.TemporaryDirectory(prefix="retry-ladder-demo-") as folder:
        home = Path(folder)
        (home / "dags").mkdir()
        dag_file = shutil.copy(DAG_FILE, home / "dags")
        progress("Creating a throwaway Airflow database")
        deque(_events(home, "-m", "airflow", "db", "migrate"), maxlen=0)
        progress("Starting the DAG")
        logged = _follow(_events(home, str(dag_file)), progress)
        with closing(sqlite3.connect(home / "airflow.db")) as database:
            stored = [Try(*row) for row in database.execute(_TRIES)]
    # Airflow 3.3 stores a reason only with a retry; that of a FAIL is in its log.
    return [
        row._replace(**{**facts, "reason": row.reason or facts.get("reason")})
        for row in stored
        for facts in [logged.get((row.task_id, row.try_number), {})]
    ]


def _follow(events: Iterator[Event], progress: Callable[[str], None]) -> dict[tuple[str, int], Event]:
    """What Airflow logged about each try. `dag.test()` runs one at a time."""
    tries: dict[tuple[str, int], Event] = {}
    current: Event = {}
    for event in events:
        if started := _TRY_STARTS.match(event["event"]):
            number = 1 + sum(task_id == started[1] for task_id, _ in tries)
            current = tries[started[1], number] = {}
            progress(f"Running {started[1]}, try {number}")
        elif event["event"] == "Task failed with exception":
            current["error"] = event["exception"][0]["exc_type"]
        elif event["event"] == "Retry policy decision":
            current.update(action=event["action"], reason=event["reason"])
    return tries


def _events(home: Path, *arguments: str) -> Iterator[Event]:
    # Without the user's own AIRFLOW settings, which could point at a real database.
    env = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__LOGGING__JSON_LOGS": "True",
        "PYTHONUNBUFFERED": "1",
    }
    last_lines: deque[str] = deque(maxlen=15)
    with subprocess.Popen(
        [sys.executable, *arguments],
        env=env,
        cwd=home,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            last_lines.append(line)
            try:
                event = json.loads(line)
            except ValueError:  # a warning or a print
                continue
            if isinstance(event, dict) and isinstance(event.get("event"), str):
                yield event
    if process.returncode:
        sys.exit(f"Airflow exited with code {process.returncode}:\n{''.join(last_lines)}")
