"""Operators that recover on their next try do so under a ladder, in a full Airflow."""

import json
import os
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from families._kubelet import Ending
from families._kubernetes import cluster
from families._loopback import failing_site
from families.dbt import write_project
from first_tries import SETTINGS
from processes import postgres_server
from recovering_dags import KEPT, LOCAL_SETTINGS, OFFLINE
from services.deployment import deployed

from retry_ladder import Decision, TaskFailure

pytestmark = [
    pytest.mark.operators,
    pytest.mark.skipif(any(map(os.environ.get, ["FAMILIES", "CASES"])), reason="only some cases were chosen"),
]

DAG_FILE = """\
import sys
from datetime import datetime

from airflow.sdk import DAG

sys.path.append({here!r})
from recovering_dags import {name}

every_task = dict(retries=1, retry_delay=0)
with DAG({name!r}, schedule="@once", start_date=datetime(2025, 1, 1), default_args=every_task):
    {name}()
"""
PRODUCER = "shop.dbt_producer_watcher"
# The model is built, and then the producer fails with an error that is otherwise failed at once.
PROJECT = {
    "dbt_project.yml": json.dumps(
        {
            "name": "shop",
            "profile": "shop",
            "flags": {"send_anonymous_usage_stats": False},
            "on-run-end": "select 1 as id frm orders",
        }
    ),
    "models/orders.sql": "select 1 as id",
}


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home, pods = tmp_path_factory.mktemp("recovering"), {}
    for folder in ("dags", "config"):
        (home / folder).mkdir()
    (home / "config" / "airflow_local_settings.py").write_text(LOCAL_SETTINGS)
    for name in ("pods", "watcher"):
        (home / "dags" / f"{name}.py").write_text(DAG_FILE.format(here=str(Path(__file__).parent), name=name))

    def ending_of(pod):
        task_id = pods[pod["metadata"]["name"]] = pod["metadata"]["labels"]["task_id"]
        return Ending(exit_code=int(task_id == "crashing"), output="working", is_followed=True)

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("AIRFLOW_VAR_RETRY_LADDER", "off")
        patch.setenv("FAILING_SITE", stack.enter_context(failing_site()))
        patch.setenv("DBT_PROJECT", str(home / "shop"))
        kubeconfig = stack.enter_context(cluster(tmp_path_factory.mktemp("cluster"), ending_of))
        patch.setenv("TEST_KUBECONFIG", str(kubeconfig))
        write_project(home / "shop", stack.enter_context(postgres_server()), PROJECT, {})
        connections = {"kubernetes_default": {"conn_type": "kubernetes"}}
        deployment = stack.enter_context(deployed(home, connections, **SETTINGS))
        deployment.wait_for_runs(2)
        deployment.pods = Counter(pods.values())
        yield deployment


def states(airflow, task_id, dag_id="pods"):
    return [row.state for row in airflow.tries(task_id, dag_id) or airflow.tries(task_id, dag_id, 0)]


def first_log(airflow, task_id):
    (path,) = airflow.home.glob(f"logs/*/*/task_id={task_id}/**/attempt=1.log")
    return path.read_text()


@pytest.mark.parametrize("task_id", KEPT)
def test_a_kept_pod_is_finished_by_the_next_try(airflow, task_id):
    assert states(airflow, task_id) == ["failed", "success"]
    assert airflow.pods[task_id] == 1
    failure = TaskFailure.from_text(first_log(airflow, task_id))
    assert failure.exception_type == "AirflowTaskTimeout"
    assert "left running" in failure._recovers_by_retry


@pytest.mark.parametrize("task_id", ["crashing", "not_durable"])
def test_a_failure_that_keeps_no_pod_reaches_the_ladder(airflow, task_id):
    assert states(airflow, task_id) == ["failed"]
    assert TaskFailure.from_text(first_log(airflow, task_id))._recovers_by_retry == ""


def test_a_pod_that_could_not_be_watched_or_cleaned_up_is_finished_by_the_next_try(airflow):
    assert states(airflow, "locked_out") == ["failed", "success"]
    assert airflow.pods["locked_out"] == 1
    assert "reattaches to the pod" in airflow.log("locked_out", "pods")
    failure = TaskFailure.from_text(first_log(airflow, "locked_out"))
    assert OFFLINE(failure).value_or(Decision.retry()).should_retry
    assert not OFFLINE(replace(failure, _recovers_by_retry="")).unwrap().should_retry


def test_a_policy_that_is_not_a_ladder_is_not_hidden(airflow):
    assert "because a retry_policy is set" in airflow.log("foreign", "pods")
    assert airflow.pods["foreign"] == 2


def test_what_follows_a_watcher_runs_once_its_models_have_passed(airflow):
    assert states(airflow, PRODUCER, "watcher") == ["failed", "skipped"]
    assert states(airflow, "shop.orders_run", "watcher")[-1] == "success"
    assert states(airflow, "publish", "watcher") == ["success"]
    assert "hands its models over" in airflow.log(PRODUCER, "watcher")


def test_a_producer_is_known_from_its_log_and_its_error_would_otherwise_fail(airflow):
    log = first_log(airflow, PRODUCER)
    (raised,) = (
        line for line in log.splitlines() if json.loads(line)["event"].startswith("Task failed with")
    )
    for text in (log, raised):
        assert "hands its models over" in TaskFailure.from_text(text)._recovers_by_retry
    failure = TaskFailure.from_text(log)
    assert OFFLINE(failure).value_or(None) is None
    assert not OFFLINE(replace(failure, _recovers_by_retry="")).unwrap().should_retry
