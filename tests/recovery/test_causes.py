"""One outage is one cause, and two are two."""

import pytest

from retry_ladder import TaskFailure
from retry_ladder._history import Address, Instance
from retry_ladder._recovery.causes import trouble_of
from retry_ladder._recovery.tasks import Task

BASH = "\nAirflowException: Bash command failed. The command returned a non-zero exit code {}."
TRACEBACK = 'Traceback (most recent call last):\n  File "etl.py", line 3, in load\n    run()\n'
FROM = "\n\nThe above exception was the direct cause of the following exception:\n\n"
DURING = "\n\nDuring handling of the above exception, another exception occurred:\n\n"
UNAVAILABLE = "requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: "


def chained(inner, link, outer):
    return TRACEBACK + inner + link + TRACEBACK + outer


# Each is a place, and the ways in which one cause may be told.
CAUSES = [
    (
        "orders.internal",
        UNAVAILABLE + "https://orders.internal/v1/orders/17?day=2026-11-01",
        UNAVAILABLE + "https://ORDERS.internal:443/customers",
        chained(UNAVAILABLE + "https://orders.internal/a", FROM, "RuntimeError: could not load refunds"),
        chained(
            UNAVAILABLE + "https://orders.internal/b", DURING, "AirflowException: 503:Service Unavailable"
        ),
        "httpx.HTTPStatusError: Server error '503 Service Unavailable' for url 'https://orders.internal/c'\n"
        "For more information check: https://developer.mozilla.org/en-US/docs/Web/HTTP/Status/503",
        "RuntimeError: orders.internal answered HTTP 503 to request 9f2c41d0",
        (
            "curl: (22) The requested URL returned error: 503" + BASH.format(22),
            "curl -f https://orders.internal/d",
        ),
    ),
    ("orders.internal:8443", UNAVAILABLE + "https://orders.internal:8443/v1"),
    ("billing.internal", UNAVAILABLE + "https://billing.internal/v1/orders/17"),
    (
        "orders.internal",
        "requests.exceptions.HTTPError: 401 Client Error: for url: https://orders.internal/v1",
    ),
    ("orders-api", "RuntimeError: orders-api answered HTTP 503"),
    (
        "127.0.0.1:5432",
        'psycopg2.OperationalError: connection to server at "localhost" (127.0.0.1), port 5432 failed: '
        "Connection refused\n(Background on this error at: https://sqlalche.me/e/20/e3q8)",
        "requests.exceptions.ConnectionError: HTTPConnectionPool(host='127.0.0.1', port=5432): Max retries "
        "exceeded with url: /a (Caused by NewConnectionError('<HTTPConnection object at 0x7f3a>: Failed to "
        "establish a new connection: [Errno 111] Connection refused'))",
        "ConnectionRefusedError: [Errno 111] Connect call failed ('127.0.0.1', 5432)",
        "redis.exceptions.ConnectionError: Error 111 connecting to localhost:5432. Connection refused.",
        "curl: (7) Failed to connect to 127.0.0.1 port 5432 after 0 ms: Couldn't connect to server"
        + BASH.format(7),
        (BASH.format(7), "curl -sf http://127.0.0.1:5432/a"),
        "subprocess.CalledProcessError: Command '['curl', '-sf', 'http://127.0.0.1:5432/b']' "
        "returned non-zero exit status 7.",
        "RuntimeError: dial tcp 127.0.0.1:5432: connect: connection refused",
    ),
    (
        "db",
        "pymysql.err.OperationalError: (2003, \"Can't connect to MySQL server on 'db' ([Errno 111])\")",
    ),
    (
        "10.0.0.2:6379",
        "RuntimeError: read tcp 10.0.0.7:51234->10.0.0.2:6379: read: connection reset by peer",
        "ConnectionResetError: Connection reset by peer (client 10.0.0.8:40112, server 10.0.0.2:6379)",
    ),
    (
        "dw.internal",
        'psycopg2.OperationalError: could not translate host name "dw.internal" to address',
        "curl: (6) Could not resolve host: dw.internal" + BASH.format(6),
    ),
    ("connection dw", "AirflowNotFoundException: The conn_id `dw` isn't defined"),
    ("connection crm", "AirflowNotFoundException: The conn_id `crm` isn't defined"),
    (
        None,
        "LockError: task_0 could not lock partition 2026-11-01 in /data/in/a.csv (job 1841)",
        "LockError: task_1 could not lock partition 2026-11-02 in /data/out/b.csv (job 77)",
        chained(
            "LockError: task_2 could not lock partition 3 in /a/b (job 4)", DURING, "RuntimeError: no luck"
        ),
    ),
    (None, "KeyError: 'id'", TRACEBACK + "KeyError: 'id'" + BASH.format(1)),
    (None, "KeyError: 'name'"),
    (None, "socket.gaierror: [Errno -2] Name or service not known"),
    (None, "FileNotFoundError: [Errno 2] No such file or directory: '/data/in/orders.csv'"),
    (None, "google.api_core.exceptions.BadRequest: 400 Unrecognized name: totl"),
    (None, "google.api_core.exceptions.BadRequest: 400 Division by zero: https://cloud.google.com/bq/docs/e"),
    (None, "ValueError: bad address ann@example.com", "ValueError: bad address ann@example.org"),
    ("a.internal", (BASH.format(22), "curl -sf https://a.internal/v1")),
    ("b.internal", (BASH.format(22), "curl -sf https://b.internal/v1")),
    (None, BASH.format(1)),
    (None, BASH.format(3)),
]


def cause_of(told, number=0):
    text, command = told if isinstance(told, tuple) else (told, None)
    address = Address(Instance("shop", "run", f"task_{number}"))
    task = Task(address, "id", "failed", 3, 2, fields={"bash_command": command})
    return trouble_of(TaskFailure.from_text(text), task).cause


@pytest.mark.parametrize("cause", CAUSES, ids=range(len(CAUSES)))
def test_every_telling_gives_the_same_cause(cause):
    place, *tellings = cause
    found = [cause_of(told, number) for number, told in enumerate(tellings)]
    assert found == [found[0]._replace(place=place)] * len(tellings)


def test_other_places_and_errors_are_other_causes():
    assert len({cause_of(told).id for _, told, *_ in CAUSES}) == len(CAUSES)


def trouble_with(text, **fields):
    task = Task(Address(Instance("shop", "run", "load")), "id", "failed", 3, 2, fields=fields)
    return trouble_of(TaskFailure.from_text(text), task)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"op_kwargs": {"base_url": "https://a.internal/v1"}}, "a.internal"),
        ({"op_kwargs": {"site": "https://a.internal/feed"}}, None),
        ({"env": {"DSN": "postgresql://db.internal/dw"}}, None),
    ],
)
def test_a_url_that_is_only_data_is_not_blamed(fields, place):
    assert trouble_with("httpx.ConnectError: [Errno 111] Connection refused", **fields).cause.place == place


def test_a_token_in_a_path_is_masked():
    shown = trouble_with(UNAVAILABLE + "https://chat.internal/hooks/xk3Zq81d8f7g6h5j4k3l2m1n0b").error
    assert shown.endswith("https://chat.internal/hooks/***")
