from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Connection, TaskGroup, task
from patience import lengthen

from retry_ladder import (
    classifier,
    confidence_gate,
    default_ladder,
    fail_on,
    gated_by,
    llm,
    redactor,
    retry_on,
    truncator,
    with_timeout,
)

lengthen()

ladder = (
    fail_on(PermissionError)
    | retry_on(ConnectionError, delay=3)
    | retry_on(exit_code=75, delay=2)
    | gated_by(classifier("decider"), confidence_gate(0.95))
    | with_timeout(redactor() >> truncator(2000) >> llm("leaky"), 600)
)


def fails_once(task_id, error, **options):
    @task(task_id=task_id, **options)
    def flaky(ti):
        if ti.try_number == 1:
            raise error()

    return flaky()


def quotes_a_password():
    return RuntimeError(f"no luck with {Connection.get('warehouse').get_uri()}")


with DAG(
    "ladders",
    schedule="@once",
    start_date=datetime(2025, 1, 1),
    default_args={"retries": 2, "retry_delay": timedelta(seconds=1)},
):
    fails_once("ruled", ConnectionResetError, retry_policy=ladder)
    fails_once("denied", PermissionError, retry_policy=ladder)
    fails_once("modelled", quotes_a_password, retry_policy=ladder)
    fails_once("undecided", RuntimeError, retry_policy=default_ladder())
    fails_once("hung", KeyError, retry_policy=with_timeout(llm("hanging"), 10) | retry_on(KeyError, delay=1))
    BashOperator(task_id="bash", bash_command="exit 75", retries=1, retry_policy=ladder)

    @task(retry_policy=default_ladder())
    def mapped(is_throttled, ti):
        if ti.try_number == 1:
            raise RuntimeError("HTTP 429, Retry-After: 2") if is_throttled else NameError("rows")

    mapped.expand(is_throttled=[True, True, False])

    with TaskGroup("group", default_args={"retry_policy": ladder}):
        fails_once("ruled", ConnectionResetError)
        fails_once("denied", PermissionError)
