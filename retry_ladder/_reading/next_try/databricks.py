"""A Databricks run with `repair_run=True`, whose first error is raised even after the repair succeeded."""

from .failed_try import FailedTry, local

WAITS = "databricks/operators/databricks.py", "_handle_databricks_operator_execution"
# The warning that it is repairing may have scrolled out of the output by the time that it logs this.
_SUCCEEDED = " completed successfully."
_REPAIRED = "the run was repaired after this error, so the next try can succeed"


def recovery(failed: FailedTry) -> str:
    for stack in failed.stacks:
        # It calls itself to wait for the repair, so a repair that failed too shows it twice.
        if [frame for frame in stack if frame.is_in(*WAITS)] == stack[-1:]:
            was_repaired = local(stack[-1], "should_repair") or _SUCCEEDED in failed.output
            return _REPAIRED if was_repaired else ""
    return ""
