import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

DAG_FILE = """
from airflow.sdk import BaseOperator, Context, ExceptionRetryPolicy, RetryPolicy
from retry_ladder import *

@lift
def mine(failure: TaskFailure) -> Option[Decision]:
    return Some(Decision.retry(5)) if failure.http_status == 409 else Nothing

def tell(context: Context) -> None:
    print(decision_of(context).map(lambda decision: decision.reason))

ladder = (
    ExceptionRetryPolicy([])
    | mine
    | gated_by(classifier("decider"), confidence_gate(0.8, fail=0.95))
    | with_timeout(redactor() >> truncator(2000) >> llm("llm"), 5)
    | when(lambda failure: failure.try_number > 1, retry_on(OSError, "vendor.Error", delay=10))
)
policies: list[RetryPolicy] = [ladder, default_ladder(), ClassifierRetryPolicy("c", fallback_policy=ladder)]
limited = until(at_most(keep_window(confirmed(ladder, unless=is_certain)), 2, {"network": 5}), 7200)
BaseOperator(task_id="load", retry_policy=switchable(spot_check(limited)), on_failure_callback=tell)
unfinished: RetryPolicy = redactor() >> truncator()
"""


def test_a_users_dag_file_passes_strict_mypy_and_an_unfinished_ladder_does_not(tmp_path):
    (dag := tmp_path / "dag.py").write_text(DAG_FILE)
    # Silent about our own files, as mypy is for a user who has them in site-packages.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--no-error-summary", dag]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    error, *others = done.stdout.splitlines()
    assert not others
    assert f"dag.py:{len(DAG_FILE.splitlines())}: error: Incompatible types in assignment" in error
