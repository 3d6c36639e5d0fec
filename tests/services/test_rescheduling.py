"""Reschedules in a full Airflow 3.4. `make test-next` runs this."""

import json
from pathlib import Path

import pytest
from airflow.sdk import RetryAction
from deployment import deployed
from typer.testing import CliRunner

from retry_ladder._cli import app

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(not hasattr(RetryAction, "RESCHEDULE"), reason="RESCHEDULE came with Airflow 3.4"),
]


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    dags = Path(__file__).with_name("dags") / "rescheduling"
    home = tmp_path_factory.mktemp("airflow")
    with deployed(home, {}, CORE__PARALLELISM="2", CORE__DAGS_FOLDER=str(dags)) as deployment:
        deployment.wait_for_runs(1)
        yield deployment


@pytest.mark.parametrize("task", ["decided", "ruled", "fallen_back"])
def test_a_task_with_no_retries_runs_again_until_it_succeeds(airflow, task):
    assert [(row.try_number, row.state) for row in airflow.tries(task, "rescheduling")] == [(1, "success")]
    assert airflow.log(task, "rescheduling").count("Retry policy rescheduled the task") == 2


def test_past_its_bound_it_uses_a_retry(airflow):
    first, second = airflow.tries("past_the_bound", "rescheduling")
    assert first.retry_reason.startswith("Reschedule limit reached (max_reschedules=2)")
    assert second.state == "success"


@pytest.mark.parametrize(
    ("task", "reschedules", "why"),
    [("counted", 2, "its limit of 2 retries is used up"), ("timed", 1, "would start after the limit")],
)
def test_a_limit_ends_the_reschedules_and_no_retry_is_used(airflow, task, reschedules, why):
    (only,) = airflow.tries(task, "rescheduling")
    assert (only.try_number, only.state) == (1, "failed")
    assert why in only.retry_reason
    assert airflow.log(task, "rescheduling").count("Retry policy rescheduled the task") == reschedules


def test_the_defaults_early_try_ends_a_blip_and_uses_no_retry(airflow):
    assert [(row.try_number, row.state) for row in airflow.tries("blip", "rescheduling")] == [(1, "success")]
    assert airflow.log("blip", "rescheduling").count("Retry policy rescheduled the task") == 1


def test_after_it_the_retry_waits_only_for_the_rest_of_the_tasks_delay(airflow):
    first, second = airflow.tries("outage", "rescheduling")
    (early,) = airflow.query(
        "SELECT r.end_date FROM task_reschedule r, task_instance t WHERE t.id = ti_id AND task_id = 'outage'"
    )
    assert first.retry_delay_override <= 90
    assert (second.start_date - early.end_date).total_seconds() >= 100
    assert second.state == "success"


@pytest.mark.parametrize("through_the_api", [False, True])
def test_replay_counts_only_the_tries_that_failed(airflow, through_the_api):
    source = [airflow.url, "--token", airflow.token()] if through_the_api else [str(airflow.home / "logs")]
    failures = json.loads(CliRunner().invoke(app, ["replay", *source, "--json"]).stdout)["failures"]
    outcomes = sorted((one["task_id"], one["later_try_succeeded"]) for one in failures)
    assert outcomes == [("counted", None), ("outage", True), ("past_the_bound", True), ("timed", None)]
