"""The distributed engine: the CeleryExecutor and two workers, with Postgres and Redis."""

import json
import shutil
import socket
from contextlib import ExitStack

import pytest
from deployment import deployed
from model_server import ModelServer, Reply
from printed import DAG_FILE
from processes import redis_server

STORMS = ("storm", "storm_without_a_store")
WORKERS = ("east", "west")

# Left to Celery, one worker might get every try of the task.
ROUTING = """\
def task_instance_mutation_hook(task_instance):
    if (task_instance.dag_id, task_instance.task_id) == ("three_runs", "broken"):
        task_instance.queue = "east" if task_instance.run_id == "first" else "west"
"""


@pytest.fixture(scope="package")
def celery(tmp_path_factory):
    home = tmp_path_factory.mktemp("fleet")
    shutil.copy(DAG_FILE, shutil.copytree(DAG_FILE.with_name("fleet"), home / "dags"))
    (home / "config").mkdir()
    (home / "config" / "airflow_local_settings.py").write_text(ROUTING)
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
        yield deployment
