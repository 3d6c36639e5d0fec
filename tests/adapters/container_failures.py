"""A container operator's failure in each form that it is read in: live, and from a log of Airflow 3 or 2."""

import json
import traceback
from dataclasses import replace
from typing import NamedTuple

from hypothesis import strategies as st
from support import raised, recording_model

from retry_ladder import TaskFailure, classifier, confidence_gate, gated_by, llm, signals

RETRY, FAIL, LEFT = "retry", "fail", "left to the task"
OFFLINE = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
HARMLESS = "Loading orders with timeout=30\nprocessed 12 files"
_FRAME = 'Traceback (most recent call last):\n  File "/app/load.py", line 30, in <module>\n    load()\n'
TRANSIENT = f"{HARMLESS}\n{_FRAME}ConnectionResetError: [Errno 104] Connection reset by peer"
PERMANENT = f"{HARMLESS}\n{_FRAME}NameError: name 'rowz' is not defined"
SECRET = "tr0ub4dor-horse-staple"

# What a user may put in a variable or a command, with all that could pass for a status.
TEXTS = st.lists(
    st.text(max_size=8)
    | st.sampled_from(
        [
            *"'\"{}[]():,\\\n ",
            "Connection refused",
            "NameError: name 'x' is not defined",
            "exit code 137",
            "HTTP 503",
            "OOMKilled",
            "\nremote_pod: ",
            " remote_pod: ",
            " status={'reason': 'Evicted'}",
            "\n 'status': {'reason': 'Evicted'}}",
            "'statusReason': 'Host EC2 (instance i-1) terminated.'",
            "'stopCode': 'SpotInterruption', 'exitCode': 137",
            "manifest unknown",
        ]
    ),
    max_size=6,
).map("".join)
NAMES = st.lists(
    st.sampled_from(
        ["timeout", "evicted", "invalid", "not-found", "503", "404", "toomanyrequests", "eof", "x7k"]
    ),
    min_size=1,
    max_size=3,
).map("-".join)


class Verdict(NamedTuple):
    action: str
    reason: str
    exit_code: int | None


def error(message, name="AirflowException", during=None):
    made = raised(type(name, (Exception,), {})(message))
    made.__context__ = during
    return made


def live(exception, output=""):
    return replace(TaskFailure.of(exception), output=output)


def verdict_of(failure):
    decision = OFFLINE(failure).value_or(None)
    if decision is None:
        return Verdict(LEFT, "", failure.exit_code)
    return Verdict(RETRY if decision.should_retry else FAIL, decision.reason, failure.exit_code)


def verdict(exception, output=""):
    """The one that every form gets."""
    logs = (write(exception, output.splitlines()) for write in (_airflow_3_log, _airflow_2_log))
    first, *others = map(verdict_of, [live(exception, output), *map(TaskFailure.from_text, logs)])
    assert others == [first, first]
    return first


def prompt_for(exception):
    model, prompts = recording_model()
    llm(model=model, include_traceback=True)(TaskFailure.of(exception))
    return prompts[0]


def _airflow_3_log(exception, lines):
    chain = []
    while exception:
        chain.append({"exc_type": type(exception).__name__, "exc_value": str(exception), "is_cause": False})
        exception = exception.__context__
    events = [{"level": "info", "event": line, "logger": "airflow.task.operators.Some"} for line in lines]
    events += [
        {"level": "error", "event": "Task failed with exception", "logger": "task", "error_detail": chain}
    ]
    return "\n".join(json.dumps({"timestamp": "2026-01-01T00:00:00Z"} | event) for event in events)


def _airflow_2_log(exception, lines):
    time = "[2024-01-01T00:00:00.000+0000]"
    failed = f"{time} {{taskinstance.py:2905}} ERROR - Task failed with exception"
    printed = (f"{time} {{pod_manager.py:468}} INFO - {line}" for line in lines)
    return "\n".join([*printed, failed, "".join(traceback.format_exception(exception))])
