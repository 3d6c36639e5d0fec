"""A running Airflow's REST API, which has each try's true state."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from .events import Ending, Event, ending
from .moments import moment
from .places import page_of
from .records import Attempt, Filter, Instance, Problems, SourceError, State, Story, TaskFacts, story

PAGE = 100
MOST_CHUNKS = 1000  # of one log. Elasticsearch gives 1,000 lines a chunk
_STATES: dict[str, State] = {
    "success": "success",
    "failed": "failed",
    "up_for_retry": "failed",
    "skipped": "skipped",
}
_BAD_ANSWER = (requests.RequestException, ValueError, KeyError, TypeError, AttributeError)


def read(url: str, token: str | None, wanted: Filter, problems: Problems) -> Iterator[Story]:
    with _Api(url, token) as api:
        seen = set()  # a retry or a clear gives a task a later ID, so it may be listed again
        for instance, listed in api.suspects(wanted):
            if instance in seen:
                continue
            seen.add(instance)
            try:
                if attempts := list(_attempts(api, instance, listed, problems)):
                    yield story(instance, attempts)
            except _BAD_ANSWER as error:
                problems.add(_name(*instance), _brief(error))


def _attempts(api: "_Api", instance: Instance, listed: TaskFacts, problems: Problems) -> Iterator[Attempt]:
    has_failed = False
    for number, row in api.tries(instance):
        end, trouble = Ending(_STATES.get(row["state"], "unfinished")), ""
        if end.state == "failed":
            has_failed = True
            end, trouble = _failure(api, instance, number)
        elif end.state == "success" and has_failed:  # a person may have marked a failed try successful
            logged, doubt = _failure(api, instance, number)
            end = end if doubt else logged
        if trouble or end.trouble:
            problems.add(_name(*instance, number), trouble or end.trouble)
        start, stop = (row[name] and datetime.fromisoformat(row[name]) for name in ("start_date", "end_date"))
        then = _known({name: row.get(name) for name in ("operator", "pool", "queue", "max_tries")})
        facts = {**api.settings(instance), **listed, **then, **end.facts} if end.state == "failed" else {}
        told = bool(trouble), end.failed_at or stop, facts, end.logged, page_of(api.url, instance, number)
        yield Attempt(number, end.state, end.failure, start, stop, *told)


def _known(facts: TaskFacts) -> TaskFacts:
    return {name: value for name, value in facts.items() if value is not None}


def _failure(api: "_Api", instance: Instance, number: int) -> tuple[Ending, str]:
    """How a try failed, and why its log does not say, if it does not."""
    try:
        end = ending(api.log(instance, number))
    except _BAD_ANSWER as error:
        return Ending("failed"), _brief(error)
    return (end, "") if end.state == "failed" else (Ending("failed"), "its log is gone, or shows no failure")


class _Api(requests.Session):
    def __init__(self, url: str, token: str | None) -> None:
        super().__init__()
        self.url = url.rstrip("/").removesuffix("/api/v2")
        self._root = self.url + "/api/v2/"
        self._described: dict[tuple[object, ...], Any] = {}
        busy = (429, 502, 503, 504)
        retries = Retry(3, backoff_factor=0.5, status_forcelist=busy, respect_retry_after_header=False)
        self.mount(url.partition("//")[0], HTTPAdapter(max_retries=retries))
        self.headers["Accept"] = "application/json"
        if token:
            self.headers["Authorization"] = f"Bearer {token.strip()}"

    def suspects(self, wanted: Filter) -> Iterator[tuple[Instance, TaskFacts]]:
        """The tasks that may have a failed try, as a cleared one may, each with what its row says."""
        for dag_id in sorted(wanted.dags) or ["~"]:
            try:
                for row in self._instances(dag_id, wanted):
                    clean_tries = 1 if row["state"] in ("success", "skipped") else 0
                    if row["try_number"] > clean_tries:
                        ids = row["dag_id"], row["dag_run_id"], row["task_id"], row["map_index"]
                        listed = {"max_tries": row["max_tries"], "operator": row.get("operator")}
                        yield (
                            Instance(*ids),
                            _known(listed | {"logical_date": moment(row.get("logical_date"))}),
                        )
            except _BAD_ANSWER as error:
                raise SourceError(f"listing the tasks of {dag_id!r} failed: {_brief(error)}") from None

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
            with suppress(*_BAD_ANSWER):
                self._described[path] = dict(self._get(*path))
        return self._described[path]

    def tries(self, instance: Instance) -> list[tuple[int, Any]]:
        """By number. A task that was cleared or marked has its last number twice, the real try first."""
        rows = self._get_of(instance, "tries")["task_instances"]
        return sorted({row["try_number"]: row for row in reversed(rows)}.items())

    def log(self, instance: Instance, number: int) -> Iterator[Event]:
        token = None
        for _ in range(MOST_CHUNKS):
            chunk = self._get_of(instance, "logs", number, full_content=True, token=token)
            yield from (event for event in chunk["content"] if isinstance(event, dict))
            if not (chunk["content"] and (token := chunk.get("continuation_token"))):
                return

    def _instances(self, dag_id: str, wanted: Filter) -> Iterator[Any]:
        """By cursor, since an offset would skip tasks as others are retried."""
        dates = {"start_date_gte": wanted.since, "start_date_lt": wanted.until}
        query = {name: moment.isoformat() for name, moment in dates.items() if moment}
        path, cursor = ("dags", dag_id, "dagRuns", "~", "taskInstances"), ""
        while cursor is not None:
            page = self._get(*path, limit=PAGE, order_by="id", cursor=cursor, **query)
            cursor = page["next_cursor"]
            yield from page["task_instances"]

    def _get_of(self, instance: Instance, *path: object, **query: Any) -> Any:
        task = ("dags", instance.dag_id, "dagRuns", instance.run_id, "taskInstances", instance.task_id)
        return self._get(*task, *path, map_index=instance.map_index, **query)

    def _get(self, *path: object, **query: Any) -> Any:
        address = self._root + "/".join(quote(str(part), safe="~") for part in path)
        response = self.get(address, params=query, timeout=60)
        status, is_listing = response.status_code, "cursor" in query
        if status == 401 or (status == 403 and is_listing):
            raise SourceError(f"Airflow answered {status}; set AIRFLOW_API_TOKEN to a valid token")
        response.raise_for_status()
        return response.json()


def _name(*parts: object) -> str:
    return "/".join(map(str, parts))


def _brief(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.ConnectionError | requests.Timeout | requests.exceptions.RetryError):
        return f"the server could not be reached ({type(error).__name__})"
    return f"the answer is not that of Airflow 3.3 or later ({type(error).__name__})"
