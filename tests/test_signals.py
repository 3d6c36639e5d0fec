import json
import socket
import threading
import urllib.request
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from urllib.parse import parse_qsl, urlencode

import httpx
import pytest
import requests
from support import caused, context, decided, while_handling

from retry_ladder import TaskFailure, default_ladder, redactor, signals

CLIENTS = {
    "requests": lambda url: requests.get(url, timeout=10).raise_for_status(),
    "httpx": lambda url: httpx.get(url).raise_for_status(),
    "urllib": urllib.request.urlopen,
}


class EchoStatus(BaseHTTPRequestHandler):
    def do_GET(self):
        status, _, query = self.path[1:].partition("?")
        self.send_response(int(status))
        for header in parse_qsl(query):
            self.send_header(*header)
        self.end_headers()


def error_from(action, *args):
    try:
        action(*args)
    except Exception as error:
        return error
    pytest.fail("nothing was raised")


@pytest.fixture(scope="module", params=CLIENTS)
def http_error(request):
    def get(status, retry_after=None):
        query = urlencode({"retry-after": retry_after} if retry_after else {})
        return error_from(
            CLIENTS[request.param], f"http://127.0.0.1:{site.server_address[1]}/{status}?{query}"
        )

    with TCPServer(("127.0.0.1", 0), EchoStatus) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield get
        site.shutdown()


def category(error):
    decision = decided(signals(), error)
    return decision and decision.category


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (429, "rate_limit"),
        (503, "transient"),
        (504, "network"),
        (401, "auth"),
        (404, "resource"),
        (409, None),
    ],
)
def test_http_statuses_live_and_pasted(http_error, status, expected):
    error = http_error(status)
    assert category(error) == expected
    pasted = signals()(TaskFailure.from_text(f"{type(error).__name__}: {error}"))
    assert pasted.map(lambda decision: decision.category).value_or(None) == expected


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [
        (429, "7", 7),
        (503, "0", 0),
        (403, "1.5", 1.5),
        (429, "9" * 400, 86_400),
        (429, "soon", 60),
        (429, "-5", 60),
        (429, "Wed, 21 Oct 2015 07:28:00 GMT", 0),
    ],
)
def test_retry_after(http_error, status, header, seconds):
    error = caused(RuntimeError("wrapped"), http_error(status, header))
    assert decided(redactor() >> signals(), error).delay == timedelta(seconds=seconds)


def test_retry_after_as_a_date_and_under_the_tasks_cap(http_error):
    date = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    error = http_error(429, format_datetime(date, usegmt=True))
    failure = TaskFailure.of(error)
    assert signals()(failure).unwrap().delay == date - failure.failed_at
    assert decided(signals(), error, 1, 3, context(timedelta(minutes=5))).delay == timedelta(minutes=5)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_refused_connection_is_retried(client):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert (
            category(error_from(CLIENTS[client], f"http://127.0.0.1:{closed.getsockname()[1]}")) == "network"
        )


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (TimeoutError(), "network"),
        (PermissionError(13, "Permission denied"), "auth"),
        (error_from(open, "/no/such/file"), "resource"),
        (error_from(int, "n/a"), "data"),
        (error_from(__import__, "no_such_module"), "permanent"),
        (error_from(lambda: category(timeout=1)), "permanent"),
        (caused(RuntimeError(), PermissionError()), "auth"),
        (ExceptionGroup("", [PermissionError(), caused(OSError(), NameError())]), "auth"),
        (caused(PermissionError(), ConnectionResetError()), "network"),
        (ExceptionGroup("", [PermissionError(), TimeoutError()]), "network"),
        (TimeoutError("gave up waiting; last response: 404 Not Found"), "network"),
        (RuntimeError("1 x 404 Not Found, 37 x 503 Service Unavailable"), "transient"),
        (while_handling(PermissionError(), KeyError("cache miss")), "auth"),
        (while_handling(ImportError(), ImportError()), "permanent"),
    ],
)
def test_clear_evidence(error, expected):
    assert category(error) == expected


@pytest.mark.parametrize(
    "error",
    [
        RuntimeError("exit code 1"),
        KeyError("data"),
        ValueError("no rows yet"),
        error_from(json.loads, "<html>Bad gateway</html>"),
        error_from(lambda reply: reply["field"], None),
        RuntimeError("403 Forbidden: Quota exceeded for this minute"),
        RuntimeError("HTTP 400: ThrottlingException"),
        RuntimeError("loaded 404 rows of 500"),
        RuntimeError("Error code: 40001"),
        PermissionError("[WinError 32] The file is being used by another process"),
        RuntimeError("Rate exceeded (Service: AWSGlue; Status Code: 400)"),
        RuntimeError("Status Code: 400; Error Code: RequestTimeout"),
        RuntimeError("Error code: 400 - overloaded"),
        RuntimeError("HTTP 400: Cluster is not ready"),
        RuntimeError("403 Forbidden: Please retry in 30 seconds"),
        ImportError("libarrow.so: Cannot allocate memory"),
        FileNotFoundError(2, "No such file or directory"),
        caused(RuntimeError("the file is not there yet"), FileNotFoundError("orders.csv")),
        while_handling(FileNotFoundError("out.tmp"), RuntimeError("server closed the connection")),
        while_handling(RuntimeError(), FileNotFoundError()),
        ExceptionGroup("", [PermissionError(), RuntimeError()]),
        ExceptionGroup("", [*(PermissionError() for _ in range(2000)), TimeoutError()]),
    ],
)
def test_unclear_evidence_is_left_alone(error):
    assert signals().explain(TaskFailure.of(error)).outcome == "no match"


def test_the_default_ladder_backs_off_and_leaves_the_rest_to_the_task():
    assert 40 <= default_ladder().evaluate(TimeoutError(), 3, 5).retry_delay.total_seconds() <= 50
    assert default_ladder().evaluate(RuntimeError("?"), 1, 5).action.value == "default"


def test_the_default_ladder_asks_its_llm_last_and_only_while_retries_remain(server, connect):
    ladder = default_ladder(connect())
    assert decided(ladder, PermissionError()).category == "auth"
    assert decided(ladder, RuntimeError("?"), 4, 3) is None
    assert server.requests == []
    assert decided(ladder, RuntimeError("?"), 3, 3).reason == "network: scripted"
