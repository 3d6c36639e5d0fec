"""Dataproc, Dataflow, Cloud Run and BigQuery."""

import pytest
from remote_failures import CAPTURED, FAIL, LEFT, RETRY, assert_judged, changed, live, written

TRACEBACK = ["Traceback (most recent call last):", '  File "job.py", line 3, in <module>', "NameError: rows"]
EXITED = "Task load-x7k2p-task0 failed with exit code: 3 and message: The container exited with an error."


def batch(reason):
    return written(f"Batch job load failed with error: {reason}.\nDriver logs: https://example.com/load")


def operation(code, reason, output=()):
    return written(f"Operation failed with error code [{code}] and error message [{reason}]", output=output)


def bigquerys(reason, message):
    result = {"reason": reason, "message": message}
    return written(f"BigQuery job airflow_etl_load failed: {result}")


@pytest.mark.parametrize(
    ("case", "action", "shows"),
    [
        (CAPTURED["dataproc"], LEFT, ""),
        (CAPTURED["dataproc_message"], FAIL, "'rows' is not defined"),
        (CAPTURED["dataproc_deferred"], FAIL, "'rows' is not defined"),
        (changed(CAPTURED["dataproc_message"], "Job failed:", "Job was cancelled:"), LEFT, ""),
        (written("Job failed:\n5b1c0a9e-7f43"), LEFT, ""),
        (batch("Task not found"), RETRY, "Task not found"),
        (batch("Job failed with message [SystemExit: 1]. Additional details can be found at: x"), LEFT, ""),
        (batch("Job failed with message [java.lang.ClassNotFoundException: etl.Load]"), FAIL, "etl.Load"),
        (
            written(
                "Google Cloud Dataflow job access-denied is in an unexpected terminal state: "
                "JOB_STATE_FAILED, expected terminal state: JOB_STATE_DONE"
            ),
            LEFT,
            "",
        ),
        (written("Dataflow job with id 2026-03-01_00_00_00-404 has failed its execution"), LEFT, ""),
        (written("Apache Beam process failed with return code 1", output=TRACEBACK), FAIL, "NameError"),
        (written("Some tasks failed execution"), LEFT, ""),
        (written("Some tasks failed execution", output=TRACEBACK), FAIL, "NameError"),
        (operation(10, EXITED), LEFT, ""),
        (operation(10, EXITED, TRACEBACK), FAIL, "NameError"),
        (operation(13, "Internal error running task."), RETRY, "Internal error"),
        (bigquerys("invalidQuery", "Unrecognized name: totl at [1:8]"), FAIL, "totl"),
        (bigquerys("backendError", "Error encountered during execution."), RETRY, "backendError"),
        (bigquerys("stopped", "Job execution was cancelled: User requested cancellation"), LEFT, ""),
    ],
)
def test_a_jobs_status(case, action, shows):
    assert_judged(case, action, shows)


def test_a_failed_cloud_run_task_is_no_conflict():
    case = written(f"409 {EXITED}")
    case["chain"].append({"link": "context", "type": "Aborted", "message": "StatusCode.ABORTED"})
    assert_judged(case, LEFT)
    assert (live(case).exit_code, live(case).http_status) == (3, None)
