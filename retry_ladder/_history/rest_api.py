"""A running Airflow's REST API, which has each try's true state."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from .attempts import Attempt, State, TaskFacts
from .client import BAD_ANSWER, Address, Client, address_of, brief
from .events import Ending, ending
from .locations import page_of
from .moments import moment
from .records import Filter, Instance, Problems, SourceError, TaskHistory, by_task, task_history

_STATES: dict[str, State] = {
    "success": "success",
    "failed": "failed",
    "up_for_retry": "failed",
    "skipped": "skipped",
}


class _Listed(NamedTuple):
    task: Address
    facts: TaskFacts
    only_try: Attempt | None  # if its row shows that no try failed, so that nothing more need be asked


def read(url: str, token: str | None, wanted: Filter, problems: Problems) -> Iterator[TaskHistory]:
    with _Api(url, token) as api:
        # A retry or a clear gives a task a later ID, so it may be listed again.
        listing = {listed.task: listed for listed in api.tried(wanted)}
        for runs in by_task(listing.values(), lambda listed: listed.task.instance):
            if all(listed.only_try for _, listed in runs):
                continue
            instance = runs[0][1].task.instance
            if wanted.since and instance.task:
                yield from _success_before(api, instance, wanted.since, problems)
            for position, (task, facts, only_try) in runs:
                try:
                    if attempts := [only_try] if only_try else list(_attempts(api, task, facts, problems)):
                        yield task_history(task.instance, attempts, position)
                except BAD_ANSWER as error:
                    problems.add(_name(task.instance), brief(error))


def _success_before(
    api: "_Api", instance: Instance, since: datetime, problems: Problems
) -> list[TaskHistory]:
    """One is enough to show that the task has succeeded."""
    try:
        return [
            task_history(address_of(row).instance, [Attempt(1, "success", end=since)], 0)
            for row in api.successes_before(instance, since)
        ]
    except BAD_ANSWER as error:
        problems.add(f"{instance.dag_id}/{instance.task_id}, its earlier runs", brief(error))
        return []


def _listed(row: Any) -> _Listed:
    facts = {"max_tries": row["max_tries"], "operator": row.get("operator")}
    is_clean = row["state"] in ("success", "skipped") and row["try_number"] <= 1
    start, end = (moment(row.get(name)) for name in ("start_date", "end_date"))
    only_try = Attempt(1, _state(row), None, start, end or moment(row.get("run_after"))) if is_clean else None
    return _Listed(
        address_of(row), _known(facts | {"logical_date": moment(row.get("logical_date"))}), only_try
    )


def _attempts(api: "_Api", task: Address, listed: TaskFacts, problems: Problems) -> Iterator[Attempt]:
    instance, has_failed = task.instance, False
    for number, row in api.tries(task):
        end, trouble = Ending(_state(row)), ""
        began = moment(row["start_date"] or row.get("queued_when"))
        if end.state == "failed":
            has_failed = True
            end, trouble = _failure(api, task, number, began)
        elif end.state == "success" and has_failed:  # a person may have marked a failed try successful
            logged, doubt = _failure(api, task, number, began)
            end = end if doubt else logged
        if trouble or end.trouble:
            problems.add(_name(instance, number), trouble or end.trouble)
        start, stop = (row[name] and datetime.fromisoformat(row[name]) for name in ("start_date", "end_date"))
        then = _known({name: row.get(name) for name in ("operator", "pool", "queue", "max_tries")})
        facts = {**api.settings(instance), **listed, **then, **end.facts} if end.state == "failed" else then
        link = page_of(api.url, instance, number, dict(task.region))
        told = bool(trouble), end.failed_at or stop, facts, end.logged, link
        yield Attempt(number, end.state, end.failure, start, stop, *told)


def _state(row: Any) -> State:
    """Airflow 3.4 marks the coming try as up for retry, and 3.3 the one that failed."""
    is_waiting = row["state"] == "up_for_retry" and not row["start_date"]
    return "unfinished" if is_waiting else _STATES.get(row["state"], "unfinished")


def _known(facts: TaskFacts) -> TaskFacts:
    return {name: value for name, value in facts.items() if value is not None}


def _failure(api: "_Api", task: Address, number: int, began: datetime | None) -> tuple[Ending, str]:
    """How a try failed, and why its log does not say, if it does not."""
    try:
        end = ending(api.log(task, number))
    except BAD_ANSWER as error:
        return Ending("failed"), brief(error)
    if end.is_older_than(began):
        return Ending("failed"), "its log was left by an earlier run with the same ID"
    return (end, "") if end.state == "failed" else (Ending("failed"), "its log is gone, or shows no failure")


class _Api(Client):
    def __init__(self, url: str, token: str | None) -> None:
        super().__init__(url, token)
        self._described: dict[tuple[object, ...], Any] = {}

    def tried(self, wanted: Filter) -> Iterator[_Listed]:
        """With those that a person marked successful, which Airflow counts too."""
        for dag_id in sorted(wanted.dags) or ["~"]:
            try:
                rows = self._instances(dag_id, wanted)
                yield from (_listed(row) for row in rows if row["try_number"] or row["state"] == "success")
            except BAD_ANSWER as error:
                raise SourceError(f"listing the tasks of {dag_id!r} failed: {brief(error)}") from None

    def successes_before(self, instance: Instance, since: datetime) -> list[Any]:
        """At most one."""
        query: Any = {"task_id": instance.task_id, "state": "success", "start_date_lt": since.isoformat()}
        page = self.ask("dags", instance.dag_id, "dagRuns", "~", "taskInstances", limit=1, **query).json()
        return list(page["task_instances"])

    def settings(self, instance: Instance) -> TaskFacts:
        """As they are today: the API does not keep those of the past."""
        dag = self._description("dags", instance.dag_id)
        task = self._description("dags", instance.dag_id, "tasks", instance.task_id)
        facts = {name: task.get(name) for name in ("owner", "retry_exponential_backoff")}
        with suppress(KeyError, TypeError):
            facts["tags"] = sorted(tag["name"] for tag in dag["tags"])
        with suppress(KeyError, TypeError):
            facts["retries"] = int(task["retries"])
            facts["retry_delay"] = task["retry_delay"]["days"] * 86400 + task["retry_delay"]["seconds"]
        return _known(facts)

    def _description(self, *path: object) -> Any:
        """Empty for a DAG or a task that has since been removed, or that the token may not see."""
        if path not in self._described:
            self._described[path] = {}
            with suppress(*BAD_ANSWER):
                self._described[path] = dict(self.ask(*path).json())
        return self._described[path]

    def _instances(self, dag_id: str, wanted: Filter) -> Iterator[Any]:
        dates = {"start_date_gte": wanted.since, "start_date_lt": wanted.until}
        return self.rows(
            dag_id, "~", **{name: moment.isoformat() for name, moment in dates.items() if moment}
        )


def _name(instance: Instance, *more: object) -> str:
    in_loop = [f"pass={instance.loop_pass}"] if instance.loop_pass else []
    return "/".join(map(str, [*instance[:4], *in_loop, *more]))
