"""Runs and statements in Databricks."""

import pytest
from remote_failures import CAPTURED, FAIL, LEFT, RETRY, assert_judged, written

WORKLOAD = "Task load failed with message: Workload failed, see run output for details."
BUG = "NameError: name 'rows' is not defined"
CONFLICT = "ConcurrentAppendException: Files were added to the root of the table by a concurrent update."
SPOT = "Cluster '0101-123456-abcd1234' was terminated. Reason: SPOT_INSTANCE_TERMINATION (CLOUD_FAILURE)."


def run(*errors, reason=WORKLOAD):
    state = {"life_cycle_state": "INTERNAL_ERROR", "result_state": "FAILED", "state_message": reason}
    tasks = [{"task_key": "load", "run_id": 8, "error": error} for error in errors]
    return written(f"load failed with terminal state: {state} and with the errors {tasks}")


@pytest.mark.parametrize(
    ("case", "action", "shows"),
    [
        (CAPTURED["databricks"], FAIL, BUG),
        (CAPTURED["databricks_deferred"], FAIL, BUG),
        (CAPTURED["databricks_cancelled"], LEFT, ""),
        (CAPTURED["databricks_503"], RETRY, "503"),
        (run(), LEFT, ""),
        (run(WORKLOAD), LEFT, ""),
        (run("Py4JJavaError: An error occurred while calling o412.save."), LEFT, ""),
        (run("Library installation failed for library due to user error. No matching version"), LEFT, ""),
        (run(reason=SPOT), RETRY, "was terminated"),
        (run(WORKLOAD, reason=SPOT), RETRY, "was terminated"),
        (
            run(reason="Skipping this run: the limit of 1 maximum concurrent runs has been reached."),
            RETRY,
            "",
        ),
        (run(BUG, CONFLICT), RETRY, "Files were added"),
        (run(BUG, WORKLOAD), LEFT, ""),
        (run(BUG, "ImportError: " + "x " * 100_000, CONFLICT), LEFT, ""),  # the last is cut off
        (
            written(f"Task failed. Final state FAILED. Reason: {WORKLOAD}. Errors: {[{'error': BUG}]}"),
            FAIL,
            BUG,
        ),
        (written(f"Databricks job failed with state INTERNAL_ERROR. Message: {SPOT}. Errors: []"), RETRY, ""),
        (written("Task failed. Final state TIMEDOUT. Reason: Run timed out. Errors: []"), LEFT, ""),
        (written("API requests to Databricks failed 3 times. Giving up."), RETRY, "Giving up"),
        (
            written(
                "load failed with terminal state: FAILED and with the error code BAD_REQUEST and error "
                "message [PARSE_SYNTAX_ERROR] Syntax error at or near 'form'. SQLSTATE: 42601"
            ),
            FAIL,
            "PARSE_SYNTAX_ERROR",
        ),
    ],
)
def test_each_failed_task_counts(case, action, shows):
    assert_judged(case, action, shows)


def test_an_earlier_providers_wording():
    message = run()["chain"][0]["message"].replace(WORKLOAD, "").replace("errors []", f"error {BUG}")
    assert_judged(written(message), FAIL, BUG)
