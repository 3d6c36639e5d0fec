"""A running Airflow's REST API, which has each try's true state."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from .events import ending
from .records import Attempt, Filter, Instance, Problems, SourceError, State, Story, story

PAGE = 100
_LISTED = ("dag_id", "dag_run_id", "task_id", "map_index", "try_number", "max_tries", "state")
_STATES: dict[str, State] = {
    "success": "success",
    "failed": "failed",
    "up_for_retry": "failed",
    "skipped": "skipped",
}
_BAD_ANSWER = (requests.RequestException, ValueError, KeyError, TypeError, AttributeError)


def read(url: str, token: str | None, wanted: Filter, problems: Problems) -> Iterator[Story]:
    with requests.Session() as session:
        retries = Retry(
            3, backoff_factor=0.5, status_forcelist=(429, 502, 503, 504), respect_retry_after_header=False
        )
        session.mount(url.partition("//")[0], HTTPAdapter(max_retries=retries))
        session.headers["Accept"] = "application/json"
        if token:
            session.headers["Authorization"] = f"Bearer {token.strip()}"
        api = _Api(session, url.rstrip("/").removesuffix("/api/v2") + "/api/v2/")
        for listed in api.instances(wanted):
            if listed["try_number"] > 1 or _STATES.get(listed["state"]) == "failed":
                instance = Instance(
                    listed["dag_id"], listed["dag_run_id"], listed["task_id"], listed["map_index"]
                )
                try:
                    if attempts := list(api.attempts(instance, problems)):
                        yield story(instance, attempts, listed["max_tries"])
                except _BAD_ANSWER as error:
                    problems.add("/".join(map(str, instance)), _brief(error))


class _Api:
    def __init__(self, session: requests.Session, root: str) -> None:
        self._session, self._root = session, root

    def instances(self, wanted: Filter) -> Iterator[dict[str, Any]]:
        dates = {"start_date_gte": wanted.since, "start_date_lt": wanted.until}
        filters = {name: moment.isoformat() for name, moment in dates.items() if moment}
        for dag_id in sorted(wanted.dags) or ["~"]:
            offset = 0
            try:
                # The server may give less than a page, so only an empty one is the end.
                while page := self._get(
                    "dags",
                    dag_id,
                    "dagRuns",
                    "~",
                    "taskInstances",
                    limit=PAGE,
                    offset=offset,
                    order_by="id",
                    **filters,
                )["task_instances"]:
                    offset += len(page)
                    yield from ({name: one[name] for name in _LISTED} for one in page)
            except _BAD_ANSWER as error:
                raise SourceError(f"listing the tasks of {dag_id!r} failed: {_brief(error)}") from None

    def attempts(self, instance: Instance, problems: Problems) -> Iterator[Attempt]:
        path = ("dags", instance.dag_id, "dagRuns", instance.run_id, "taskInstances", instance.task_id)
        tries = self._get(*path, "tries", map_index=instance.map_index)["task_instances"]
        for number, one in sorted({one["try_number"]: one for one in tries}.items()):
            state, failure, is_unread = _STATES.get(one["state"], "unfinished"), None, True
            if state == "failed":
                try:
                    log = self._get(*path, "logs", number, map_index=instance.map_index, full_content=True)
                    end = ending(event for event in log["content"] if isinstance(event, dict))
                    failure, is_unread = end.failure, end.state != "failed"
                    if is_unread:
                        problems.add(
                            "/".join(map(str, (*instance, number))), "its log is gone, or shows no failure"
                        )
                except _BAD_ANSWER as error:
                    problems.add("/".join(map(str, (*instance, number))), _brief(error))
            start, end_date = (
                one[name] and datetime.fromisoformat(one[name]) for name in ("start_date", "end_date")
            )
            yield Attempt(number, state, failure, start, end_date, is_unread)

    def _get(self, *path: object, **query: Any) -> Any:
        address = self._root + "/".join(quote(str(part), safe="~") for part in path)
        response = self._session.get(address, params=query, timeout=60)
        if response.status_code == 401 or (response.status_code == 403 and "offset" in query):
            raise SourceError(
                f"Airflow answered {response.status_code}; set AIRFLOW_API_TOKEN to a valid token"
            )
        response.raise_for_status()
        return response.json()


def _brief(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.ConnectionError | requests.Timeout | requests.exceptions.RetryError):
        return f"the server could not be reached ({type(error).__name__})"
    return f"the answer is not Airflow 3's ({type(error).__name__})"
