"""`[retry_ladder] every_task`, through Airflow's own parser and entry points."""

import os
import subprocess
import sys

import pytest
from airflow.dag_processing.dagbag import DagBag

from retry_ladder import default_ladder, fail_on, spot_check, switchable
from retry_ladder._every_task import ladder_for_every_task

DAGS = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, task
from retry_ladder import fail_on


class Subscribe(BaseOperator):
    def __init__(self, topic, retry_policy=None, **options):
        super().__init__(**options)
        self.topic, self.retry_policy = topic, retry_policy


@task.stub
def in_go(): ...


with DAG("orders"):
    for name, policy in {"own": fail_on(OSError), "bare": None}.items():
        BashOperator(task_id=name, bash_command="true", retry_policy=policy)
        BashOperator.partial(task_id=f"mapped_{name}", retry_policy=policy).expand(bash_command=["true"])
    task(lambda number: number, task_id="decorated").expand(number=[1])
    in_go()
    Subscribe(task_id="subscribe", topic="orders")
    Subscribe.partial(task_id="mapped_subscribe").expand(topic=["orders"])
"""
COVERED = {"bare", "mapped_bare", "decorated"}
LEFT = dict.fromkeys(("own", "mapped_own"), fail_on(OSError))


@pytest.fixture
def policies(tmp_path, monkeypatch):
    def parse(**settings):
        ladder_for_every_task.cache_clear()
        for name, value in settings.items():
            monkeypatch.setenv(f"AIRFLOW__RETRY_LADDER__{name.upper()}", value)
        (tmp_path / "orders.py").write_text(DAGS)
        bag = DagBag(tmp_path / "orders.py")
        assert (bag.import_errors, list(bag.dags)) == ({}, ["orders"])
        return {task.task_id: task.retry_policy for task in bag.dags["orders"].tasks if task.retry_policy}

    return parse


def test_unset_nothing_changes(policies):
    assert policies() == LEFT


@pytest.mark.parametrize(("share", "number"), [("", 0.05), (" 0.2", 0.2), ("0", 0)])
def test_every_task_that_can_take_the_ladder_gets_it(policies, share, number):
    ladder = switchable(spot_check(default_ladder(), number))
    found = policies(every_task="retry_ladder:default_ladder", spot_check=share)
    assert found == LEFT | dict.fromkeys(COVERED, ladder)


@pytest.mark.parametrize(("value", "action"), [(None, "default"), ("live", "fail"), ("off", "default")])
def test_it_starts_in_shadow(policies, monkeypatch, value, action):
    ladder = policies(every_task="retry_ladder:default_ladder", spot_check="0")["bare"]
    if value:
        monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", value)
    assert ladder.evaluate(NameError("name 'rows' is not defined"), 1, 3).action.value == action


def test_a_ladder_in_a_file_keeps_its_own_switch_and_its_dags_stay_there(policies, tmp_path):
    (tmp_path / "ours.py").write_text(
        "from airflow.sdk import DAG\nfrom retry_ladder import *\n"
        "LADDER = switchable(fail_on(KeyError), 'finance')\nwith DAG('other'): pass"
    )
    found = policies(every_task=f"{tmp_path}/ours.py:LADDER")
    assert found["bare"] == switchable(spot_check(fail_on(KeyError)), "finance")


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("true", "'true' is not of the form module:name"),
        ("retry_lader:default_ladder", "No module named 'retry_lader'"),
        ("retry_ladder:default", "retry_ladder has no 'default'"),
        ("os:sep", "os:sep is not a policy"),
        ("{tmp}/exits.py:LADDER", "raised SystemExit"),
    ],
)
def test_a_bad_value_is_named_once_and_breaks_no_dag(policies, tmp_path, caplog, value, named):
    (tmp_path / "exits.py").write_text("raise SystemExit(3)")
    assert policies(every_task=value.format(tmp=tmp_path)) == LEFT
    (line,) = (message for message in caplog.messages if "[retry_ladder] every_task is ignored" in message)
    assert named in line


@pytest.mark.parametrize("share", ["5%", "5", "nan"])
def test_a_bad_share_is_named_and_the_usual_one_applies(policies, caplog, share):
    found = policies(every_task="retry_ladder:default_ladder", spot_check=share)
    assert found["bare"] == switchable(spot_check(default_ladder()))
    assert f"spot_check is ignored, as {share!r} is not a number from 0 to 1" in caplog.text


def airflow_prints(home, *arguments, **settings):
    environment = os.environ | {"AIRFLOW_HOME": str(home), **settings}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


PARSE = """
import sys
from airflow.dag_processing.dagbag import DagBag
tasks = DagBag(sys.argv[1]).dags["plain"].tasks
print([(task.pool, type(task.retry_policy).__name__) for task in tasks], "retry_ladder" in sys.modules)
"""
PLAIN = """
from airflow.sdk import DAG, BaseOperator
with DAG("plain"):
    BaseOperator(task_id="pay"), BaseOperator(task_id="load")
"""
CLUSTER_POLICY = """
def task_policy(task):
    from airflow.sdk import ExceptionRetryPolicy
    task.pool = "ours"
    if task.task_id == "pay" and task.retry_policy is None:
        task.retry_policy = ExceptionRetryPolicy(rules=[])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "policy", "is_loaded"),
    [("", "NoneType", False), ("retry_ladder:default_ladder", "Switch", True)],
)
def test_a_cluster_policy_goes_first_and_unset_nothing_loads(tmp_path, value, policy, is_loaded):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/airflow_local_settings.py").write_text(CLUSTER_POLICY)
    (dags := tmp_path / "plain.py").write_text(PLAIN)
    printed = airflow_prints(tmp_path, "-c", PARSE, dags, AIRFLOW__RETRY_LADDER__EVERY_TASK=value)
    assert printed.splitlines()[-1] == f"[('ours', 'ExceptionRetryPolicy'), ('ours', '{policy}')] {is_loaded}"


@pytest.mark.slow
def test_airflow_lists_the_settings(tmp_path):
    command = "-m airflow config list --section retry_ladder --show-values"
    printed = airflow_prints(tmp_path, *command.split(), AIRFLOW__RETRY_LADDER__EVERY_TASK="ours:LADDER")
    assert printed.split() == ["[retry_ladder]", "every_task", "=", "ours:LADDER", "spot_check", "=", "0.05"]
