"""What Airflow's context says of a task."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from traceback import walk_stack
from typing import Any

from .._support import attribute, log, lookup, seconds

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


def tries_in_a_callback(context: Mapping[str, Any] | None) -> tuple[int, int] | None:
    number, most = (attribute(lookup(context, "ti"), name, int) for name in ("try_number", "max_tries"))
    return None if number is None or most is None or not is_after_a_failure(context) else (number, most)


def is_running_task(context: Mapping[str, Any]) -> bool:
    """A test's or a replay's context is not."""
    runner = sys.modules.get("airflow.sdk.execution_time.task_runner")
    return isinstance(lookup(context, "ti"), getattr(runner, "RuntimeTaskInstance", ()))


def task_state(context: Mapping[str, Any] | None) -> Any:
    """The store that outlives a task's tries, if there is one."""
    store = lookup(context, "task_state_store")
    return None if store is None or _is_in_the_dag_processor() else store


def reschedules(context: Mapping[str, Any] | None) -> int:
    """How often this try has run before."""
    count = lookup(context, "task_reschedule_count")
    return count if isinstance(count, int) else 0


def first_rescheduled_at(context: Mapping[str, Any] | None) -> datetime | None:
    """When this try's first run ended. The public way to ask may call the server."""
    at = lookup(context, "ti._ti_context_from_server.first_task_reschedule_start_date")
    return at if isinstance(at, datetime) else None


def is_after_a_failure(context: object) -> bool:
    """As in a failure's or a retry's callback."""
    return lookup(context, "exception") is not None


def _is_in_the_dag_processor() -> bool:
    """It runs a DAG's callbacks, and those of a task whose process died.

    It never answers a request for a task's state, and every later request, as for a Variable, then waits.
    """
    modules = (frame.f_globals.get("__name__") for frame, _ in walk_stack(sys._getframe()))
    return "airflow.dag_processing.processor" in modules


def task_settings(context: Mapping[str, Any] | None) -> dict[str, Any]:
    """What rules commonly read and a log lacks, as JSON's values. What is unknown is left out."""
    task, tags = lookup(context, "task"), attribute(lookup(context, "dag"), "tags")
    found = {name: attribute(task, name, str) for name in ("owner", "pool", "queue")}
    found |= {name: seconds(attribute(task, name, timedelta)) for name in ("retry_delay", "max_retry_delay")}
    found["retries"] = attribute(task, "retries", int)
    growth = attribute(task, "retry_exponential_backoff")
    found["retry_exponential_backoff"] = growth if isinstance(growth, int | float) else None
    found["tags"] = sorted(map(str, tags)) if isinstance(tags, set | frozenset | list | tuple) else None
    return {name: value for name, value in found.items() if value is not None}


@contextmanager
def in_plain_sight(context: Mapping[str, Any] | None) -> Iterator[None]:
    """Airflow asks a policy inside a group of log lines that its UI collapses. This steps out of it."""
    is_in_a_group = context is not None and is_running_task(context)
    if is_in_a_group:
        log.info("::endgroup::")
    yield
    if is_in_a_group:
        log.info("::group::Post Execute")
