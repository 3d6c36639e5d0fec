"""A task that stays broken, and one in a loop."""

from airflow.sdk import DAG, task, task_group
from patience import lengthen

from retry_ladder import default_ladder

lengthen()


@task(retries=1, retry_delay=0.1, retry_policy=default_ladder())
def broken():
    raise KeyError("zanzibar")


@task_group
def body():
    broken()


with DAG("plain"):
    broken()

with DAG("looped"):
    body.loop(max_iterations=1)
