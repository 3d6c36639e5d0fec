"""Spark's failures, from what spark-submit and spark-sql printed and what their hooks raised."""

import pytest
from wrapped_jobs import assert_decides, captured, failure, verdict

SUBMITTED = {
    "bad_cast": ("fail", "CAST_INVALID_INPUT"),
    "bad_sql": ("fail", "PARSE_SYNTAX_ERROR"),
    "jvm_refused": ("retry", "Connection refused"),
    "no_class": ("fail", "com.shop.Load"),
    "silent": (None, ""),
    "worker_import": ("fail", "No module named 'orders_sdk'"),
}
QUERIED = {"sql_refused": ("retry", "Connection refused"), "sql_syntax": ("fail", "PARSE_SYNTAX_ERROR")}
YARN = "YARN application application_1700000000000_0404 ended with "


def raised(name):
    return captured(f"spark/{name}.raised")


@pytest.mark.parametrize("name", SUBMITTED | QUERIED)
def test_a_job_is_judged_by_its_root_cause(name):
    assert_decides(failure(raised(name), captured(f"spark/{name}")), *(SUBMITTED | QUERIED)[name])


@pytest.mark.parametrize("name", SUBMITTED)
def test_the_tail_in_the_message_is_enough_where_it_reaches_the_cause(name):
    action, shows = SUBMITTED[name]
    assert_decides(failure(raised(name)), *((None, "") if name == "jvm_refused" else (action, shows)))


@pytest.mark.parametrize("name", SUBMITTED | QUERIED)
def test_the_command_and_the_query_decide_nothing(name):
    assert_decides(failure(raised(name).partition("\nLast spark-submit output:")[0]), None)


def test_a_killed_worker_is_not_failed():
    assert verdict(failure(raised("worker_killed"), captured("spark/worker_killed")))[0] != "fail"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (raised("silent"), 3),
        (raised("sql_syntax"), 1),
        ("Cannot execute: spark-submit a.py. Error code is: 0. Kubernetes spark exit code is: 137", 137),
        ("Spark application spark-1f failed (phase=Failed exit_code=143 reason=Error)", 143),
        (f"{YARN}state: FAILED, final status: FAILED. AM Container exited with  exitCode: -104", -104),
    ],
    ids=range(5),
)
def test_the_exit_code_is_the_drivers(message, code):
    assert failure(message).exit_code == code


@pytest.mark.parametrize(
    ("message", "action"),
    [
        (f"{YARN}state: FINISHED, final status: FAILED", None),
        (f"{YARN}final status: FAILED", None),
        (f"{YARN}final status: FAILED\nDiagnostics: Container released on a *lost* node", "retry"),
        (f"{YARN}final status: FAILED\nDiagnostics: x\njava.lang.ClassNotFoundException: shop.Load", "fail"),
        ("Spark application spark-1f failed (phase=Failed exit_code=1 reason=Error)", None),
        ("Spark application spark-1f reported Unknown phase 3 times consecutively (the pod's state", "retry"),
        ("Driver driver-20260105-0401 exited with status FAILED", None),
        ("No driver id is known: something went wrong when executing the spark submit command", None),
    ],
)
def test_an_application_followed_through_its_cluster(message, action):
    assert_decides(failure(RuntimeError(message)), action)


@pytest.mark.parametrize(
    "message",
    [
        f"{YARN}state: KILLED, final status: KILLED",
        "Spark application spark-1f failed (phase=Failed exit_code=1 reason=OOMKilled)",
        "Driver driver-20260105-0401 exited with status KILLED",
    ],
)
def test_a_driver_that_was_stopped_is_not_failed_on_what_it_printed(message):
    assert_decides(failure(RuntimeError(message), captured("spark/bad_sql")), None)
