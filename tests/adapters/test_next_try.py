"""What is done about a failure that the next try recovers from. tests/operators has the real providers."""

import json
import pickle
import traceback
from dataclasses import replace

import pytest
from airflow.sdk import BaseOperator, ResumableJobMixin

from retry_ladder import TaskFailure, classifier, fail_on, lift, redactor, signals, truncator

RECONNECTS = "the next try reconnects to the job, which may still finish"
DENIED = PermissionError(13, "Permission denied: password=hunter2-secret")


class TeamsJob(ResumableJobMixin, BaseOperator):
    breaks_in = error = None

    def execute(self, context):
        return self.execute_resumable(context)

    def reach(self, step):
        if step == self.breaks_in:
            raise self.error

    def submit_job(self, context):
        self.reach("submit_job")
        return "job-1"

    def poll_until_complete(self, external_id, context):
        self.reach("poll_until_complete")

    def get_job_result(self, external_id, context):
        self.reach("get_job_result")

    get_job_status = is_job_active = is_job_succeeded = None


def broken(step, error=DENIED, **settings):
    task = TeamsJob(task_id="job", **settings)
    task.breaks_in, task.error = step, type(error)(*error.args)
    with pytest.raises(type(error)) as caught:
        task.execute({})
    return caught.value


def as_log_view(error):
    frames = traceback.extract_tb(error.__traceback__)
    lines = (f'File "{frame.filename}", line {frame.lineno} in {frame.name}' for frame in frames)
    head = f"[2026-01-05 06:00:00] ERROR - Task failed with exception\n{type(error).__name__}: {error}"
    return "\n\n".join([head, *lines])


@pytest.mark.parametrize(
    ("step", "clause"),
    [("submit_job", ""), ("poll_until_complete", RECONNECTS), ("get_job_result", RECONNECTS)],
)
def test_any_resumable_operator_is_known_live_and_from_text(step, clause):
    error = broken(step)
    texts = "".join(traceback.format_exception(error)), as_log_view(error)
    failures = [TaskFailure.of(error), *map(TaskFailure.from_text, texts)]
    assert [failure._recovers_by_retry for failure in failures] == [clause] * 3


def test_it_is_known_behind_an_error_of_a_subclass():
    wrapper = RuntimeError("the load failed")
    wrapper.__cause__ = broken("poll_until_complete")
    assert TaskFailure.of(wrapper)._recovers_by_retry == RECONNECTS


def test_nothing_reconnects_if_durable_is_off():
    assert TaskFailure.of(broken("poll_until_complete", durable=False))._recovers_by_retry == ""


@pytest.mark.parametrize("rung", [signals(), classifier()], ids=repr)
def test_an_offline_rung_abstains_in_place_of_a_fail_and_still_retries(rung):
    failure = TaskFailure.of(broken("poll_until_complete", NameError("name 'rows' is not defined")))
    assert not rung(replace(failure, _recovers_by_retry="")).unwrap().should_retry
    trace = rung.explain(failure)
    assert trace.decision.value_or(None) is None
    assert RECONNECTS in str(trace)
    cut_off = TaskFailure.of(
        broken("poll_until_complete", ConnectionResetError(104, "Connection reset by peer"))
    )
    assert rung(cut_off).unwrap().should_retry


def test_an_authors_own_rule_stands():
    assert fail_on(PermissionError).evaluate(broken("poll_until_complete"), 1, 3).action.name == "FAIL"


def test_it_survives_a_redactor_a_truncator_and_a_pickle():
    failure, seen = TaskFailure.of(broken("poll_until_complete")), []
    (redactor() >> truncator(40) >> lift(seen.append))(failure)
    assert "hunter2" not in seen[0].message
    assert seen[0]._recovers_by_retry == pickle.loads(pickle.dumps(failure))._recovers_by_retry == RECONNECTS


@pytest.mark.parametrize("frames", [None, 3, "text", [None, 3, {}, {"name": [], "filename": 1}]])
def test_odd_frames_in_a_log_show_nothing(frames):
    detail = [{"exc_type": "KeyError", "exc_value": "'id'", "frames": frames}]
    event = {"event": "Task failed with exception", "logger": "task", "error_detail": detail}
    failure = TaskFailure.from_text(json.dumps(event))
    assert (failure.exception_type, failure._recovers_by_retry) == ("KeyError", "")


@pytest.mark.parametrize(
    ("message", "recovers"),
    [
        ("Watcher producer task 'dbt' failed before reporting results for model 'model.shop.orders'.", True),
        (
            "The dbt build command failed in producer task. Please check the log of task dbt for details.",
            True,
        ),
        ("Model 'model.shop.orders' finished with status 'error'", False),
    ],
)
def test_a_watchers_consumer_recovers_if_its_model_never_ran(message, recovers):
    assert bool(TaskFailure.from_text(f"AirflowException: {message}")._recovers_by_retry) == recovers
