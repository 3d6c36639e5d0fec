"""`dag.test()` writes no log file, so a try's output is recorded as it is printed."""

import os
import shutil
import subprocess
import sys

import pytest
from deployment import AIRFLOW, importable
from printed import DAG_FILE, check_output

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    home = tmp_path_factory.mktemp("dag_test")
    (home / "dags").mkdir()
    dag_file = shutil.copy(DAG_FILE, home / "dags")
    env = os.environ | importable() | {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    subprocess.run([*AIRFLOW, "db", "migrate"], env=env, check=True)

    def run(stderr):
        for earlier in home.glob("*.json"):
            earlier.unlink()
        command = [sys.executable, dag_file]
        return home, subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True)

    return run


@pytest.mark.parametrize("stderr", [subprocess.STDOUT, subprocess.PIPE], ids=["together", "apart"])
def test_the_policy_gets_the_output_and_the_terminal_still_does(run, stderr):
    home, done = run(stderr)
    check_output(home)
    assert done.stdout.count("of a long export\n") == 40_000
    assert (done.stderr or done.stdout).count("written to stderr\n") == 2
