"""A task's context and history, which last only as long as a test or a replay."""

import json
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from typing import Any

START = datetime(2026, 1, 1, tzinfo=UTC)


class TaskState:
    """Stands in for the context's `task_state_store`."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}

    def get(self, key: str, default: Any = None) -> Any:
        return json.loads(self._values[key]) if key in self._values else default

    def set(self, key: str, value: Any, *, retention: object = None) -> None:
        self._values[key] = json.dumps(value)

    def delete(self, key: str) -> None:
        self._values.pop(key, None)

    def clear(self) -> None:
        self._values.clear()


class MemoryLedger:
    """Stands in for Airflow's record of one task's runs."""

    can_hang = False

    def __init__(self) -> None:
        self.stored: str | None = None
        self._states: dict[str, str] = {}
        self._counts = Counter[str]()

    def load(self) -> str | None:
        return self.stored

    def save(self, stored: str) -> None:
        self.stored = stored

    def count(self, state: str) -> int:
        return self._counts[state]

    def set_state(self, run_id: str, state: str) -> None:
        """Of the task in that run, as Airflow names it."""
        self._counts.subtract([self._states.get(run_id, "")])
        self._counts.update([state])
        self._states[run_id] = state


def task_context(
    try_number: int,
    max_tries: int,
    map_index: int = -1,
    dag_id: str | None = "etl",
    task_id: str | None = "load",
    run_id: str | None = "test",
    start: datetime = START,
    run_start: datetime = START,
    first_ended: datetime | None = None,  # the first run of a try that was rescheduled
    **settings: Any,
) -> Mapping[str, Any]:
    """The parts of Airflow's context that a policy is likely to read."""
    ids = {"dag_id": dag_id, "task_id": task_id}
    defaults = {"retry_delay": timedelta(minutes=5), "max_retry_delay": None, "retry_exponential_backoff": 0}
    placement = {"owner": "airflow", "queue": "default", "pool": "default_pool"}
    operator = {"task_type": "PythonOperator", "execution_timeout": None}
    task = SimpleNamespace(**ids, **defaults | settings, retries=max_tries, **placement, **operator)
    dates = dict.fromkeys(("start_date", "logical_date", "run_after"), run_start)
    run = SimpleNamespace(dag_id=dag_id, run_id=run_id, run_type="manual", conf={}, **dates)
    numbers = {"try_number": try_number, "max_tries": max_tries, "map_index": map_index}
    instance = SimpleNamespace(**ids, **numbers, run_id=run.run_id, task=task, start_date=start)
    instance._ti_context_from_server = SimpleNamespace(first_task_reschedule_start_date=first_ended)
    return {
        "ti": instance,
        "task_instance": instance,
        "task": task,
        "dag": SimpleNamespace(dag_id=dag_id, tags=set()),
        "dag_run": run,
        "run_id": run.run_id,
        **dict.fromkeys(("logical_date", "data_interval_start", "data_interval_end"), run_start),
        "ds": f"{run_start:%Y-%m-%d}",
        "params": {},
        "task_state_store": TaskState(),
    }
