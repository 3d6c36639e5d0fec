"""Tasks that need one service, each in its own way. None of them knows of retry_ladder."""

import os
import urllib.request
from datetime import timedelta

import requests
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task, task_group

SERVICE = os.environ["OUTAGE_SERVICE"]
# Long enough for a rerun to stop a retry on a busy machine.
RETRYING = {"retries": 1, "retry_delay": timedelta(seconds=20)}


@task
def fetch(path):
    requests.get(f"{SERVICE}/{path}", timeout=600).raise_for_status()


@task
def wrapped(path):
    try:
        fetch.function(path)
    except OSError as error:
        raise RuntimeError(f"could not load {path}") from error


@task
def bare(path):
    urllib.request.urlopen(f"{SERVICE}/{path}", timeout=600).close()


with DAG("orders", default_args=RETRYING | {"owner": "sales"}):
    loads = [fetch.override(task_id=f"load_{number}")(f"orders/{number}") for number in range(10)]
    loads >> BashOperator(task_id="publish", bash_command="true", retries=0)

with DAG("stock", default_args=RETRYING):
    wrapped.expand(path=[f"stock/{number}" for number in range(10)]) >> EmptyOperator(task_id="done")

with DAG("prices", default_args=RETRYING):
    for number in range(5):
        bare.override(task_id=f"bare_{number}")(f"prices/{number}")
        BashOperator(task_id=f"curl_{number}", bash_command=f"curl -fsS {SERVICE}/rates/{number}")

with DAG("billing"):
    fetch.override(task_id="pay", retries=0)("pay")

with DAG("ruled", default_args=RETRYING):
    fetch("ruled")


@task_group
def body():
    fetch.expand(path=[f"pages/{number}" for number in range(3)])


with DAG("pages", default_args=RETRYING):
    (body.loop(max_iterations=2) if hasattr(body, "loop") else body()) >> EmptyOperator(task_id="done")
