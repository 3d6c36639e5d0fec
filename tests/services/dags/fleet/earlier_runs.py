"""Tasks that fail from run to run, with the default ladder and nothing else."""

import socket
import tempfile
from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task
from patience import lengthen

from retry_ladder import TaskFailure, decision_of, default_ladder

lengthen()

DEFAULTS = {"retries": 2, "retry_delay": 0.1, "retry_policy": default_ladder()}


@task
def broken():
    print(f"working in {tempfile.gettempdir()}")
    raise KeyError("zanzibar")


def ask_the_ladder(context):
    asked = context["exception"], context["ti"].try_number, context["ti"].max_tries, context
    default_ladder()(TaskFailure.of(*asked))
    default_ladder().evaluate(*asked)
    retries = decision_of(context).map(lambda decision: decision.should_retry).value_or(None)
    print(f"after asking, the decision is to retry: {retries}")


with DAG("three_runs", default_args=DEFAULTS):

    @task
    def flaky(run_id, ti):
        if (run_id, ti.try_number) != ("first", 2):
            raise KeyError("zanzibar")

    @task
    def mended(run_id):
        if run_id != "second":
            raise KeyError("zanzibar")

    @task
    def outage():
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            socket.create_connection(closed.getsockname())

    broken(), flaky(), mended(), outage()
    BashOperator(task_id="silent", bash_command="exit 1")
    broken.override(task_id="asks", on_failure_callback=ask_the_ladder)()

with DAG("two_runs", default_args=DEFAULTS):

    @task
    def mapped(part):
        raise KeyError("zanzibar")

    mapped.expand(part=[0])
    broken.override(task_id="cleared")()
    broken.override(task_id="marked")()
    broken.override(task_id="only_asks", retry_policy=None, on_failure_callback=ask_the_ladder)()

for dag_id in ("marked_run", "refresh_secret_token"):
    with DAG(dag_id, default_args=DEFAULTS):
        broken()

# Its dates are past, so the scheduler starts no run of its own.
with DAG(
    "dated",
    schedule="@daily",
    start_date=datetime(2025, 1, 1),
    end_date=datetime(2025, 1, 9),
    default_args=DEFAULTS,
):
    broken()
