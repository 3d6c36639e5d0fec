"""Time and memory of `retry-ladder replay` on a logs folder in which no two messages are the same."""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from retry_ladder._training.examples import read

ERRORS = [example.failure for example in read(Path(__file__).with_name("errors") / "tuning.tsv")]
FRAME = {"filename": "/opt/airflow/dags/etl.py", "lineno": 12, "name": "load"}


def line(event, logger="task", **fields):
    return json.dumps(
        {"timestamp": "2026-01-01T00:00:00Z", "level": "info", "event": event, "logger": logger} | fields
    )


def write_logs(folder, tries):
    """Half the tries fail, and are followed by one that succeeds. There are 1,000 tasks, of many runs."""
    before = [line("::group::Pre Execute"), *[line("Loaded 1000 rows", "etl")] * 10]
    after = [line("::group::Post Execute"), line("::endgroup::")]
    for number, error in zip(range(tries // 2), cycle(ERRORS)):
        task = folder / f"dag_id=d{number % 50}" / f"run_id=r{number // 1000}" / f"task_id=t{number % 1000}"
        task.mkdir(parents=True)
        detail = {
            "exc_type": error.exception_type,
            "exc_value": f"{error.message} (job {number})",
            "frames": [FRAME] * 8,
        }
        failed = line("Task failed with exception", error_detail=[detail])
        (task / "attempt=1.log").write_text("\n".join([*before, failed, *after]))
        (task / "attempt=2.log").write_text("\n".join([*before, *after]))


def main():
    print("| Try logs | Seconds | Peak MB |\n|---|---|---|")
    for tries in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            write_logs(Path(folder), tries)
            start = time.perf_counter()
            command = [Path(sys.executable).with_name("retry-ladder"), "replay", folder, "--json"]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            print(
                f"| {tries:,} | {time.perf_counter() - start:.1f} | {usage.ru_maxrss / 1024:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
