"""Airflow's REST API and scheduler in miniature, on loopback. Time passes only when a rerun sleeps."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, unquote, urlsplit

BEGINNING = datetime(2026, 11, 1, 3, tzinfo=UTC)
DOWN = "HTTPError: 503 Server Error: Service Unavailable for url: http://orders.internal:8080/v1/orders"
DONE = ("success", "failed", "upstream_failed")
PAGE = 7
_ids = count()


def event(text, logger="task", **fields):
    return {"event": text, "logger": logger} | fields


def decided(applied, decided_by, mode="live"):
    decision = {"version": 1, "mode": mode, "action": "fail", "applied": applied, "decided_by": decided_by}
    return event(f"Retry ladder decision: {json.dumps(decision)}", "retry_ladder")


@dataclass
class Task:
    task_id: str
    dag_id: str = "shop"
    run_id: str = "manual__2026-11-01T03:00:00+00:00"
    map_index: int = -1
    retries: int = 2
    delay: int = 5
    after: tuple = ()
    rule: str = "all_success"
    error: object = None  # gives each try's error, or None. Unless it is set, the task calls the service
    logs_too: tuple = ()
    fails_at_once: bool = False
    note: str | None = None
    state: str | None = None
    try_number: int = 0
    start: datetime | None = None
    end: datetime | None = None
    logs: dict = field(default_factory=dict)
    id: int = field(default_factory=lambda: next(_ids))

    def __post_init__(self):
        self.max_tries = self.retries

    @property
    def runs(self):
        return len(self.logs)


class ScriptedAirflow:
    def __init__(self, is_next):
        self.is_next, self.now, self.tasks = is_next, BEGINNING, []
        self.outage, self.calls, self.changes, self.most_running = DOWN, [], [], 0
        self.ended = set()  # DAGs whose run the scheduler has ended, whatever its tasks' states
        self.paused, self.hooks, self.status = set(), [], lambda method, path: None

    def add(self, task_id, **settings):
        self.tasks.append(task := Task(task_id, **settings))
        return task

    def when(self, condition, action):
        self.hooks.append((condition, action))

    def sleep(self, seconds):
        before, self.now = self.now, self.now + timedelta(seconds=max(seconds, 0.5))
        for _ in range(int(self.now.timestamp()) - int(before.timestamp())):
            for task in self.tasks:
                self._advance(task)
            self.most_running = max(self.most_running, sum(task.state == "running" for task in self.tasks))
            for hook in [hook for hook in self.hooks if hook[0]()]:
                self.hooks.remove(hook)
                hook[1]()

    def settle(self, seconds=60):
        for _ in range(seconds):
            self.sleep(1)
        self.calls, self.most_running = [], 0

    def clear(self, task):
        task.max_tries = task.try_number + task.retries
        task.state, task.id, task.try_number = None, next(_ids), task.try_number + self.is_next

    def _advance(self, task):
        above = [other.state for other in self._run_of(task) if other.task_id in task.after]
        is_due = task.state == "up_for_retry" and (self.now - task.end).total_seconds() >= task.delay
        if task.state == "running":
            self._end(task)
        elif task.dag_id in self.paused | self.ended or not (is_due or task.state is None):
            return
        elif task.rule == "all_success" and {"failed", "upstream_failed"} & {*above}:
            task.state = "upstream_failed"
        elif all(state in DONE for state in above):
            task.try_number = max(task.try_number, 1) if self.is_next else task.try_number + 1
            task.state, task.start, task.end = "running", self.now, None

    def _end(self, task):
        error = task.error() if task.error else self.outage
        self.calls += [(task.task_id, bool(error))] * (not task.error)
        task.end, task.state = self.now, "success"
        task.logs[task.try_number] = [event("::group::Post Execute")]
        if error:
            name, _, message = error.partition(": ")
            detail = {"error_detail": [{"exc_type": name, "exc_value": message}], "timestamp": str(self.now)}
            task.logs[task.try_number] = [event("Task failed with exception", **detail), *task.logs_too]
            task.state = "failed"
            if task.try_number <= task.max_tries and not task.fails_at_once:
                task.state, task.id, task.try_number = (
                    "up_for_retry",
                    next(_ids),
                    task.try_number + self.is_next,
                )

    def _run_of(self, task):
        return [other for other in self.tasks if (other.dag_id, other.run_id) == (task.dag_id, task.run_id)]

    def _failed_below(self, task):
        children = [other for other in self._run_of(task) if task.task_id in other.after]
        below = {other.id: other for child in children for other in (child, *self._failed_below(child))}
        return [other for other in below.values() if other.state in ("failed", "upstream_failed")]

    def _row(self, task):
        same = ("task_id", "dag_id", "map_index", "state", "try_number", "max_tries", "note")
        times = {"start_date": task.start and str(task.start), "end_date": task.end and str(task.end)}
        row = {name: getattr(task, name) for name in same} | {"id": str(task.id), "dag_run_id": task.run_id}
        return row | times | ({"in_loop": False} if self.is_next else {})

    def _listing(self, tasks, query):
        for name in query.keys() & {"state", "task_id", "map_index", "try_number"}:
            tasks = [
                task for task in tasks if str(getattr(task, name)).replace("None", "none") in query[name]
            ]
        for since in query.get("end_date_gte", ()):
            tasks = [task for task in tasks if not task.end or task.end >= datetime.fromisoformat(since)]
        start = int(query.get("cursor", [0])[0])
        more = str(start + PAGE) if start + PAGE < len(tasks) else None
        return {"task_instances": [*map(self._row, tasks[start : start + PAGE])], "next_cursor": more}

    def _described(self, task):
        children = [other.task_id for other in self._run_of(task) if task.task_id in other.after]
        return {
            "task_id": task.task_id,
            "owner": f"team-{task.dag_id}",
            "retries": float(task.retries),
            "retry_delay": {"days": 0, "seconds": task.delay},
            "trigger_rule": task.rule,
            "downstream_task_ids": children,
        }

    def _clear_as_asked(self, tasks, body):
        tasks = [task for task in tasks if task.run_id == body["dag_run_id"]]
        if body["dry_run"]:
            chosen = self._failed_below(next(task for task in tasks if task.task_id in body["task_ids"]))
            return {"task_instances": [*map(self._row, chosen)]}
        self.changes.append(body)
        for task in (task for task in tasks if task.state in ("failed", "upstream_failed")):
            by_id = str(task.id) in body.get("task_instance_ids", ())
            if by_id or [task.task_id, task.map_index] in body.get("task_ids", ()):
                self.clear(task)
                task.note = body["note"]
        return {"task_instances": []}

    def answer(self, path, query, body):
        tasks = [task for task in self.tasks if path[1] in ("~", task.dag_id)]
        tasks = [task for task in tasks if len(path) < 4 or path[3] in ("~", task.run_id)]
        match path[2:]:
            case []:
                return {"is_paused": path[1] in self.paused}
            case ["tasks"]:
                return {"tasks": [*map(self._described, tasks)]}
            case ["clearTaskInstances"]:
                return self._clear_as_asked(tasks, body)
            case ["dagRuns", _] if path[1] in self.ended:
                self.ended -= {path[1]} if body.get("state") == "queued" else set()
                return {"state": "failed"}
            case ["dagRuns", _]:
                states = {task.state for task in tasks}
                return {
                    "state": "running" if states - {*DONE} else "failed" if "failed" in states else "success"
                }
            case ["dagRuns", _, "taskInstances"]:
                return self._listing(tasks, query)
        (task,) = (
            task for task in tasks if [task.task_id, str(task.map_index)] == [path[5], *query["map_index"]]
        )
        if path[6:] == ["tries"]:
            return {"task_instances": [{"try_number": number, "state": "failed"} for number in task.logs]}
        if path[6:]:
            return {"content": task.logs.get(int(path[7]), []), "continuation_token": None}
        self.changes.append(body)
        task.state, task.note = body["new_state"], body["note"]
        for other in self._failed_below(task):
            self.clear(other)
        return {}


@contextmanager
def scripted_airflow(is_next=False):
    airflow = ScriptedAirflow(is_next)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

        def do_GET(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
            path = [*map(unquote, url.path.split("/")[3:])]
            status = airflow.status(self.command, url.path)
            answer = {} if status else airflow.answer(path, parse_qs(url.query), json.loads(sent or "{}"))
            self.send_response(status or 200)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", str(len(body := json.dumps(answer).encode())))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        airflow.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield airflow
        finally:
            server.shutdown()
