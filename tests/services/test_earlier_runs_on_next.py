"""A task's earlier runs on Airflow 3.4, which keeps a row for every try and has loops: `make test-next`."""

from pathlib import Path

import pytest
from airflow.sdk import RetryAction
from deployment import deployed

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(not hasattr(RetryAction, "RESCHEDULE"), reason="on_celery/ covers Airflow 3.3"),
]

RUNS = {"plain": 5, "looped": 2}


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    settings = {"CORE__DAGS_FOLDER": str(Path(__file__).with_name("dags") / "earlier_runs")}
    with deployed(tmp_path_factory.mktemp("airflow"), {}, CORE__PARALLELISM="2", **settings) as airflow:
        for number in range(1, max(RUNS.values()) + 1):
            due = [dag_id for dag_id, runs in RUNS.items() if number <= runs]
            for dag_id in due:
                airflow.trigger(dag_id, f"run_{number}")
            for dag_id in due:
                airflow.wait_for_dag(dag_id, number)
        yield airflow


def test_a_task_that_stays_broken_is_retried_in_its_first_run_and_its_fourth(airflow):
    assert airflow.tries_in_each_run("broken", "plain") == [2, 1, 1, 2, 1]


def test_a_task_in_a_loop_is_not_failed_on_history(airflow):
    assert airflow.tries_in_each_run("body.broken", "looped") == [2, 2]
    assert not airflow.query("SELECT key FROM variable WHERE key LIKE '%looped%'")
