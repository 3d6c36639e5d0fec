"""Operators that store nothing, but can be set to look for a job that an earlier try left running."""

from .failed_try import RECONNECTS, FailedTry

# The function that polls, the setting, and what the operator logs only with that setting.
_POLLS = (
    ("aws/operators/ecs.py", "_wait_for_task_ended", "reattach", "Try to find run with startedBy="),
    ("cloud/hooks/dataproc.py", "wait_for_batch", "batch_id", None),
    ("dbt/cloud/hooks/dbt.py", "get_job_run_status", "reuse_existing_run", None),
    ("databricks/hooks/databricks.py", "get_run", "_databricks_workflow_task_group", None),
)


def recovery(failed: FailedTry) -> str:
    reattaches = any(
        failed.passed_through(path, polls) and (failed.setting(setting) or (words and words in failed.output))
        for path, polls, setting, words in _POLLS
    )
    return RECONNECTS if reattaches and not _stopped_ecs_task(failed.output) else ""


def _stopped_ecs_task(output: str) -> bool:
    return "Attempting termination of ECS task" in output and "Failed while attempting to stop" not in output
