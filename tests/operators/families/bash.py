"""Everyday tools under BashOperator."""

from contextlib import contextmanager

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._loopback import failing_site

BASH = "BashOperator"
FETCH = "curl --fail --silent --show-error"
COMMANDS = {
    Case("bash_unavailable", BASH, "curl gets a 503", RETRY, "returned error: 503"): f"{FETCH} $SITE/503",
    Case("bash_missing_module", BASH, "a script imports what is not installed", FAIL, "No module named"): (
        "echo 'import orders_sdk' > load.py; python load.py"
    ),
    Case("bash_silent", BASH, "no cause is printed", LEFT_TO_THE_TASK, logged="exit code 3"): (
        "echo 'Loading with timeout=30'; exit 3"
    ),
}
CASES = list(COMMANDS)


def tasks():
    from airflow.providers.standard.operators.bash import BashOperator

    for case, command in COMMANDS.items():
        BashOperator(task_id=case.name, bash_command=command)


@contextmanager
def serving(folder):
    with failing_site() as site:
        yield Setup(environment={"SITE": site})
