"""A task instance and its DAG, as the REST API tells of them."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self, TypeAlias

from .._history import Address, address_of, moment

Run: TypeAlias = tuple[str, str]  # a DAG's ID and a run's

FINISHED = ("success", "failed", "skipped", "upstream_failed", "removed")
NOT_STARTED = ("none", "up_for_retry", "scheduled", "queued")
UNFINISHED = (*NOT_STARTED, "running", "restarting", "deferred", "up_for_reschedule")


class Task(NamedTuple):
    address: Address
    id: str  # each clear and retry gives it a new one
    state: str
    try_number: int
    max_tries: int
    numbers_ahead: bool = False  # Airflow 3.4 numbers the coming try at once, and 3.3 as it schedules it
    run_after: datetime | None = None
    start: datetime | None = None
    end: datetime | None = None
    retry_at: datetime | None = None
    note: str = ""
    fields: Mapping[str, object] = {}  # the operator's templated arguments

    @classmethod
    def of(cls, row: Any) -> Self:
        state = row["state"] or "none"
        counts = int(row["try_number"]), int(row["max_tries"]), "in_loop" in row
        run_after, start, end, retry_at = (
            moment(row.get(name)) for name in ("run_after", "start_date", "end_date", "retry_at")
        )
        told = row.get("note") or "", row.get("rendered_fields") or {}
        return cls(address_of(row), row["id"], state, *counts, run_after, start, end, retry_at, *told)

    @property
    def ended_tries(self) -> int:
        is_unscheduled = self.state in ("none", "up_for_retry") and not self.numbers_ahead
        return self.try_number if self.state in FINISHED or is_unscheduled else max(self.try_number - 1, 0)

    @property
    def run(self) -> Run:
        return str(self.address.instance.dag_id), str(self.address.instance.run_id)

    @property
    def dag_id(self) -> str:
        return self.run[0]

    @property
    def task_id(self) -> str:
        return str(self.address.instance.task_id)

    @property
    def position(self) -> tuple[int, int | None]:
        return self.address.instance.map_index, self.address.instance.loop_pass

    @property
    def name(self) -> str:
        map_index, loop_pass = self.position
        index, in_loop = (
            f"[{map_index}]" * (map_index >= 0),
            f", iteration {loop_pass}" * (loop_pass is not None),
        )
        return f"{self.dag_id}.{self.task_id}{index} ({self.run[1]}{in_loop})"


class Settings(NamedTuple):
    retries: int
    retry_delay: timedelta = timedelta(minutes=5)
    owner: str | None = None
    children: frozenset[str] = frozenset()
    is_teardown: bool = False

    @classmethod
    def of(cls, described: Any) -> Self:
        delay = described.get("retry_delay") or {"days": 0, "seconds": 300}
        return cls(
            int(described.get("retries") or 0),
            timedelta(delay["days"], delay["seconds"]),
            described.get("owner"),
            frozenset(described.get("downstream_task_ids") or ()),
            described.get("trigger_rule") == "all_done_setup_success",
        )


class Dag(NamedTuple):
    """As it is today. It has no tasks if it was removed, or the token may not see it."""

    tasks: Mapping[str, Settings] = {}
    is_paused: bool = False

    def below(self, task_ids: Iterable[str]) -> frozenset[str]:
        """All that is downstream of any of these."""
        found: set[str] = set()
        edge = set(task_ids)
        while edge:
            edge = {child for name in edge & self.tasks.keys() for child in self.tasks[name].children} - found
            found |= edge
        return frozenset(found)
