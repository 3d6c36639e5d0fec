"""A storm on the distributed engine: the CeleryExecutor and two workers, with Postgres and Redis."""

import json
import shutil
import socket
from contextlib import ExitStack

import pytest
from deployment import deployed
from model_server import ModelServer, Reply
from printed import DAG_FILE, check_output
from processes import redis_server, wait_for

pytestmark = pytest.mark.services

STORMS = ("storm", "storm_without_a_store")
WORKERS = ("east", "west")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    home = tmp_path_factory.mktemp("fleet")
    shutil.copy(DAG_FILE, shutil.copytree(DAG_FILE.with_name("fleet"), home / "dags"))
    with ExitStack() as stack:
        _, port = stack.enter_context(redis_server(home))
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        models = {name: stack.enter_context(ModelServer(Reply(delay=8))) for name in STORMS}
        redis = {"conn_type": "redis", "host": "127.0.0.1", "password": "dummy"}
        connections = {
            "fleet": redis | {"port": port, "extra": {"db": 1}},
            "unreachable": redis | {"port": closed.getsockname()[1]},
            **{f"{name}_model": json.loads(model.connection("chat")) for name, model in models.items()},
        }
        settings = {
            "CORE__EXECUTOR": "CeleryExecutor",
            "CELERY__BROKER_URL": f"redis://:dummy@127.0.0.1:{port}/0",
            "CELERY__WORKER_CONCURRENCY": "3",
        }
        deployment = stack.enter_context(deployed(home, connections, WORKERS, triggerer=True, **settings))
        deployment.models = models
        wait_for(lambda: len(deployment.query("SELECT 1 FROM serialized_dag")) >= 4, "the DAGs", home)
        deployment.wait_for_runs(1)
        for count, dag_id in enumerate((*STORMS, "repeats"), 2):
            deployment.post(f"dags/{dag_id}/dagRuns", {"logical_date": None, "dag_run_id": "run"})
            deployment.wait_for_runs(count)
        yield deployment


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
    fleet.wait_for_runs(4)
    assert states() == ["failed"] * 4


def test_the_policy_gets_the_output_of_its_own_try(fleet):
    check_output(fleet.home)
