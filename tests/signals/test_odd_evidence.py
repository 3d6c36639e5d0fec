"""Evidence in unusual places, and words that must not lead the default ladder to a FAIL."""

import subprocess
from datetime import timedelta
from types import SimpleNamespace

import grpc
import pytest
from airflow.providers.standard.operators.bash import BashOperator
from google.api_core.exceptions import RetryError, ServiceUnavailable
from support import category, caused, decided, error_from

from retry_ladder import TaskFailure, default_ladder, signals


def carrying(name="VendorError", **attributes):
    error = type(name, (Exception,), {})("No.")
    vars(error).update(attributes)
    return error


class Aborted(grpc.RpcError):
    def code(self):
        return grpc.StatusCode.ABORTED


def snapshot(error, *tries):
    return TaskFailure.from_text(error, *tries) if isinstance(error, str) else TaskFailure.of(error, *tries)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (carrying("HTTPError", code=503), "transient"),
        (carrying(code=404), None),
        (carrying(status_code="503"), "transient"),
        (carrying(resp=SimpleNamespace(status=401)), "auth"),
        (carrying(errno=1213), "transient"),
        (carrying(errno=390100), "auth"),
        (carrying(diag=SimpleNamespace(sqlstate="40P01")), "transient"),
        (carrying(orig=Exception(1213, "No.")), "transient"),
        (carrying(response={"ok": False, "error": "ratelimited"}), "rate_limit"),
        (carrying(response={"Error": {"Code": "InternalError"}}), "transient"),
        (carrying(status_code=429, code="insufficient_quota"), "permanent"),
        (carrying(status_code=403, response=SimpleNamespace(text="API rate limit exceeded")), "rate_limit"),
        (carrying(status_code=403, headers={"X-RateLimit-Remaining": "0"}), "rate_limit"),
        (carrying(status_code=400, headers={"x-should-retry": "true"}), "transient"),
        (carrying(status_code=401, headers={"Retry-After": "0"}), "auth"),
        (Aborted(), "transient"),
        (RetryError("Gave up", ServiceUnavailable("No.")), "transient"),
        (subprocess.CalledProcessError(7, "fetch", output=b"curl: (7) No."), "network"),
        ("AirflowException: 529:Overloaded", "transient"),
        ("AirflowException: SSH operator error: exit status = 127", "permanent"),
        ("CalledProcessError: Command 'x' died with <Signals.SIGTERM: 15>.", "transient"),
        ("RuntimeError: attempt 1 failed, will retry in 5s; final error: invalid_grant", "auth"),
    ],
)
def test_where_evidence_is_found(error, expected):
    assert category(error) == expected


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ("HTTPError: HTTP 429, Retry-After: 2 minutes", 120),
        ("HTTPError: HTTP 429. Try again in 1 minute 30 seconds.", 90),
        ("HTTPError: HTTP 429, retry in 5 sec", 5),
        (carrying(status_code=429, body="Please try again in 20s."), 20),
        (carrying(retry_after=12), 12),
        (carrying(status_code=429, headers={b"Retry-After": b"7"}), 7),
        (carrying(status_code=429, headers={}, response=SimpleNamespace(headers={"Retry-After": "7"})), 7),
    ],
)
def test_spellings_of_a_wait(error, seconds):
    assert signals()(snapshot(error)).unwrap().delay == timedelta(seconds=seconds)


def test_a_wait_of_nothing_is_believed_once():
    error = carrying(status_code=429, headers={"Retry-After": "0"})
    assert [decided(signals(), error, n).delay.total_seconds() for n in (1, 2)] == [0, 60]


@pytest.mark.parametrize(
    "error",
    [
        subprocess.CalledProcessError(-9, ["x"], stderr="ImportError: optional, continuing\nprocessing"),
        subprocess.CalledProcessError(1, ["dbt", "run", "--select", "schema_validation"]),
        subprocess.CalledProcessError(2, ["psql", "-c", "select * from missing_table"]),
        caused(carrying(status_code=503), error_from(b"\xff".decode)),
        "AirflowException: Pod validate-schema-missing-columns-abc returned a failure.",
        "ApiException: (500)\nReason: Internal Server Error\nHTTP response body: violates unique constraint",
        "ApiException: (410)\nReason: Gone",
        "DockerException: ('Connection aborted.', FileNotFoundError(2, 'No such file or directory'))",
        "RuntimeError: 3 of 5 uploads failed: [AccessDenied, HTTP 503, HTTP 503]",
        'UniqueViolation: duplicate key value violates unique constraint "pg_type_typname_nsp_index"',
        "HTTPError: 403 Forbidden: You have triggered an abuse detection mechanism",
        "ClientError: An error occurred (InvalidSignatureException): Signature expired",
        "TypeError: ",
    ],
)
def test_what_may_pass_is_not_failed(error):
    assert default_ladder()(snapshot(error)).map(lambda decision: decision.should_retry).value_or(True)


@pytest.mark.parametrize("detail", ["timeout", "LOCK_TIMEOUT", "RESOURCE_BUSY", "slow down", "retryable"])
def test_a_400_is_not_trusted_beside_a_word_of_transient_trouble(detail):
    assert category(f"HTTPError: 400 Client Error: Bad Request {detail}") is None


@pytest.mark.parametrize(
    "command",
    [
        "echo 'Reading input.csv'; kill -9 $$",
        "echo 'Parsing row 5000 of input.csv'; exit 1",
        "echo 'WARNING: No module named ujson, falling back'; exit 1",
        "echo 'error: certificate verify failed, ignoring'; exit 137",
    ],
)
def test_a_process_is_not_failed_on_whatever_it_printed_last(command):
    error = error_from(BashOperator(task_id="run", bash_command=command).execute, {})
    assert getattr(decided(default_ladder(), error), "should_retry", True)
