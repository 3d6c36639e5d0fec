"""The memory recipes of docs/operators.md, as the page has them, in a full Airflow."""

import json
import os
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest
from families._kubelet import Ending
from families._kubernetes import cluster
from families._outputs import CUT_OFF, HARMLESS
from first_tries import SETTINGS
from processes import wait_for
from recipes import recipe
from services.deployment import deployed
from services.importable.after_deferral import has_heard

pytestmark = [
    pytest.mark.operators,
    pytest.mark.skipif(any(map(os.environ.get, ["FAMILIES", "CASES"])), reason="only some cases were chosen"),
]

EVICTED = "Evicted", "The node was low on resource: memory."
# How each try ends, and the request and the limit that it must have had. As in the page's table.
TRIES = [
    (Ending(137, CUT_OFF, "OOMKilled"), "512Mi", "1Gi"),
    (Ending(137, HARMLESS, "OOMKilled", disruption=EVICTED), "1Gi", "2Gi"),
    (Ending(137, HARMLESS), "1Gi", "2Gi"),
    (Ending(137, HARMLESS, "OOMKilled"), "1Gi", "2Gi"),
    (Ending(), "2Gi", "3Gi"),
]
PODS = {
    "plain.load": TRIES,
    "deferred.load": [*TRIES[:1], (Ending(137, HARMLESS), "1Gi", "2Gi"), (Ending(), "1Gi", "2Gi")],
}
# The first try cannot hold the array. The second can, and fails for another reason.
SPARK_JOB = """\
import json, pathlib
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate().sparkContext
memory = [spark.getConf().get(f"spark.{{one}}.memory") for one in ("driver", "executor")]
with (sizes := pathlib.Path({sizes!r})).open("a") as file:
    print(json.dumps(memory), file=file)
spark._gateway.new_array(spark._jvm.long, 550 * 2**20 // 8)
if len(sizes.read_text().splitlines()) == 2:
    raise ConnectionRefusedError(111, "Connection refused")
"""
DAG_FILE = """\
from datetime import datetime

from airflow.sdk import DAG, TaskGroup

{helpers}
quick = dict(retry_delay=1, max_retry_delay=1, startup_check_interval_seconds=1, poll_interval=1)
with DAG({dag_id!r}, schedule="@once", start_date=datetime(2025, 1, 1), default_args=quick):
    for name, settings in {groups!r}.items():
        with TaskGroup(name, default_args=settings):
            exec({task!r})
"""


def write_dag(home, dag_id, operator, groups):
    helpers = [recipe("operators.md", words) for words in ("def grown", "def pod_out", "def spark_out")]
    task = recipe("operators.md", f"{operator}(").replace('"aggregate.py"', repr(f"{home}/aggregate.py"))
    text = DAG_FILE.format(helpers="\n".join(helpers), dag_id=dag_id, groups=groups, task=task)
    (home / "dags" / f"{dag_id}.py").write_text(text)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home, pods = tmp_path_factory.mktemp("memory"), defaultdict(dict)
    (home / "dags").mkdir()
    (home / "aggregate.py").write_text(SPARK_JOB.format(sizes=f"{home}/sizes"))

    def ending_of(pod):
        task_id, number = pod["metadata"]["labels"]["task_id"], int(pod["metadata"]["labels"]["try_number"])
        pods[task_id][number] = pod["spec"]["containers"][0]["resources"]
        if task_id == "deferred.load":  # see AfterDeferral
            wait_for(lambda: has_heard(home, task_id, number), "the deferral", home)
        return PODS[task_id][number - 1][0]

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        pod = {
            "config_file": str(stack.enter_context(cluster(tmp_path_factory.mktemp("cluster"), ending_of))),
            "in_cluster": False,
            "namespace": "default",
            "startup_timeout_seconds": 600,
        }
        write_dag(
            home, "pods", "KubernetesPodOperator", {"plain": pod, "deferred": pod | {"deferrable": True}}
        )
        write_dag(home, "spark", "SparkSubmitOperator", {"local": {}})
        connections = {
            "kubernetes_default": {"conn_type": "kubernetes"},
            "spark_default": {"conn_type": "spark", "host": "local[1]"},
        }
        deployment = stack.enter_context(deployed(home, connections, triggerer=True, **SETTINGS))
        deployment.wait_for_runs(2)
        deployment.pods = pods
        yield deployment


@pytest.mark.parametrize("task_id", PODS)
def test_a_pod_grows_after_an_oom_kill_and_only_then(airflow, task_id):
    from kubernetes.utils import parse_quantity

    had = [[one[kind]["memory"] for kind in ("requests", "limits")] for one in airflow.pods[task_id].values()]
    assert [list(map(parse_quantity, sizes)) for sizes in had] == [
        list(map(parse_quantity, sizes)) for _, *sizes in PODS[task_id]
    ]
    assert airflow.tries(task_id, "pods")[-1].state == "success"


def test_the_try_that_grew_was_deferred_and_resumed(airflow):
    (log,) = airflow.home.glob("logs/*/*/task_id=deferred.load/attempt=2.log")
    assert "Pausing task as DEFERRED" in log.read_text()
    assert log.read_text().count("::group::Pre Execute") == 2


def test_spark_grows_after_running_out_and_only_then(airflow):
    sizes = map(json.loads, (airflow.home / "sizes").read_text().splitlines())
    assert list(sizes) == [["512m", "4096m"], ["1024m", "6144m"], ["1024m", "6144m"]]
    assert airflow.tries("local.aggregate", "spark")[-1].state == "success"
