"""Bash tasks that fail after logs of different sizes. Each writes down what its decision cost."""

import json
import os
import resource
import time
from datetime import datetime
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, RetryPolicy, chain

from retry_ladder import TaskFailure, default_ladder
from retry_ladder._reading.own_log.log_paths import log_paths

LADDER = default_ladder()
LINE = "loaded batch 17 of the orders table, 5000 rows in 0.4 s"
RECORD = {"timestamp": "2026-01-01T00:00:00Z", "level": "info", "event": LINE, "logger": "task.stdout"}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


class Measured(RetryPolicy):
    def evaluate(self, exception, try_number, max_tries, context=None):
        name = context["ti"].task_id.partition("-")[0]
        time.sleep(1)  # the supervisor is still writing what the job printed, as it would with no policy
        start, before = time.perf_counter(), peak_mb()
        if name == "message":
            reason = LADDER(TaskFailure.of(ConnectionRefusedError(111, "Connection refused"))).unwrap().reason
        elif name == "whole":
            reason = LADDER.evaluate(exception, try_number, max_tries, context).reason
        else:
            stateless = {**context, "task_state_store": None}
            reason = LADDER(TaskFailure.of(exception, try_number, max_tries, stateless)).unwrap().reason
        cost = {"name": name, "ms": (time.perf_counter() - start) * 1000, "mb": peak_mb() - before}
        with Path(os.environ["AIRFLOW_HOME"], "costs.jsonl").open("a") as costs:
            print(json.dumps(cost | {"reason": reason}), file=costs)
        if name == "huge":
            os.truncate(log_paths(context)[0], 0)
        return LADDER.evaluate(exception, try_number, max_tries)


def pad(context):
    """Straight into the file: the supervisor would take many minutes to write a gigabyte."""
    megabyte = (json.dumps(RECORD) + "\n") * 7100
    with open(log_paths(context)[0], "a") as log:
        log.writelines([megabyte] * 1000)


with DAG("noisy", schedule="@once", start_date=datetime(2025, 1, 1)):
    chain(
        *(
            BashOperator(
                task_id=f"{name}-{turn}",
                bash_command=f"yes '{LINE}' | head -n {lines}; echo 'psql: Connection refused'; exit 2",
                pre_execute=pad if name == "huge" else None,
                retry_policy=Measured(),
                trigger_rule="all_done",
            )
            for turn in range(3)
            for name, lines in {"message": 20, "short": 20, "huge": 3000, "whole": 20}.items()
        )
    )
