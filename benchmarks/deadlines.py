"""How long `timeout=1` really holds a worker, through each SDK, and what a cold first call costs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from model_server import MODELS, ModelServer, Reply
from targets import table

from retry_ladder import ClassifierRetryPolicy, LLMRetryPolicy

RUNS = 3
LATEST = 1.25  # seconds
FAULTS = {
    "hang": ("single", Reply(fault="hang")),
    "slow drip": ("single", Reply(fault="drip")),
    "429, Retry-After 50": ("single", Reply(fault="429", retry_after=50)),
    "chain of 3, all hung": ("chain", Reply(fault="hang")),
}
COLD = """
import time, airflow.sdk.execution_time.task_runner
from retry_ladder import ClassifierRetryPolicy
start = time.perf_counter()
assert ClassifierRetryPolicy("single").evaluate(KeyError(), 1, 3).retry_delay
print(time.perf_counter() - start)
"""


def seconds_to_fall_back(policy):
    start = time.perf_counter()
    assert policy.evaluate(KeyError(), 1, 3).action.value == "default"
    return time.perf_counter() - start


def cold_seconds():
    return float(subprocess.check_output([sys.executable, "-c", COLD]).split()[-1])


def measure(server, protocol):
    for name in ("SINGLE", "SECOND", "THIRD"):
        os.environ[f"AIRFLOW_CONN_{name}"] = server.connection(protocol)
    os.environ["AIRFLOW_CONN_CHAIN"] = server.connection(protocol, fallback_conn_ids=["second", "third"])
    server.script(Reply())
    cold = statistics.median(cold_seconds() for _ in range(RUNS))
    ClassifierRetryPolicy("single").evaluate(KeyError(), 1, 3)  # warms this process
    classes = [ClassifierRetryPolicy] if protocol == "typesafe" else [ClassifierRetryPolicy, LLMRetryPolicy]
    for conn_id, reply in FAULTS.values():
        server.script(reply)
        yield max(seconds_to_fall_back(cls(conn_id, timeout=1)) for cls in classes for _ in range(RUNS))
    yield cold


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, ModelServer() as server:
        os.environ.update(AIRFLOW_HOME=home, AIRFLOW__LOGGING__LOGGING_LEVEL="ERROR")
        columns = [list(measure(server, protocol)) for protocol in MODELS]
    rows = [
        ((name, *(f"{seconds:.2f}" for seconds in row)), name not in FAULTS or max(row) <= LATEST)
        for name, *row in zip([*FAULTS, "cold first answer"], *columns, strict=True)
    ]
    sys.exit(not table(("Seconds", *MODELS), rows))
