"""A storm on the distributed engine."""

import pytest
from printed import check_output

from .conftest import STORMS, WORKERS

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def fleet(celery):
    celery.wait_for_dag("printing", runs=1)
    for dag_id in (*STORMS, "repeats"):
        celery.trigger(dag_id, "run")
        celery.wait_for_dag(dag_id, runs=1)
    return celery


@pytest.mark.parametrize("dag_id", STORMS)
def test_every_task_is_retried_by_the_models_answer_after_its_own_delay(fleet, dag_id):
    instances = [fleet.tries("load", dag_id, index) for index in range(30)]
    for first, second in instances:
        assert (first.state, second.state) == ("failed", "success")
        assert "network: scripted" in first.retry_reason
        assert first.retry_delay_override is None


def test_two_workers_share_one_answer(fleet):
    assert all("received" in (fleet.home / f"{name}.out").read_text() for name in WORKERS)
    assert 1 <= len(fleet.models["storm"].requests) <= 2


def test_an_unreachable_store_costs_calls_and_a_line_in_each_trace(fleet):
    assert len(fleet.models["storm_without_a_store"].requests) == 30
    assert fleet.log("load", "storm_without_a_store").count("─ RedisStore('unreachable'): skipped") == 30


def test_fail_on_repeat_remembers_tries_until_a_clear(fleet):
    def states():
        return [row.state for row in fleet.tries("stuck", "repeats")]

    assert states() == ["failed"] * 2
    fleet.post("dags/repeats/clearTaskInstances", {"dry_run": False, "dag_run_id": "run"})
    fleet.wait_for_dag("repeats", runs=1)
    assert states() == ["failed"] * 4


def test_the_policy_gets_the_output_of_its_own_try(fleet):
    check_output(fleet.home)
