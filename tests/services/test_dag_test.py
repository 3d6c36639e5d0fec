"""`dag.test()` writes no log file, so a try's output is recorded as it is printed."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from deployment import AIRFLOW, importable
from printed import DAG_FILE, check_output

pytestmark = pytest.mark.services

MIXED = """\
import os

import airflow.sdk
from airflow.sdk import DAG, ExceptionRetryPolicy, task

from retry_ladder import signals

TERMINAL = os.fstat(1)
POLICIES = {"none": None, "foreign": ExceptionRetryPolicy(rules=[]), "ladder": signals()}
if hasattr(airflow.sdk, "ChainRetryPolicy"):
    POLICIES["chained"] = airflow.sdk.ChainRetryPolicy([signals()])


def report(name):
    print(f"{name} is diverted: {not os.path.samestat(os.fstat(1), TERMINAL)}")


with DAG("mixed") as dag:
    for name, policy in POLICIES.items():
        task(task_id=name, retry_policy=policy)(report)(name)

if __name__ == "__main__":
    dag.test()
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    home = tmp_path_factory.mktemp("dag_test")
    (home / "dags").mkdir()
    shutil.copy(DAG_FILE, home / "dags")
    (home / "dags" / "mixed.py").write_text(MIXED)
    env = os.environ | importable() | {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    env["AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT"] = "600"
    subprocess.run([*AIRFLOW, "db", "migrate"], env=env, check=True)

    def run(stderr, name=DAG_FILE.name):
        for earlier in home.glob("*.json"):
            earlier.unlink()
        command = [sys.executable, home / "dags" / name]
        return home, subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True)

    return run


@pytest.mark.parametrize("stderr", [subprocess.STDOUT, subprocess.PIPE], ids=["together", "apart"])
def test_the_policy_gets_the_output_and_the_terminal_still_does(run, stderr):
    home, done = run(stderr)
    check_output(home)
    assert done.stdout.count("of a long export\n") == 40_000
    assert (done.stderr or done.stdout).count("written to stderr\n") == 2


def test_only_a_task_with_a_ladder_is_recorded(run):
    _, done = run(subprocess.STDOUT, "mixed.py")
    diverted = dict(re.findall(r"(\w+) is diverted: (\w+)", done.stdout))
    assert diverted.pop("chained", "True") == "True"  # Airflow 3.4 has chains
    assert diverted == {"none": "False", "foreign": "False", "ladder": "True"}
