"""A job that is only out of sight is never failed, and the operator's next try does pick it up."""

import json
import traceback
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import remote_jobs as jobs
from remote_jobs import FAILED, REJECTED, UNWATCHED
from structlog.tracebacks import ExceptionDictTransformer

from retry_ladder import TaskFailure, classifier, signals

pytestmark = pytest.mark.operators

RECONNECTS = "the next try reconnects to the job, which may still finish"
OFFLINE = signals() | classifier()
RESUMABLE = [
    jobs.Databricks,
    jobs.DatabricksSubmit,
    jobs.Glue,
    jobs.Redshift,
    jobs.BigQuery,
    jobs.BigQueryLongQuery,
    jobs.BigQueryLoad,
    jobs.Snowflake,
    jobs.SparkOnYarn,
]
REATTACHING = {jobs.Ecs: "reattach", jobs.Dataproc: "batch_id", jobs.DbtCloud: "reuse_existing_run"}


class State(dict):
    set = dict.__setitem__


@pytest.fixture
def start(tmp_path):
    """Gives a service with that fault. Its `run(**settings)` is one try."""

    def start(kind, fault):
        service, state = stack.enter_context(jobs.serving(kind, tmp_path)), State()

        def run(**settings):
            from airflow.sdk import DAG

            with DAG("jobs"):
                task = service.operator(**settings)
            return task.execute(context_of(task, state))

        service.fault, service.run = fault, run
        return service

    with ExitStack() as stack:
        yield start


def context_of(task, state):
    ti = Mock(dag_id="jobs", task_id="job", run_id="run", map_index=-1, try_number=1, stats_tags={})
    now = datetime.now(UTC)
    run = SimpleNamespace(run_after=now, start_date=now, logical_date=now, run_type="manual")
    return {
        "ti": ti,
        "task": task,
        "task_state_store": state,
        "dag_run": run,
        "logical_date": now,
        "params": {},
    }


def raised(work, **settings):
    with pytest.raises(Exception, match=r".") as caught:
        work(**settings)
    return caught.value


def readings(error, printed=""):
    """Live, from a pasted traceback, and from a log as Airflow writes it."""
    detail = ExceptionDictTransformer(use_rich=False, show_locals=False)(
        (type(error), error, error.__traceback__)
    )
    events = [{"event": line, "logger": "airflow.task.hooks"} for line in printed.splitlines()]
    events.append({"event": "Task failed with exception", "logger": "task", "error_detail": detail})
    texts = printed + "".join(traceback.format_exception(error)), "\n".join(map(json.dumps, events))
    return [TaskFailure.of(error), *map(TaskFailure.from_text, texts)]


def clauses(error, printed=""):
    return [failure._recovers_by_retry for failure in readings(error, printed)]


def is_failed(failure):
    return OFFLINE(failure).map(lambda decision: not decision.should_retry).value_or(False)


@pytest.mark.parametrize("kind", RESUMABLE)
def test_a_refused_poll_is_not_failed_and_the_next_try_reconnects(start, kind):
    service = start(kind, UNWATCHED)
    error = raised(service.run)
    assert clauses(error) == [RECONNECTS] * 3
    assert not any(map(is_failed, readings(error)))
    assert clauses(raised(service.run)) == [RECONNECTS] * 3  # as it reconnects
    service.fault = None
    service.run()
    assert service.submissions == 1


@pytest.mark.parametrize("kind", [*RESUMABLE, *REATTACHING])
@pytest.mark.parametrize("fault", [REJECTED, FAILED])
def test_a_rejected_or_failed_job_is_judged_as_any_error(start, kind, fault):
    service = start(kind, fault)
    assert clauses(raised(service.run)) == [""] * 3
    assert service.was_asked_to_submit


@pytest.mark.parametrize("kind", RESUMABLE)
def test_nothing_reconnects_if_durable_is_off(start, kind):
    service = start(kind, UNWATCHED)
    assert TaskFailure.of(raised(service.run, durable=False))._recovers_by_retry == ""
    assert service.submissions == 1


