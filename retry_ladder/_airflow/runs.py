"""A task's runs in Airflow, and the Variable that remembers how they ended.

An XCom would not do: it is cleared as each retry starts, so nothing would show what a task has recovered
from. It would also reach whoever pulls the task's XComs, and pass through their backend.
"""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._support import attribute, lookup
from .context import is_after_a_failure
from .delays import own_delays
from .variables import variable

_LONGEST_NAME = 250
_DESCRIPTION = (
    "How this task's recent runs failed, for retry-ladder. Delete it to give the next run its retries."
)


class ThisRun(NamedTuple):
    run_id: str
    started_at: datetime  # the task's first try in it, or some time before
    was_cleared: bool = False
    conf: str = ""  # an error under other settings is another error


class VariableLedger:
    can_hang = True

    def __init__(self, instance: Any) -> None:
        self.instance = instance

    def load(self) -> str | None:
        return variable(self._name)

    def save(self, stored: str) -> None:
        from airflow.sdk import Variable

        Variable.set(self._name, stored, _DESCRIPTION)

    def count(self, state: str) -> int:
        dag_id, task_id = self.instance.dag_id, self.instance.task_id
        return int(self.instance.get_ti_count(dag_id, task_ids=[task_id], states=[state]))

    @property
    def _name(self) -> str:
        """IDs may hold dots, and be as long as a name, so a digest tells the tasks apart."""
        ids = self.instance.dag_id, self.instance.task_id
        digest = hashlib.sha256(ascii(ids).encode()).hexdigest()[:8]
        return f"retry_ladder.runs.{'.'.join(ids)}"[: _LONGEST_NAME - len(digest) - 1] + f".{digest}"


def this_run(context: Mapping[str, Any], try_number: int, max_tries: int) -> ThisRun | None:
    """None where runs cannot be compared.

    A map index or a loop's pass may be other work in each run, a backfill's dates are not today's, and a task
    with no retries proves nothing. A callback would find its own run among the earlier ones.
    """
    if is_after_a_failure(context):
        return None
    instance, run, own = lookup(context, "ti"), lookup(context, "dag_run"), own_delays(context)
    positions = (attribute(instance, name, int) for name in ("map_index", "region_index"))
    is_one_of_many = any(position is not None and position >= 0 for position in positions)
    run_type = lookup(run, "run_type.value") or lookup(run, "run_type")
    if is_one_of_many or run_type == "backfill" or not (own and own.retries):
        return None
    run_id = attribute(instance, "run_id", str)
    started_at = attribute(instance if try_number == 1 else run, "start_date", datetime)
    if run_id is None or started_at is None:
        return None
    conf = json.dumps(conf, sort_keys=True, default=str) if (conf := lookup(run, "conf")) else ""
    return ThisRun(run_id, started_at, own.first_try(max_tries) != 1, conf)
