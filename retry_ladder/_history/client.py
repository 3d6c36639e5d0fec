"""Requests to a running Airflow's REST API."""

from __future__ import annotations

import json
from codecs import iterdecode
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import quote

from .events import Event
from .excerpt import excerpt
from .log_reply import lines_in_reply
from .long_lines import BLOCK, regrouped
from .records import Instance, SourceError

if TYPE_CHECKING:
    from requests import Response

PAGE = 100
MOST_CHUNKS = 1000  # of one log. Elasticsearch gives 1,000 lines a chunk
BAD_ANSWER = (OSError, ValueError, KeyError, TypeError, AttributeError)  # requests' own are OSErrors


class Refused(SourceError):
    """The token is not valid, or lacks a right."""


class Address(NamedTuple):
    instance: Instance
    region: tuple[tuple[str, object], ...] = ()  # by which Airflow 3.4 tells a loop's passes apart


def address_of(row: Any) -> Address:
    ids = row["dag_id"], row["dag_run_id"], row["task_id"], row["map_index"]
    if not (loop := row.get("loop_iteration")):
        return Address(Instance(*ids))
    region = tuple((name, row[name]) for name in ("region_id", "region_index"))
    return Address(Instance(*ids, loop["iteration"]), region)


class Client:
    def __init__(self, url: str, token: str | None) -> None:
        import requests  # slow to load, and most commands do without it
        from requests.adapters import HTTPAdapter
        from urllib3 import Retry

        self.url = url.rstrip("/").removesuffix("/api/v2")
        self._session = requests.Session()
        busy = (429, 502, 503, 504)  # urllib3 repeats no POST or PATCH that may have arrived
        retries = Retry(3, backoff_factor=0.5, status_forcelist=busy, respect_retry_after_header=False)
        self._session.mount(url.partition("//")[0], HTTPAdapter(max_retries=retries))
        self._session.headers["Accept"] = "application/json"
        if token:
            self._session.headers["Authorization"] = f"Bearer {token.strip()}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def rows(self, dag_id: object, run_id: object, **query: Any) -> Iterator[Any]:
        """Of task instances. By cursor, since an offset would skip tasks as others are retried."""
        path, cursor = ("dags", dag_id, "dagRuns", run_id, "taskInstances"), ""
        while cursor is not None:
            page = self.ask(*path, limit=PAGE, order_by="id", cursor=cursor, **query).json()
            cursor = page["next_cursor"]
            yield from page["task_instances"]

    def tries(self, task: Address) -> list[tuple[int, Any]]:
        """By number. A task that was cleared or marked has its last number twice, the real try first."""
        rows = self.ask_about(task, "tries").json()["task_instances"]
        return sorted({row["try_number"]: row for row in reversed(rows)}.items())

    def log(self, task: Address, number: int) -> Iterator[Event]:
        return map(json.loads, excerpt(regrouped(self._log_lines(task, number))))

    def _log_lines(self, task: Address, number: int) -> Iterator[str]:
        """Not as NDJSON: Airflow would then follow the log itself, to an end that may never come."""
        token = None
        for _ in range(MOST_CHUNKS):
            with self.ask_about(task, "logs", number, full_content=True, token=token) as reply:
                token = yield from lines_in_reply(iterdecode(reply.iter_content(BLOCK), "utf-8", "replace"))
            if not token:
                return

    def ask_about(self, task: Address, *path: object, **options: Any) -> Response:
        dag_id, run_id, task_id, map_index, _ = task.instance
        which: dict[str, Any] = dict(task.region) or {"map_index": map_index}
        return self.ask(
            "dags", dag_id, "dagRuns", run_id, "taskInstances", task_id, *path, **which, **options
        )

    def ask(self, *path: object, method: str = "GET", body: object = None, **query: Any) -> Response:
        """A change follows no redirect, which would turn it into a GET that seems to succeed."""
        address = "/".join(quote(str(part), safe="~", errors="replace") for part in path)
        is_read = method == "GET"
        options: dict[str, Any] = {"params": query, "json": body, "stream": is_read, "timeout": 60}
        response = self._session.request(
            method, f"{self.url}/api/v2/{address}", allow_redirects=is_read, **options
        )
        status, is_listing = response.status_code, "cursor" in query
        if status == 401 or (status == 403 and is_listing):
            raise Refused(f"Airflow answered {status}; set AIRFLOW_API_TOKEN to a valid token")
        if response.is_redirect:
            raise Refused(f"Airflow answered {status}, a redirect; give the URL that it leads to")
        if status == 403 and not is_read:
            raise Refused(f"Airflow answered 403: this token may not clear or mark the tasks of {path[1]}")
        response.raise_for_status()
        return response


def status_of(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def brief(error: Exception) -> str:
    """Never the error's own text, which may quote the token."""
    import requests

    if isinstance(error, requests.HTTPError) and (status := status_of(error)):
        return f"HTTP {status}"
    if isinstance(error, requests.ConnectionError | requests.Timeout | requests.exceptions.RetryError):
        return f"the server could not be reached ({type(error).__name__})"
    return f"the answer is not that of Airflow 3.3 or later ({type(error).__name__})"
