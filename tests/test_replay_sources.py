"""Reading Airflow's own records: how a try's log ends, and the REST API's paging, on a loopback server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._history import client


def event(text, **fields):
    return {"event": text, "logger": "task"} | fields


def raised(name):
    return event("Task failed with exception", error_detail=[{"exc_type": name, "exc_value": "no"}])


PRE, POST = event("::group::Pre Execute"), event("::group::Post Execute")
WAITING = event("Waiting for dag run to complete execution in allowed state.")
EXITED = event("Process exited abnormally", level="warning", exit_code=3)
RECOVERED, UNKNOWN = [("TimeoutError", True, "retry")], [("TimeoutError", None, "retry")]
SKIPPED = [("TimeoutError", False, "retry")]
FAILED_UNSEEN = [*SKIPPED, (None, None, "not_asked")]


def replay(source):
    result = CliRunner().invoke(app, ["replay", str(source), "--json"])
    assert result.exit_code == 0, result.output
    failures = json.loads(result.stdout)["failures"]
    return [
        (failure["exception_type"], failure["later_try_succeeded"], failure["action"]) for failure in failures
    ]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([POST, WAITING], UNKNOWN),
        ([POST, WAITING, event("DagRun finished with allowed state.")], RECOVERED),
        (
            [POST, WAITING, event("DagRun finished with failed state.", dag_id="child", state="failed")],
            [*SKIPPED, ("AirflowException", None, "default")],
        ),
        ([POST, event("Dag Run already exists, marking task as failed.")], FAILED_UNSEEN),
        ([POST, event("Dag Run already exists, skipping task as skip_when_already_exists")], SKIPPED),
        ([event("Process terminated by signal. For more", level="error", signal=-6)], FAILED_UNSEEN),
        ([event(f"\n{'*' * 43} Received SIGSEGV {'*' * 43}\nSIGSEGV", level="critical")], FAILED_UNSEEN),
        ([EXITED], FAILED_UNSEEN),
        ([POST, WAITING, EXITED], FAILED_UNSEEN),
        ([POST, EXITED], UNKNOWN),
        ([POST, event("Skipping task."), EXITED], UNKNOWN),
        ([POST, event("Pausing task as DEFERRED."), EXITED], UNKNOWN),
        ([POST, event("Rescheduling task, marking task as UP_FOR_RESCHEDULE"), EXITED, PRE, POST], RECOVERED),
        ([POST, event("Pausing task as DEFERRED."), PRE, EXITED], FAILED_UNSEEN),
        ([event("Server indicated the task shouldn't be running anymore."), POST], FAILED_UNSEEN),
        ([EXITED | {"logger": "task.stdout"}, POST], RECOVERED),
    ],
)
def test_endings_with_no_exception_line(tmp_path, events, expected):
    (task := tmp_path / "dag_id=d/run_id=r/task_id=t").mkdir(parents=True)
    for number, log in enumerate(([raised("TimeoutError"), POST], events), 1):
        (task / f"attempt={number}.log").write_text("\n".join(map(json.dumps, [PRE, *log])))
    assert replay(tmp_path) == expected


@pytest.fixture
def api():
    """One task, listed on each of two pages. `tries` holds (number, state), and `logs` each try's chunks."""
    api = SimpleNamespace(tries=[], logs={}, chunks_read=0, dates={}, answer=None)

    def answer(path, query):
        if api.answer:
            return api.answer(path, query)
        if path.endswith("/taskInstances"):
            task = {"dag_id": "d", "dag_run_id": "r", "task_id": "t", "map_index": -1, "max_tries": 3}
            listed = task | dict(zip(("try_number", "state"), api.tries[-1], strict=True))
            return {"task_instances": [listed], "next_cursor": {"": "2", "2": None}[query["cursor"]]}
        if path.endswith("/tries"):
            undated = {"start_date": None, "end_date": None}
            rows = [undated | api.dates.get(n, {}) | {"try_number": n, "state": s} for n, s in api.tries]
            return {"task_instances": rows}
        if "/logs/" not in path:
            return {"tags": [{"name": "finance"}]}
        api.chunks_read += 1
        chunks, position = api.logs.get(int(path.rpartition("/")[2]), [[]]), int(query.get("token", 0))
        token = str(position + 1) if position + 1 < len(chunks) else None
        return {"content": chunks[position], "continuation_token": token}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = json.dumps(answer(url.path, dict(parse_qsl(url.query, keep_blank_values=True))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        api.url = f"http://127.0.0.1:{server.server_port}"
        yield api
        server.shutdown()


@pytest.mark.parametrize(
    ("tries", "second_log", "expected"),
    [
        ([(1, "failed"), (1, None)], [], UNKNOWN),
        ([(1, "failed"), (2, "failed"), (2, None)], [EXITED], FAILED_UNSEEN),
        ([(1, "failed"), (2, "success")], [EXITED], FAILED_UNSEEN),
        ([(1, "failed"), (2, "success")], [POST, EXITED], RECOVERED),
        ([(1, "failed"), (2, "success")], [], RECOVERED),
    ],
    ids=["cleared after one try", "cleared", "marked successful", "died in a callback", "its log is gone"],
)
def test_each_real_try_counts_once(api, tries, second_log, expected):
    api.tries, api.logs = tries, {1: [[raised("TimeoutError")]], 2: [second_log]}
    assert replay(api.url) == expected


@pytest.mark.parametrize(
    ("chunks", "read", "action"),
    [
        ([[PRE], [PRE], [raised("TimeoutError")], [POST]], 4, "retry"),
        ([[PRE], [], [raised("TimeoutError")]], 2, "unknown"),
        ([[PRE]] * 9, 5, "unknown"),
    ],
)
def test_a_log_is_followed_to_its_end_an_empty_chunk_or_the_cap(api, monkeypatch, chunks, read, action):
    monkeypatch.setattr(client, "MOST_CHUNKS", 5)
    api.tries, api.logs = [(1, "failed")], {1: chunks}
    ((_, _, found),) = replay(api.url)
    assert (found, api.chunks_read) == (action, read)


@pytest.mark.parametrize("date", ["start_date", "queued_when"])
@pytest.mark.parametrize(
    ("began", "action"), [("2026-03-01T05:59:00Z", "retry"), ("2026-03-01T06:01:00Z", "unknown")]
)
def test_a_try_that_wrote_no_log_is_not_judged_by_a_deleted_runs(api, date, began, action):
    api.tries, api.dates = [(1, "failed")], {1: {date: began}}
    api.logs = {1: [[PRE, raised("TimeoutError") | {"timestamp": "2026-03-01T06:00:00Z"}]]}
    ((_, _, found),) = replay(api.url)
    assert found == action


@pytest.mark.parametrize(
    ("dates", "expected"),
    [({}, UNKNOWN), ({"start_date": "2026-03-01T06:00:00Z"}, [*SKIPPED, (None, None, "unknown")])],
)
def test_a_try_that_is_up_for_retry_has_failed_only_if_it_began(api, dates, expected):
    api.tries, api.dates = [(1, "failed"), (2, "up_for_retry")], {2: dates}
    api.logs = {1: [[raised("TimeoutError")]]}
    assert replay(api.url) == expected


def daily_runs(api, *runs):
    """Each is its tries' (error, max_tries), and None succeeds. Gives the paths that are then asked for."""
    asked = []

    def rows(day):
        ids = {"dag_id": "d", "dag_run_id": str(day), "task_id": "t", "map_index": -1}
        return [
            ids
            | dict.fromkeys(("start_date", "end_date"), f"2026-03-0{day}T00:0{number}:00Z")
            | {"try_number": number, "max_tries": limit, "state": "failed" if error else "success"}
            for number, (error, limit) in enumerate(runs[day - 1], 1)
        ]

    def answer(path, query):
        asked.append(path)
        if path.endswith("/taskInstances"):
            since, until = query.get("start_date_gte", ""), query.get("start_date_lt", "9")
            latest = (rows(day)[-1] for day in range(len(runs), 0, -1))
            listed = [row for row in latest if since <= row["start_date"] < until]
            listed = [row for row in listed if query.get("state") in (None, row["state"])]
            return {"task_instances": listed, "next_cursor": None}
        if "/dagRuns/" not in path:
            return {}
        day = int(path.split("/dagRuns/")[1][0])
        if path.endswith("/tries"):
            return {"task_instances": rows(day)}
        error, _ = runs[day - 1][int(path[-1]) - 1]
        return {"content": [raised(error) if error else POST], "continuation_token": None}

    api.answer = answer
    return asked


def first_tries(api, *options, key="action"):
    rows = json.loads(CliRunner().invoke(app, ["replay", api.url, "--json", *options]).stdout)["failures"]
    return {row["run_id"]: row[key] for row in rows if row["try_number"] == 1}


BROKEN, CLEAN = [("RuntimeError", 1)] * 2, [(None, 1)]


def test_a_clean_success_ends_a_streak_and_costs_no_request(api):
    asked = daily_runs(api, BROKEN, CLEAN, BROKEN, BROKEN)
    assert list(first_tries(api).items()) == [("4", "fail"), ("3", "default"), ("1", "default")]
    assert not any("/dagRuns/2/" in path for path in asked)


@pytest.mark.parametrize(("first", "action"), [(CLEAN, "default"), (BROKEN, "fail")])
def test_a_success_before_since_is_asked_for(api, first, action):
    asked = daily_runs(api, first, BROKEN, [("PermissionError", 1)] * 2)
    assert first_tries(api, "--since", "2026-03-02") == {"2": "default", "3": action}
    assert not any("/dagRuns/1/" in path for path in asked)


def test_a_rise_in_max_tries_shows_a_clear(api):
    daily_runs(api, [("OSError", 3), (None, 3)], [("OSError", 3), (None, 4)])
    assert first_tries(api, key="recovered_after_clear") == {"1": False, "2": True}
