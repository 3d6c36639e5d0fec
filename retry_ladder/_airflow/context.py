"""What Airflow's context says of a task."""

import sys
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from .._support import attribute, lookup

_IDENTITY = {"dag_id": str, "task_id": str, "run_id": str, "map_index": int}


def task_facts(context: Mapping[str, Any] | None) -> dict[str, Any]:
    """The TaskFailure fields that a context gives. What is missing or malformed is left out."""
    if not isinstance(context, Mapping):
        return {}
    instance = context.get("ti") or context.get("task_instance")
    task = context.get("task") or attribute(instance, "task")
    facts = {name: attribute(instance, name, kind) for name, kind in _IDENTITY.items()}
    facts["max_retry_delay"] = attribute(task, "max_retry_delay", timedelta) or None  # Airflow ignores 0 too
    facts["operator"] = attribute(task, "task_type", str)
    operator = attribute(task, "operator_class", type) or type(task)  # a mapped task only names it
    facts["_operator_bases"] = tuple(cls.__name__ for cls in operator.__mro__) if facts["operator"] else None
    return {name: value for name, value in facts.items() if value is not None}


def is_running_task(context: Mapping[str, Any]) -> bool:
    """A test's or a replay's context is not."""
    runner = sys.modules.get("airflow.sdk.execution_time.task_runner")
    return isinstance(lookup(context, "ti"), getattr(runner, "RuntimeTaskInstance", ()))


def task_state(context: Mapping[str, Any] | None) -> Any:
    """The store that outlives a task's tries, if there is one."""
    return lookup(context, "task_state_store")
