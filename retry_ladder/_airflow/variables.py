"""Airflow's Variables."""

import os
import sys


def variable(name: str) -> str | None:
    """It may wait on a secrets backend, so call it with a deadline."""
    from airflow.sdk import Variable

    value = Variable.get(name, default=None)
    return None if value is None else str(value)


def variable_in_environment(name: str) -> str | None:
    return os.environ.get(f"AIRFLOW_VAR_{name.upper()}")


def has_supervisor() -> bool:
    """Whether Airflow runs this process, for a task, a callback or `dag.test()`."""
    runner = sys.modules.get("airflow.sdk.execution_time.task_runner")
    return getattr(runner, "SUPERVISOR_COMMS", None) is not None
