"""HttpHook and HttpOperator."""

from datetime import timedelta

import pytest
import requests
from remote_failures import CAPTURED, FAIL, LEFT, RETRY, assert_judged, from_log, live, verdict, written
from support import error_from, while_handling

from retry_ladder import TaskFailure

AirflowException = type("AirflowException", (Exception,), {})
THROTTLE = '{"message": "API rate limit exceeded for user ID 1."}'


def raised_by_hook(status, reason, body="", headers=()):
    response = requests.Response()
    response.status_code, response.reason, response._content = status, reason, body.encode()
    response.headers.update(headers)
    refused = error_from(response.raise_for_status)
    return TaskFailure.of(while_handling(AirflowException(f"{status}:{reason}"), refused))


def logged_by_hook(status, reason, body):
    case = written(f"{status}:{reason}", output=["Calling HTTP method", f"HTTP error: {reason}", body])
    refused = f"{status} Client Error: {reason} for url: http://127.0.0.1/orders"
    case["chain"].append({"link": "context", "type": "HTTPError", "message": refused})
    return case


@pytest.mark.parametrize(
    ("status", "reason", "body", "action"),
    [
        (403, "Forbidden", THROTTLE, RETRY),
        (400, "Bad Request", '{"__type": "ThrottlingException"}', RETRY),
        (400, "Bad Request", '{"error": {"code": "E17", "retryable": true}}', RETRY),
        (401, "Unauthorized", '{"error": "invalid_client"}', FAIL),
        (405, "Method Not Allowed", "", FAIL),
        (429, "", "", RETRY),
        (503, "Service Unavailable", "<h1>Invalid username or password</h1>", RETRY),
        (404, "Not Found", "<p>Lost? Try again later.</p>", FAIL),
    ],
)
def test_the_status_and_the_body_decide(status, reason, body, action):
    failure = raised_by_hook(status, reason, body)
    assert (verdict(failure)[0], failure.http_status) == (action, status)
    assert_judged(logged_by_hook(status, reason, body), action, str(status))


@pytest.mark.parametrize(
    ("status", "reason"), [(403, "Forbidden"), (429, "Too Many Requests"), (503, "Down")]
)
def test_retry_after_is_kept_and_shown_to_rules(status, reason):
    failure = raised_by_hook(status, reason, headers={"Retry-After": "90"})
    assert failure.retry_after == timedelta(seconds=90)
    action, why = verdict(failure)
    assert action == RETRY
    assert "Retry-After 90" in why


def test_only_the_last_answer_in_a_log_counts():
    case = logged_by_hook(405, "Method Not Allowed", "")
    case["output"][:0] = ["HTTP error: Forbidden", THROTTLE]
    assert_judged(case, FAIL)


@pytest.mark.parametrize(
    ("case", "action", "status"),
    [
        (CAPTURED["http_deferred_429"], RETRY, 429),
        (CAPTURED["http_deferred_405"], FAIL, 405),
        (CAPTURED["http_deferred_down"], RETRY, None),
        (CAPTURED["http_check"], LEFT, None),
        (written("Response check returned False.", output=["ERROR: invalid_api_key"]), LEFT, None),
        (written("Unexpected error in the operation: "), LEFT, None),  # aiohttp's timeout has no message
        (written("502:Bad Gateway", "HttpErrorException"), RETRY, 502),
    ],
)
def test_other_forms(case, action, status):
    assert_judged(case, action)
    assert live(case).http_status == from_log(case).http_status == status
