"""HttpOperator, plain and deferrable."""

from contextlib import contextmanager

from . import LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._scripted import scripted_api

HTTP, DEFERRED = "HttpOperator", "HttpOperator, deferrable"
ANSWERS = {
    Case("http_throttled", HTTP, "a 403 tells of a throttle", RETRY, "rate limit exceeded"): (
        403,
        {"message": "API rate limit exceeded for user ID 1."},
        {},
    ),
    Case("http_busy", HTTP, "a 503 asks for a wait", RETRY, "Retry-After 90", "Service Unavailable"): (
        503,
        {"message": "Access denied"},
        {"Retry-After": "90"},
    ),
    Case("http_wrong_key", HTTP, "the key is refused", LEFT_TO_THE_TASK, "invalid_api_key"): (
        401,
        {"error": {"code": "invalid_api_key"}},
        {},
    ),
    Case("http_deferred", DEFERRED, "a 429 after a deferral", RETRY, "Too Many Requests"): (429, {}, {}),
    Case("http_check", HTTP, "the response check says no", LEFT_TO_THE_TASK, logged="returned False"): {
        "error": "permission denied"
    },
}
CASES = list(ANSWERS)


def tasks():
    from airflow.providers.http.operators.http import HttpOperator

    for case in CASES:
        HttpOperator(
            task_id=case.name,
            http_conn_id="scripted_site",
            method="GET",
            endpoint=case.name,
            deferrable=case.operator == DEFERRED,
            response_check=lambda response: "error" not in response.json(),
            log_response=True,
        )


@contextmanager
def serving(folder):
    with scripted_api({f"/{case.name}": answer for case, answer in ANSWERS.items()}) as port:
        yield Setup({"scripted_site": {"conn_type": "http", "host": "127.0.0.1", "port": port}})
