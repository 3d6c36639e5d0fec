import asyncio
import os
import re
from pathlib import Path

from airflow.triggers.base import BaseTrigger, TriggerEvent


def has_heard(home, task_id, try_number, map_index=-1):
    """Whether the scheduler knows that a worker is done with this try."""
    key = rf"task_id='{re.escape(task_id)}', [^)]*try_number={try_number}, map_index={map_index}\b"
    return bool(re.search(f"Received executor event .*{key}", Path(home, "scheduler.out").read_text()))


class AfterDeferral(BaseTrigger):
    """Fires once the scheduler has heard that its task deferred.

    Any sooner, and Airflow 3.3 may take that news for a task that died, and never ask the policy.
    """

    def __init__(self, task_id, try_number, map_index=-1):
        super().__init__()
        self.key = {"task_id": task_id, "try_number": try_number, "map_index": map_index}

    def serialize(self):
        return "after_deferral.AfterDeferral", self.key

    async def run(self):
        home = Path(os.environ["AIRFLOW_HOME"])
        while (home / "scheduler.out").exists() and not has_heard(home, **self.key):  # dag.test() has none
            await asyncio.sleep(0.5)
        yield TriggerEvent(True)
