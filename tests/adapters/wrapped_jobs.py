"""Failures made of an operator's message and what its job printed."""

from dataclasses import replace
from pathlib import Path

from airflow.sdk.exceptions import AirflowException

from retry_ladder import TaskFailure, classifier, confidence_gate, gated_by, signals
from retry_ladder._redaction import without_colours

BASH_FAILED = "Bash command failed. The command returned a non-zero exit code {}."
LADDER = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))


def captured(name):
    """From dbt 1.11 on Postgres 15, Cosmos 1.15 and Spark 4.3. Only the paths were changed."""
    return (Path(__file__).parent / "captured" / f"{name}.txt").read_text()


def failure(raised, output=""):
    exception = AirflowException(raised) if isinstance(raised, str) else raised
    return replace(TaskFailure.of(exception), output=without_colours(output))


def verdict(failed):
    """Its action, or None, and its reason."""
    trace = LADDER.explain(failed)
    assert "crashed" not in str(trace), trace
    decision = trace.decision.value_or(None)
    return (None, "") if decision is None else ("retry" if decision.should_retry else "fail", decision.reason)


def assert_decides(failed, action, shows=""):
    decided, reason = verdict(failed)
    assert decided == action, reason
    assert shows in reason
