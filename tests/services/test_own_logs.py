"""Redirected streams, re-created runs and loops in a full Airflow. `make test-next` runs this too."""

import json
from pathlib import Path

import pytest
from airflow.sdk import RetryAction
from deployment import deployed
from processes import wait_for
from typer.testing import CliRunner

from retry_ladder import TaskFailure
from retry_ladder._cli import app

pytestmark = pytest.mark.services

HAS_LOOPS = hasattr(RetryAction, "RESCHEDULE")  # both came with Airflow 3.4
needs_loops = pytest.mark.skipif(not HAS_LOOPS, reason="loops came with Airflow 3.4")


def states(airflow, dag_id):
    rows = airflow.query("SELECT state FROM task_instance WHERE dag_id = :dag ORDER BY 1", dag=dag_id)
    return [row.state for row in rows]


def recreate(airflow):
    def trigger(age):
        airflow.post(
            "dags/recreated/dagRuns", {"dag_run_id": "same", "logical_date": None, "conf": {"age": age}}
        )

    def is_stuck():
        found = set(states(airflow, "recreated"))
        return found == {"deferred", "failed"} and len(airflow.tries("mended", "recreated")) == 2

    wait_for(lambda: airflow.query("SELECT 1 FROM dag WHERE dag_id = 'recreated'"), "the DAG", airflow.home)
    trigger("old")
    wait_for(is_stuck, "the old run", airflow.home)
    # Airflow refuses to delete a run that is running.
    airflow.post("dags/recreated/dagRuns/same", {"state": "failed"}, "PATCH")
    airflow.post("dags/recreated/dagRuns/same", None, "DELETE")
    trigger("new")


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    dags = Path(__file__).with_name("dags") / "own_logs"
    home = tmp_path_factory.mktemp("airflow")
    with deployed(home, {}, triggerer=True, CORE__PARALLELISM="2", CORE__DAGS_FOLDER=str(dags)) as deployment:
        recreate(deployment)
        deployment.wait_for_runs(2 + HAS_LOOPS)
        wait_for(lambda: "up_for_retry" in states(deployment, "waiting"), "the waiting task", home)
        yield deployment


@pytest.fixture(params=["logs", "api"])
def replay(request, airflow):
    source = [airflow.url, "--token", airflow.token()] if request.param == "api" else [airflow.home / "logs"]

    def replayed(dag_id, *keys):
        result = CliRunner().invoke(app, ["replay", *map(str, source), "--dag", dag_id, "--json"])
        assert result.exit_code == 0, result.output
        return sorted(tuple(row[key] for key in keys) for row in json.loads(result.stdout)["failures"])

    return replayed


def shown(airflow, task_id):
    rows = map(json.loads, (airflow.home / "shown.jsonl").read_text().splitlines())
    return {row["message"]: row["output"] for row in rows if row["task_id"] == task_id}


@pytest.mark.parametrize(
    "task",
    [
        "stdout_to_file",
        "stderr_to_file",
        "both_to_file",
        "to_pipe",
        "to_socket",
        "reused",
        "closed",
        "own_structlog",
        "to_requests",
    ],
)
def test_a_redirected_stream_gets_no_mark_and_the_output_is_still_read(airflow, task):
    assert (airflow.home / f"{task}.read").read_bytes() == b"the user's data\n"
    lines = shown(airflow, task)["boom"].splitlines()
    assert sorted(lines) == sorted(["written to stderr", *(f"row {number:0100}" for number in range(400))])


def test_a_child_that_never_stops_printing_is_not_waited_for(airflow):
    assert (airflow.home / "with_a_printing_child.read").read_bytes() == b"the user's data\n"
    assert shown(airflow, "with_a_printing_child")["boom"]


@pytest.mark.parametrize(("task", "marks"), [("untouched", 3), ("stdout_to_file", 2), ("both_to_file", 1)])
def test_each_channel_that_is_still_the_supervisors_is_marked(airflow, task, marks):
    assert airflow.log(task, "redirected").count("end of output") == marks


@pytest.mark.parametrize(
    ("task", "output"),
    [("fails_again", "the new run prints"), ("deferring", "the new run defers\nit resumes")],
)
def test_a_recreated_run_is_judged_by_its_own_output(airflow, task, output):
    assert "the old run" in airflow.log(task, "recreated")
    assert shown(airflow, task)["new"] == output
    (path,) = airflow.home.glob(f"logs/dag_id=recreated/*/task_id={task}/attempt=1.log")
    read = TaskFailure.from_text(path.read_text())
    assert (read.message, read.output) == ("new", output)


def test_replay_keeps_the_deleted_run_apart(replay):
    found = replay("recreated", "run_was_deleted", "task_id", "try_number", "exception_type")
    assert found[:2] == [(False, "deferring", 1, "RuntimeError"), (False, "fails_again", 1, "TimeoutError")]
    assert found[2:] in ([], [(True, "mended", 2, "KeyError")])  # the API no longer lists that try


def test_a_try_that_waits_has_not_failed(replay):
    assert replay("waiting", "try_number", "later_try_succeeded") == [(1, None)]


@needs_loops
def test_each_pass_of_a_loop_has_its_own_output(airflow):
    outputs = shown(airflow, "body.plain") | shown(airflow, "body.mapped")
    names = [f"pass {number}{item}" for number in (1, 2) for item in ("", ", item 0", ", item 1")]
    assert outputs == {name: f"{name} prints" for name in names}


@needs_loops
def test_replay_reads_each_pass_of_a_loop(replay):
    found = replay("looping", "loop_pass", "map_index", "exception_type", "later_try_succeeded")
    assert found == [(number, index, "TimeoutError", True) for number in (1, 2) for index in (-1, 0, 1)]
