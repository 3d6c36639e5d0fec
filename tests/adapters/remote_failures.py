"""What real operators raised and logged against loopback servers, live and as a log.

The wrappers in remote_failures.json are the providers' own. What the services say in them was scripted.
"""

import json
from dataclasses import replace
from pathlib import Path

from retry_ladder import TaskFailure, classifier, confidence_gate, gated_by, signals
from retry_ladder._reading.adapters import job_behind

OFFLINE = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
RETRY, FAIL, LEFT = "retry", "fail", "left to the task"
CAPTURED = json.loads(Path(__file__).with_suffix(".json").read_text())


def written(message, name="AirflowException", output=()):
    """A case like the captured ones, from a wording in a provider's source."""
    return {"chain": [{"link": "raised", "type": name, "message": message}], "output": list(output)}


def changed(case, old, new):
    """Both must be free of quotes, as a dump escapes those."""
    text = json.dumps(case)
    assert old in text
    return json.loads(text.replace(old, new))


def exception_of(case):
    outer = None
    for error in reversed(case["chain"]):
        exception = type(error["type"], (Exception,), {})(error["message"])
        exception.last_response = error.get("last_response")
        if outer:
            setattr(exception, f"__{outer[0]}__", outer[1])
        outer = error["link"], exception
    return exception


def live(case):
    return replace(TaskFailure.of(exception_of(case)), output="\n".join(case["output"]))


def from_log(case):
    detail = [
        {"exc_type": error["type"], "exc_value": error["message"], "is_cause": error["link"] == "cause"}
        for error in case["chain"]
    ]
    events = [{"level": "info", "event": line, "logger": "airflow.task.hooks"} for line in case["output"]]
    events += [
        {"level": "error", "event": "Task failed with exception", "logger": "task", "error_detail": detail}
    ]
    lines = (json.dumps({"timestamp": "2026-03-01T00:00:00Z", **event}) for event in events)
    return TaskFailure.from_text("\n".join(lines))


def verdict(failure):
    """The action, and the reason."""
    trace = OFFLINE.explain(failure)
    assert "crashed" not in str(trace)
    decision = trace.decision.value_or(None)
    return (LEFT, "") if decision is None else (RETRY if decision.should_retry else FAIL, decision.reason)


def assert_judged(case, action, shows=""):
    for failure in (live(case), from_log(case)):
        assert job_behind(failure) is not None
        found, reason = verdict(failure)
        assert found == action, reason
        assert shows in reason
