"""The output of the try that is running in this process."""

from collections.abc import Mapping
from typing import Any

from ..._airflow import is_running_task, recorded_output


def own_output(context: Mapping[str, Any] | None) -> dict[str, str]:
    """As TaskFailure's fields. Never raises."""
    if context is None:
        return {}
    if not is_running_task(context):
        return {"_why_no_output": "no task is running in this process"}
    try:
        from ..logs import output_in
        from .log_file import read_own_log

        return {"output": output_in(recorded_output() or [read_own_log(context)])}
    except Exception as error:
        reason = getattr(error, "strerror", None) or (
            error if type(error) is OSError else type(error).__name__
        )
        return {"_why_no_output": f"its log could not be read ({reason})"}
