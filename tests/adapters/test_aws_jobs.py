"""AWS's waiters, Glue, EMR, Athena, Lambda, Step Functions and Redshift's Data API."""

import json

import pytest
from remote_failures import (
    CAPTURED,
    FAIL,
    LEFT,
    RETRY,
    assert_judged,
    changed,
    exception_of,
    from_log,
    live,
    verdict,
    written,
)

from retry_ladder import TaskFailure

TERMINAL = 'Waiter done failed: Waiter encountered a terminal failure state: For expression "State"'


@pytest.mark.parametrize(
    ("name", "action", "shows"),
    [
        ("glue", LEFT, ""),
        ("glue_stopped", LEFT, ""),
        ("glue_verbose", FAIL, "No module named 'polars'"),
        ("glue_deferred", FAIL, "No module named 'polars'"),
        ("emr_step_unknown", LEFT, ""),
        ("emr_step_throttled", RETRY, "SlowDown"),
        ("emr_cluster_deferred", RETRY, "internal error"),
        ("emr_sensor", LEFT, ""),
        ("serverless", FAIL, "No module named 'polars'"),
        ("serverless_slow", LEFT, ""),
        ("serverless_denied", FAIL, "is not authorized"),
        ("athena_deferred", RETRY, "HIVE_CANNOT_OPEN_SPLIT"),
        ("lambda_boom", LEFT, ""),
        ("lambda_imports", FAIL, "No module named 'polars'"),
        ("steps_deferred", FAIL, "'rows' is not defined"),
        ("redshift", RETRY, "Serializable isolation violation"),
    ],
)
def test_captured(name, action, shows):
    assert_judged(CAPTURED[name], action, shows)


@pytest.mark.parametrize(("name", "action"), [("emr_step_throttled", RETRY), ("serverless", FAIL)])
def test_a_waiters_last_response_is_enough(name, action):
    assert verdict(TaskFailure.of(exception_of(CAPTURED[name])))[0] == action


def test_botocores_own_waiter_logs_nothing():
    case = CAPTURED["emr_cluster"]
    action, reason = verdict(live(case))
    assert action == RETRY
    assert "market price" in reason
    assert verdict(from_log(case))[0] == LEFT
    assert verdict(live(changed(case, "INSTANCE_FAILURE", "USER_REQUEST")))[0] == LEFT


def test_a_users_own_fields_are_no_reasons():
    case = changed(CAPTURED["emr_step_unknown"], "'Jar':", "'Properties': {'Reason': 'SlowDown'}, 'Jar':")
    assert_judged(case, LEFT)


def test_lines_after_a_waiters_own_are_not_its_status():
    output = ["Job failed: FAILED", "Deleting the cluster: AccessDenied"]
    assert_judged(written(f"Job failed: {TERMINAL}", output=output), LEFT)


def test_athenas_word_that_a_query_may_be_retried_is_what_counts():
    assert verdict(live(changed(CAPTURED["athena_deferred"], "True", "False")))[0] != RETRY


@pytest.mark.parametrize(
    ("status", "action"),
    [
        ("FAILED", LEFT),
        ("TIMEOUT", LEFT),
        ("FAILED - Command failed with exit code 1", LEFT),
        ("FAILED - Error Category: UNCLASSIFIED_ERROR; An error occurred while calling o98.save.", LEFT),
        ("FAILED - An error occurred while calling o93.load. The connection attempt failed.", RETRY),
        ("FAILED - Internal service error", RETRY),
        ("FAILED - java.lang.OutOfMemoryError: Java heap space", LEFT),
        ("FAILED - States.Timeout", LEFT),
        ('FAILED - States.TaskFailed - {"Command": ["ImportError"], "StatusReason": "Task failed"}', LEFT),
        ("['FAILED', 'CANCELLED'] - [{'Reason': 'Unknown Error.', 'Message': 'Connection refused'}]", RETRY),
        ("TERMINATED - {'Code': 'BOOTSTRAP_FAILURE', 'Message': 'No such file or directory'}", LEFT),
    ],
)
def test_a_triggers_status(status, action):
    told = f"Job failed: {status}\n{TERMINAL}"
    event = {"status": "error", "message": told}
    assert_judged(written(f"Error while running job: {event}"), action)
    assert_judged(written(told), action)  # as earlier providers' triggers raised it


def lambdas(kind, message):
    payload = json.dumps({"errorType": kind, "errorMessage": message})
    return written(str(("Lambda function execution resulted in error", {"Payload": payload})), "ValueError")


def athenas(reason, state="FAILED"):
    return written(f"Final state of Athena job is {state}, query_execution_id is 5b1c. Error: {reason}")


@pytest.mark.parametrize(
    ("case", "action"),
    [
        (written("EMR Serverless job failed or timed out in deferrable mode"), LEFT),
        (written("EMR Serverless job failed: Connection reset by peer"), RETRY),
        (
            written("EMR job failed: for code: INSTANCE_FAILURE with message All slaves were terminated"),
            RETRY,
        ),
        (written("EMR job failed: for code: STEP_FAILURE with message Shut down as step failed"), LEFT),
        (written("Error in glue job: {'status': 'error', 'run_id': 'jr_1'}"), LEFT),
        (written("Exiting Job jr_1 Run State: TIMEOUT"), LEFT),
        (written("('Exiting Job %s Run State: %s', 'jr_1', 'FAILED')"), LEFT),
        (written("Waiter ObjectExists failed: Max attempts exceeded", "WaiterError"), LEFT),
        (written("Step Function sensor failed. State Machine Output: None"), LEFT),
        (athenas("COLUMN_NOT_FOUND: line 1:8: Column 'totl' cannot be resolved"), FAIL),
        (athenas("[ErrorCode: INTERNAL_ERROR_QUERY_ENGINE] Amazon Athena had an internal error"), RETRY),
        (athenas("Query exhausted resources at this scale factor"), LEFT),
        (athenas("None", "CANCELLED"), LEFT),
        (lambdas("Sandbox.Timedout", "Error: Task timed out after 3.00 seconds"), RETRY),
        (lambdas("Runtime.ExitError", "Error: Runtime exited with error: signal: killed"), LEFT),
        (lambdas("NameError", "name 'timeout' is not defined"), FAIL),
        (written("Statement 5b1c terminated with status ABORTED. Response details: {'Id': '5b1c'}"), LEFT),
        (written("context: {'ds': 'AccessDenied'}, error message: load failed"), LEFT),
        (written(f"context: {{}}, error message: {CAPTURED['redshift']['chain'][0]['message']}"), RETRY),
    ],
)
def test_other_wordings(case, action):
    assert_judged(case, action)


@pytest.mark.parametrize(
    ("printed", "code", "action"),
    [
        ("ImportError: cannot import name 'fit' from 'models'", 1, FAIL),
        ("ImportError: cannot import name 'fit' from 'models'", 137, LEFT),
        ("ConnectionResetError: [Errno 104] Connection reset by peer", 1, RETRY),
        ("", 1, LEFT),
    ],
)
def test_a_sagemaker_script_is_judged_without_its_command(printed, code, action):
    message = (
        f"SageMaker job failed because AlgorithmError: ExecuteUserScriptError:\nExitCode {code}\n"
        f'ErrorMessage "{printed}"\nCommand "python train.py --timeout 30 --invalid drop", exit code: {code}'
    )
    assert_judged(written(message), action)
