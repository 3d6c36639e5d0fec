"""How evidence adds up within an error, along a chain and across a group."""

import json

import pytest
import requests
from airflow.sdk.exceptions import AirflowException
from support import GUESSING, category, caused, decided, error_from, outcome, while_handling

from retry_ladder import TaskFailure, default_ladder, signals
from retry_ladder._knowledge.assessment import is_known_transient
from retry_ladder.testing import simulate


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
        (ExceptionGroup("", [PermissionError(), caused(OSError(), NameError())]), "permanent"),
        (caused(PermissionError(), ConnectionResetError()), "network"),
        (ExceptionGroup("", [PermissionError(), TimeoutError()]), "network"),
        (TimeoutError("gave up waiting; last response: 404 Not Found"), "network"),
        (RuntimeError("1 x 404 Not Found, 37 x 503 Service Unavailable"), "transient"),
        (while_handling(PermissionError(), KeyError("cache miss")), "auth"),
        (while_handling(ImportError(), ImportError()), "permanent"),
        (RuntimeError("HTTP 400: ThrottlingException"), "rate_limit"),
        (PermissionError("[WinError 32] The file is being used by another process"), "transient"),
        (RuntimeError("Rate exceeded (Service: AWSGlue; Status Code: 400)"), "rate_limit"),
        (RuntimeError("Status Code: 400; Error Code: RequestTimeout"), "network"),
        (RuntimeError("403 Forbidden: Please retry in 30 seconds"), "rate_limit"),
        (while_handling(RuntimeError(), TimeoutError()), "network"),
        (caused(ConnectionError(), RuntimeError("ORA-01017: invalid credential")), "auth"),
        (while_handling(ConnectionError(), RuntimeError("ORA-01017: invalid credential")), "network"),
        (ImportError("cannot import name 'ThrottlingException'"), "permanent"),
        (AirflowException("404:Not Found"), "resource"),
        (error_from(float, "Connection refused"), "data"),
        (RuntimeError("x" * 100_000 + " Connection reset by peer"), "network"),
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
        RuntimeError("loaded 404 rows of 500"),
        RuntimeError("Error code: 40001"),
        RuntimeError("Error code: 404 in the card reader"),
        RuntimeError("nothing at https://example.com/AccessDenied?why=ORA-01017"),
        RuntimeError("AccessDenied for the optional log bucket; then: connection reset by peer"),
        AirflowException("The job failed."),
        KeyError("ThrottlingException"),
        while_handling(PermissionError(), TimeoutError()),
        ExceptionGroup("HTTP 401", [RuntimeError()]),
        RuntimeError("Error code: 400 - overloaded"),
        RuntimeError("HTTP 400: Cluster is not ready"),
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


def test_the_default_ladder_keeps_the_delay_and_leaves_the_rest_to_the_task():
    assert outcome(default_ladder().evaluate(TimeoutError(), 3, 5))[:2] == ("retry", None)
    assert default_ladder().evaluate(RuntimeError("?"), 1, 5).action.value == "default"


def test_the_default_ladder_asks_its_llm_last_and_only_while_retries_remain(server, connect):
    ladder = default_ladder(connect())
    assert decided(ladder, TimeoutError()).category == "network"
    assert decided(ladder, RuntimeError("?"), 4, 3) is None
    assert server.requests == []
    assert decided(ladder, RuntimeError("?"), 3, 3).reason == "network: scripted"


def forbidden(body):
    response = requests.Response()
    response.status_code, response.reason, response._content = 403, "Forbidden", body.encode()
    return error_from(response.raise_for_status)


@pytest.mark.parametrize("before", [0, 15, 16, 48])
def test_a_throttle_in_the_body_of_any_member_that_is_weighed_is_a_retry(before):
    members = [*(forbidden("No access") for _ in range(before)), forbidden("API rate limit exceeded")]
    assert decided(default_ladder(), ExceptionGroup("batch", members)).category == "rate_limit"


@pytest.mark.parametrize(("count", "action"), [(10, "fail"), (20, "default")])
def test_a_group_is_failed_only_if_all_of_it_was_read(count, action):
    group = ExceptionGroup("batch", [forbidden("No access. " * 700) for _ in range(count)])
    assert simulate(GUESSING, group).tries[-1].action == action


@pytest.mark.parametrize(
    ("text", "by_code", "by_rungs"),
    [
        ("OSError: connection refused", True, True),
        ("VendorError: could not reach the gateway", True, True),
        ("VendorError: the server is busy", False, True),
        ("VendorError: no table named timed_out", False, False),
    ],
)
def test_what_is_transient(text, by_code, by_rungs):
    failure = TaskFailure.from_text(text)
    assert (is_known_transient(failure), failure._assessment.is_transient) == (by_code, by_rungs)


def test_the_network_errors_behind_an_address_that_cannot_work_do_not_count():
    malformed = ConnectionError("Failed to resolve 'https://api.example.com'")
    assert category(while_handling(malformed, OSError("Name or service not known"))) == "permanent"
