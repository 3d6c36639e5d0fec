"""The default ladder from run to run, on workers that share only Airflow. Every task has three tries."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

import retry_ladder

pytestmark = pytest.mark.services

TWICE = ("three_runs", "two_runs", "marked_run", "refresh_secret_token")


@pytest.fixture(scope="module")
def airflow(celery):
    """Only the runs of `dated` have a logical date."""

    def run_side_by_side(number, run_id):
        for dag_id in TWICE:
            celery.trigger(dag_id, run_id)
        celery.trigger("dated", run_id, f"2025-01-0{number}T00:00:00Z")
        for dag_id in (*TWICE, "dated"):
            celery.wait_for_dag(dag_id, runs=number)

    celery.trigger("healthy", "first")
    run_side_by_side(1, "first")
    celery.post("dags/two_runs/dagRuns/first/taskInstances/marked", {"new_state": "success"}, "PATCH")
    celery.post("dags/marked_run/dagRuns/first", {"state": "success"}, "PATCH")
    run_side_by_side(2, "second")

    celery.trigger("three_runs", "third")
    clear = {"dry_run": False, "dag_run_id": "second", "task_ids": ["cleared"]}
    celery.post("dags/two_runs/clearTaskInstances", clear)
    day = "2025-01-03T00:00:00Z"
    celery.post("backfills", {"dag_id": "dated", "from_date": day, "to_date": day})
    for dag_id, runs in {"three_runs": 3, "two_runs": 2, "dated": 3, "healthy": 1}.items():
        celery.wait_for_dag(dag_id, runs)
    return celery


@pytest.fixture(scope="module")
def histories(airflow):
    """By DAG and task. The database has them encrypted, and the REST API hides some."""
    from airflow.configuration import AirflowConfigParser
    from cryptography.fernet import Fernet

    (settings := AirflowConfigParser()).read(airflow.home / "airflow.cfg")
    decrypt = Fernet(settings.get("core", "fernet_key")).decrypt
    stored = airflow.query("SELECT key, val FROM variable")
    return {tuple(key.split(".")[2:4]): decrypt(value).decode() for key, value in stored}


def sentence(airflow, task_id, dag_id, run_id):
    (found,) = re.findall(r"(?m)^Retry ladder (?!trace|decision).*", airflow.log(task_id, dag_id, run_id))
    return found


@pytest.mark.parametrize("task_id", ["broken", "silent"])
def test_a_task_that_stays_broken_makes_all_its_tries_once(airflow, task_id):
    assert airflow.tries_in_each_run(task_id, "three_runs") == [3, 1, 1]


def test_one_worker_goes_by_what_the_other_saw(airflow):
    for run_id, worker in {"first": "east", "second": "west"}.items():
        assert f"working in {airflow.home / worker}" in airflow.log("broken", "three_runs", run_id)


@pytest.mark.parametrize("task_id", ["broken", "silent"])
def test_the_log_says_since_when_and_for_how_many_runs(airflow, task_id):
    second, third = (sentence(airflow, task_id, "three_runs", run_id) for run_id in ("second", "third"))
    since = re.search(r"skipped 2 retries: its last run, at (.{16}) UTC, ended on this same error", second)[1]
    assert f"skipped 2 retries: its last 2 runs, since {since} UTC, ended on this same error" in third
    last_try = airflow.tries(task_id, "three_runs")[-1]
    began = last_try.start_date.replace(second=0, microsecond=0)
    assert began <= datetime.fromisoformat(since).replace(tzinfo=UTC) <= last_try.end_date


@pytest.mark.parametrize(
    ("task_id", "tries"), [("flaky", [2, 3, 3]), ("outage", [3, 3, 3]), ("mended", [3, 1, 3])]
)
def test_a_task_that_may_recover_keeps_its_retries(airflow, task_id, tries):
    assert airflow.tries_in_each_run(task_id, "three_runs") == tries


def test_a_clear_gets_all_its_retries(airflow):
    assert "failed this task and skipped 2 retries" in sentence(airflow, "cleared", "two_runs", "second")
    assert airflow.tries_in_each_run("cleared", "two_runs") == [3, 1 + 3]


def test_a_mapped_task_is_not_failed_on_history(airflow):
    assert airflow.tries_in_each_run("mapped", "two_runs") == [3, 3]


def test_nor_is_a_backfill(airflow):
    assert airflow.tries_in_each_run("broken", "dated") == [3, 1, 3]


def test_a_task_marked_as_a_success_ends_the_streak(airflow):
    assert airflow.tries_in_each_run("marked", "two_runs") == [3, 3]


def test_marking_only_its_dag_run_leaves_the_task_failed_and_so_the_streak(airflow):
    assert {row.state for row in airflow.tries("broken", "marked_run")} == {"failed"}
    assert airflow.tries_in_each_run("broken", "marked_run") == [3, 1]


def test_a_task_that_succeeds_loads_none_of_it(airflow):
    loaded = json.loads((airflow.home / "healthy.modules").read_text())
    assert Path(loaded["retry_ladder"]).samefile(retry_ladder.__file__)
    unwanted = {"task_runs", "run_history", "runs", "earlier_runs", "addresses_named"}
    assert not [name for name in loaded if name.rpartition(".")[2] in unwanted]


@pytest.mark.parametrize(
    "task", [("healthy", "succeeds"), ("three_runs", "outage"), ("two_runs", "mapped")], ids=".".join
)
def test_a_task_with_nothing_to_remember_has_no_variable(histories, task):
    assert task not in histories


def test_no_xcom_is_added(airflow):
    assert not airflow.query("SELECT key FROM xcom WHERE dag_id = ANY(:dags)", dags=[*TWICE, "healthy"])


def test_a_variable_holds_no_text_of_the_error(histories):
    assert {("three_runs", "broken"), ("three_runs", "silent"), ("three_runs", "flaky")} <= set(histories)
    for stored in histories.values():
        values = re.findall(r'"([^"]*)"(:?)', stored)
        assert all(is_key or re.fullmatch("[0-9a-f]{16}", text) for text, is_key in values)
        assert "zanzibar" not in stored


def test_a_dag_with_a_sensitive_word_in_its_id_works_and_its_log_is_whole(airflow):
    assert airflow.tries_in_each_run("broken", "refresh_secret_token") == [3, 1]
    assert "its last run, at 2" in sentence(airflow, "broken", "refresh_secret_token", "second")
    logs = list(airflow.home.glob("logs/dag_id=refresh_secret_token/**/*.log"))
    assert ["***" in log.read_text() for log in logs] == [False] * 4


def test_a_ladder_that_a_callback_asks_changes_nothing(airflow, histories):
    def without_times(task_id):
        return re.sub(r"\d+\.\d+", "", histories["three_runs", task_id])

    assert "after asking, the decision is to retry: False" in airflow.log("asks", "three_runs", "third")
    assert airflow.tries_in_each_run("asks", "three_runs") == [3, 1, 1]
    assert without_times("asks") == without_times("broken")
    assert airflow.tries_in_each_run("only_asks", "two_runs") == [3, 3]
    assert ("two_runs", "only_asks") not in histories
