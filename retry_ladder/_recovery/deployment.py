"""All that is asked of Airflow, and all that is changed there."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .._history import BAD_ANSWER, Client, SourceError, brief, status_of
from .tasks import Dag, Run, Settings, Task


class NoAnswer(Exception):
    """Airflow could not be reached, or its answer was of no use. It may be worth asking again."""


@contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except BAD_ANSWER as error:
        is_final = status_of(error) in (400, 405, 422)
        raise (SourceError if is_final else NoAnswer)(f"{what} failed: {brief(error)}") from None


class Deployment(Client):
    def tasks(self, dag_ids: Iterable[str], **query: Any) -> list[Task]:
        """With no DAGs, those of every DAG. A task that changes meanwhile is listed once, as it last was."""
        with _asking("listing the tasks"):
            rows = (row for dag_id in sorted(dag_ids) or ["~"] for row in self.rows(dag_id, "~", **query))
            return list({task.address: task for task in map(Task.of, rows)}.values())

    def tasks_of(self, run: Run, **query: Any) -> list[Task]:
        """None, if the run has been deleted."""
        with _asking(f"listing the tasks of {run[0]}"):
            try:
                return list({task.address: task for task in map(Task.of, self.rows(*run, **query))}.values())
            except BAD_ANSWER as error:
                if status_of(error) != 404:
                    raise
                return []

    def now(self, task: Task) -> Task:
        index = {} if task.address.region else {"map_index": task.address.instance.map_index}
        found = self.tasks_of(task.run, task_id=task.task_id, **index)
        return next((row for row in found if row.address == task.address), task._replace(state="removed"))

    def has_run(self, task: Task) -> bool:
        """Its try number cannot tell, as on Airflow 3.4 a clear raises that too."""
        with _asking(f"listing the tries of {task.name}"):
            return any(row["state"] in ("success", "failed") for _, row in self.tries(task.address))

    def state_of(self, run: Run) -> str:
        return str(self._described("dags", run[0], "dagRuns", run[1]).get("state", "deleted"))

    def is_paused(self, dag_id: str) -> bool:
        """A DAG whose file is gone, or broken, is not scheduled either."""
        dag = self._described("dags", dag_id)
        return bool(dag.get("is_paused") or dag.get("is_stale"))

    def dag(self, dag_id: str) -> Dag:
        with _asking(f"reading the DAG {dag_id}"):
            tasks = self._described("dags", dag_id, "tasks").get("tasks", ())
            return Dag({task["task_id"]: Settings.of(task) for task in tasks}, self.is_paused(dag_id))

    def _described(self, *path: str) -> dict[str, Any]:
        with _asking(f"reading the DAG {path[1]}"):
            try:
                return dict(self.ask(*path).json())
            except BAD_ANSWER as error:
                if status_of(error) not in (403, 404):
                    raise
                return {}

    def clear(self, tasks: Sequence[Task], note: str) -> None:
        """Exactly these tasks of one run, and only those of them that are still failed."""
        if any(task.numbers_ahead for task in tasks):
            # As for a retry, the task's state is kept, so that it can reconnect to a job that it submitted.
            chosen = {"task_instance_ids": [task.id for task in tasks], "keep_task_state": True}
        else:
            chosen = {"task_ids": [[task.task_id, task.address.instance.map_index] for task in tasks]}
        self._clear(tasks[0].run, chosen | {"dry_run": False, "note": note, "prevent_running_task": True})

    def cleared_by_marking(self, task: Task) -> list[Task]:
        """To mark a task, Airflow clears whatever has failed downstream of it."""
        found = self._clear(
            task.run, {"task_ids": [task.task_id], "include_downstream": True, "dry_run": True}
        )
        return [other for other in found if other.task_id != task.task_id]

    def _clear(self, run: Run, body: dict[str, Any]) -> list[Task]:
        body = body | {"dag_run_id": run[1], "only_failed": True, "reset_dag_runs": True}
        with _asking(f"clearing tasks of {run[0]}"):
            answer = self.ask("dags", run[0], "clearTaskInstances", method="POST", body=body).json()
            return [Task.of(row) for row in answer["task_instances"]]

    def reopen(self, run: Run) -> None:
        with _asking(f"queueing a run of {run[0]}"):
            self.ask("dags", run[0], "dagRuns", run[1], method="PATCH", body={"state": "queued"})

    def mark_failed(self, task: Task, note: str) -> None:
        with _asking(f"stopping the retries of {task.name}"):
            self.ask_about(task.address, method="PATCH", body={"new_state": "failed", "note": note})
