"""Time of `retry-ladder failed` for 1,000 failed tasks, against a real Airflow on Postgres on this machine.

One task of each DAG really fails. Its log is copied to the other 99, which are marked failed in the database.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import sqlalchemy
from deployment import deployed
from targets import table
from web_server import web_server

DAGS, TASKS, TARGET_SECONDS = 10, 100, 30
SOURCE = """
import requests
from airflow.sdk import DAG, task

@task
def load(path):
    print(*["Loaded 1000 rows"] * 20, sep="\\n")
    requests.get("{service}/" + path).raise_for_status()

for number in range({dags}):
    with DAG(f"dag_{{number}}") as dag:
        first, *rest = [load.override(task_id=f"load_{{n}}")("first-of-all") for n in range({tasks})]
        first >> rest
    globals()[dag.dag_id] = dag
"""
MARK_FAILED = """
    UPDATE task_instance AS other
    SET state = 'failed', try_number = 1, start_date = first.start_date, end_date = first.end_date,
        hostname = first.hostname
    FROM task_instance AS first WHERE first.dag_id = other.dag_id AND first.task_id = 'load_0'
"""


def fail_every_task(airflow):
    for number in range(DAGS):
        airflow.trigger(f"dag_{number}", "nightly")
    airflow.wait_for_runs(DAGS)
    with airflow.engine.begin() as database:
        database.execute(sqlalchemy.text(MARK_FAILED))
    for log in list(airflow.home.glob("logs/dag_id=*/*/task_id=load_0/attempt=1.log")):
        for number in range(1, TASKS):
            (folder := log.parent.with_name(f"task_id=load_{number}")).mkdir(exist_ok=True)
            (folder / log.name).write_text(
                log.read_text().replace("first-of-all", f"{log.parts[-4]}/{number}")
            )


def seconds_to_list(airflow):
    command = [Path(sys.executable).with_name("retry-ladder"), "failed", airflow.url, "--json"]
    env, start = os.environ | {"AIRFLOW_API_TOKEN": airflow.token()}, time.perf_counter()
    causes = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)["causes"]
    assert [len(cause["tasks"]) for cause in causes] == [DAGS * TASKS]
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder, web_server(lambda *_: (503, "")) as service:
        (dags := Path(folder, "dags")).mkdir()
        (dags / "many.py").write_text(SOURCE.format(service=service, dags=DAGS, tasks=TASKS))
        with deployed(Path(folder), {}, CORE__PARALLELISM="2") as airflow:
            fail_every_task(airflow)
            seconds = seconds_to_list(airflow)
    cells = version("apache-airflow-core"), f"{DAGS * TASKS:,}", f"{seconds:.1f}", TARGET_SECONDS
    return table(["Airflow", "Failed tasks", "Seconds", "Target"], [(cells, seconds < TARGET_SECONDS)])


if __name__ == "__main__":
    sys.exit(not main())
