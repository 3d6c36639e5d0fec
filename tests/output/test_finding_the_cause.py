"""Which line of a job's output decides, behind a wrapper that only gives an exit code."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from airflow.sdk.exceptions import AirflowException
from hypothesis import given, settings
from hypothesis import strategies as st

from retry_ladder import TaskFailure, classifier, confidence_gate, gated_by, signals

LADDER = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
BASH = AirflowException("Bash command failed. The command returned a non-zero exit code 1.")


def cases():
    for case in Path(__file__).with_name("job_outputs.txt").read_text().split("\n=== ")[1:]:
        heading, _, output = case.partition("\n")
        answer, shown, about = map(str.strip, heading.split("|"))
        yield pytest.param(output, answer, shown, id=about)


def judged(output, exception=BASH):
    trace = LADDER.explain(replace(TaskFailure.of(exception), output=output))
    assert "crashed" not in {step.outcome for step in trace.steps}, trace
    decision = trace.decision.value_or(None)
    return (
        ("default", "")
        if decision is None
        else ("retry" if decision.should_retry else "fail", decision.reason)
    )


@pytest.mark.parametrize(("output", "answer", "shown"), list(cases()))
def test_the_error_that_ended_the_job_decides(output, answer, shown):
    action, reason = judged(output)
    assert action != "fail" if answer == "not fail" else action == answer, reason
    assert shown in reason


@pytest.mark.parametrize(
    ("code", "answer", "shown"),
    [
        ("import socket; socket.create_connection(('127.0.0.1', 9))", "retry", "ConnectionRefusedError"),
        ("import pandsa", "fail", "No module named 'pandsa'"),
        ("print('loaded 3 rows'); print(rowz)", "fail", "name 'rowz' is not defined"),
        ("import warnings; warnings.warn('connection timed out'); exit(1)", "default", ""),
        ("import sys; sys.exit('HTTP Error 503: Service Unavailable')", "retry", "503"),
    ],
)
def test_a_real_python_that_fails(code, answer, shown):
    run = subprocess.run(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    action, reason = judged(run.stdout)
    assert action == answer
    assert shown in reason


@pytest.mark.parametrize(
    "fallout",
    [
        UnboundLocalError("cannot access local variable 'rows' where it is not associated with a value"),
        TypeError("'NoneType' object is not iterable"),
        KeyError("results"),
    ],
)
def test_a_tasks_own_bug_after_a_swallowed_outage_is_not_failed(fallout):
    assert judged("request failed: 500 Server Error: Internal Server Error", fallout)[0] != "fail"


def test_a_telling_exception_outweighs_the_output():
    assert judged("SyntaxError: invalid syntax", ConnectionResetError())[0] == "retry"
    assert judged("ERROR Connection refused", ModuleNotFoundError("No module named 'pandsa'"))[0] == "fail"


@pytest.mark.parametrize("code", [137, 143, 124, -9])
def test_a_killed_job_is_not_failed_for_what_it_printed(code):
    killed = AirflowException(f"Bash command failed. The command returned a non-zero exit code {code}.")
    assert judged("NameError: name 'rows' is not defined", killed)[0] != "fail"


def test_the_reason_quotes_the_line_without_its_secret():
    action, reason = judged("psql: error: postgresql://etl:hunter2-secret@db/shop: Connection refused")
    assert action == "retry"
    assert reason.endswith("in: psql: error: postgresql://etl:***@db/shop: Connection refused")


LINES = [line for case in cases() for line in case.values[0].splitlines()]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=12))
def test_whatever_came_before_a_job_that_ends_in_an_outage_is_not_failed(lines):
    ending = (
        'Traceback (most recent call last):\n  File "job.py", line 1\nConnectionResetError: reset by peer'
    )
    assert judged("\n".join([*lines, "", ending]))[0] != "fail"
