"""Tasks whose policy saves their output, under the name that they fail with."""

import os
from datetime import datetime
from pathlib import Path

from airflow.sdk import DAG, task, task_group

from retry_ladder import lift


def save(failure):
    Path(os.environ["AIRFLOW_HOME"], f"{failure.message}.output").write_text(failure.output)


@task(retry_policy=lift(save))
def fails(name):
    print(f"{name} prints")
    raise RuntimeError(name)


@task_group
def body():
    fails("looped")


with DAG("templated", schedule="@once", start_date=datetime(2026, 1, 1)):
    fails("plain")
    if hasattr(body, "loop"):
        body.loop(max_iterations=1)
