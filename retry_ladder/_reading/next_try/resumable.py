"""Operators on Airflow's ResumableJobMixin, which store a job's ID so that the next try can reconnect.

Once the job is submitted, any error is taken for one of watching it, unless it is known as the job's own.
So an operator that is unknown here keeps its retries.
"""

from .databricks import WAITS
from .failed_try import RECONNECTS, FailedTry
from .stacks import Stack

_AFTER_SUBMISSION = {"get_job_status", "poll_until_complete", "get_job_result"}
# Where a provider raises on seeing that the job has ended, and its words if it raises other errors there too.
_ENDINGS = (
    (*WAITS, " failed with terminal state: "),
    ("aws/hooks/glue.py", "_handle_state", ""),
    ("aws/operators/glue.py", "poll_until_complete", " ended in state "),
    ("aws/hooks/redshift_data.py", "parse_statement_response", " terminated with status "),
    ("snowflake/operators/snowflake.py", "poll_until_complete", "'status': 'error'"),
    ("cloud/operators/bigquery.py", "_handle_job_error", "^BigQuery job "),
    ("cloud/bigquery/job/query.py", "is_job_done", ""),
    ("api_core/future/polling.py", "result", ""),
    ("spark/operators/spark_submit.py", "poll_until_complete", " exited with status (?!UNKNOWN)"),
    (
        "spark/hooks/spark_submit.py",
        "_start_yarn_application_status_tracking",
        r"^YARN application \S+ ended",
    ),
    ("spark/hooks/spark_submit.py", "_poll_k8s_driver_via_api", r" failed \(phase=Failed"),
)


def recovery(failed: FailedTry) -> str:
    was_watching = any(map(_is_after_submission, failed.stacks)) and not _has_ended(failed)
    is_lost = was_watching or _lost_deferred_glue_job(failed)
    return RECONNECTS if is_lost and failed.setting("durable") is not False else ""


def _is_after_submission(stack: Stack) -> bool:
    called = {frame.function for frame in stack}
    return "execute_resumable" in called and "submit_job" not in called and bool(called & _AFTER_SUBMISSION)


def _has_ended(failed: FailedTry) -> bool:
    is_reported = any(failed.raised_in(path, name) and failed.says(words) for path, name, words in _ENDINGS)
    return is_reported or _is_bigquerys_answer(failed)


def _is_bigquerys_answer(failed: FailedTry) -> bool:
    """It gives a query's error as the status of the request that waits for its results."""
    return (
        failed.passed_through("cloud/bigquery/job/query.py", "_reload_query_results")
        and failed.errors[0].exception_type in ("BadRequest", "Forbidden", "NotFound", "Conflict")
        and not failed.says(r"(?:Access Denied|Not found): Job |bigquery\.jobs\.get")
    )


def _lost_deferred_glue_job(failed: FailedTry) -> bool:
    """Of the resumable operators, only Glue's looks for its job after a deferral too."""
    has_crashed = (
        "GlueJobOperator" in failed.operators and failed.errors[0].exception_type == "TaskDeferralError"
    )
    has_ended = failed.says("exited with state|terminal failure state")
    return has_crashed or (failed.says("^Error in glue job: ") and not has_ended)