@pytest.mark.parametrize(("kind", "setting"), REATTACHING.items())
def test_an_operator_that_looks_for_its_job_recovers_only_if_it_is_set_to(start, kind, setting):
    for settings, clause in [({}, RECONNECTS), ({setting: None}, "")]:
        service = start(kind, UNWATCHED)
        assert TaskFailure.of(raised(service.run, **settings))._recovers_by_retry == clause
        assert service.submissions == 1


@pytest.mark.parametrize(("stops", "clause"), [(False, RECONNECTS), (True, "")])
def test_a_log_shows_whether_an_ecs_task_was_left_running(start, capfd, stops, clause):
    error = raised(start(jobs.Ecs, UNWATCHED).run, stop_task_on_failure=stops)
    assert clauses(error, capfd.readouterr().out)[1:] == [clause] * 2


def test_a_refused_log_fetch_would_otherwise_fail_a_glue_job_that_succeeded(start):
    service = start(jobs.Glue, None)
    for failure in readings(raised(service.run, verbose=True)):
        assert RECONNECTS in str(OFFLINE.explain(failure))
        assert is_failed(replace(failure, _recovers_by_retry=""))
    service.run(verbose=True)
    assert service.submissions == 1


@pytest.mark.parametrize(
    ("message", "clause"),
    [
        (
            f"Failed to fetch logs for Glue Job load Run jr_1: (AccessDeniedException) {jobs.DENIED}",
            RECONNECTS,
        ),
        ("Waiter error: max attempts reached", RECONNECTS),
        ("Glue Job load Run jr_1 exited with state: FAILED", ""),
        ("AWS Glue job failed.: Waiter job_complete failed: Waiter encountered a terminal failure state", ""),
    ],
)
def test_a_deferred_glue_job_is_known_by_its_triggers_words(start, message, clause):
    resume = start(jobs.Glue, None).operator(deferrable=True).resume_execution
    event = {"status": "error", "message": message}
    error = raised(resume, next_method="execute_complete", next_kwargs={"event": event}, context={})
    assert clauses(error) == [clause] * 3


def test_a_deferred_glue_job_outlives_its_trigger(start):
    task = start(jobs.Glue, None).operator(deferrable=True)
    error = raised(task.resume_execution, next_method="__fail__", next_kwargs={"error": "crash"}, context={})
    assert TaskFailure.of(error, context={"task": task})._recovers_by_retry == RECONNECTS


def test_a_repaired_run_is_not_failed_and_the_next_try_succeeds(start, capfd):
    service = start(jobs.Databricks, FAILED)
    error = raised(service.run, repair_run=True)
    for failure in readings(error, capfd.readouterr().out):
        assert "the run was repaired" in failure._recovers_by_retry
        assert not is_failed(failure)
        assert is_failed(replace(failure, _recovers_by_retry=""))
    service.run(repair_run=True)
    assert service.submissions == 1


@pytest.mark.parametrize("settings", [{}, {"databricks_repair_reason_new_settings": {"another reason": {}}}])
def test_a_run_that_no_repair_saved_is_failed(start, capfd, settings):
    service = start(jobs.Databricks, FAILED)
    service.repair_helps = False
    error = raised(service.run, repair_run=True, **settings)
    assert all(map(is_failed, readings(error, capfd.readouterr().out)))


@pytest.mark.parametrize(("fault", "clause"), [(UNWATCHED, RECONNECTS), (FAILED, "")])
def test_a_task_of_a_databricks_workflow_watches_the_same_run_again(start, fault, clause):
    from airflow.providers.databricks.operators.databricks import DatabricksNotebookOperator
    from airflow.providers.databricks.operators.databricks_workflow import DatabricksWorkflowTaskGroup
    from airflow.sdk import DAG

    given = start(jobs.Databricks, fault).connect()
    launched = {"conn_id": "remote", "job_id": 1, "run_id": 7}
    notebook = {"notebook_path": "/load", "source": "WORKSPACE", "databricks_task_key": "load"}
    with DAG("jobs"), DatabricksWorkflowTaskGroup(group_id="flow", databricks_conn_id="remote"):
        task = DatabricksNotebookOperator(**notebook, **given)
    task.workflow_run_metadata = launched
    assert (
        TaskFailure.of(raised(task.execute, context=context_of(task, State())))._recovers_by_retry == clause
    )
