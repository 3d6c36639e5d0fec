"""Real exceptions of each category, plainest first. Each is built afresh, as raising one changes it."""

import json
import smtplib
import socket
import sqlite3
import ssl
import subprocess
import urllib.error
from collections.abc import Callable, Mapping
from email.message import Message
from http import HTTPStatus
from typing import Any

import requests
from airflow.sdk.exceptions import AirflowException, AirflowTaskTimeout

_URL = "https://api.example.com/orders"


def make(build: Callable[..., BaseException], *args: Any, **options: Any) -> Callable[[], BaseException]:
    """Like `partial`, whose long repr every strategy made of the samples would repeat."""

    def sample() -> BaseException:
        return build(*args, **options)

    return sample


def http_error(status: int, body: str = "", **headers: str) -> requests.HTTPError:
    response = requests.Response()
    response.status_code, response.reason, response.url = status, HTTPStatus(status).phrase, _URL
    response.headers.update({name.replace("_", "-"): value for name, value in headers.items()})
    response._content = body.encode()
    side = "Client" if status < 500 else "Server"
    return requests.HTTPError(f"{status} {side} Error: {response.reason} for url: {_URL}", response=response)


def _aws(code: str, message: str) -> AirflowException:
    return AirflowException(f"An error occurred ({code}) when calling the GetObject operation: {message}")


def bash_error(code: int) -> AirflowException:
    return AirflowException(f"Bash command failed. The command returned a non-zero exit code {code}.")


SAMPLES: Mapping[str, tuple[Callable[[], BaseException], ...]] = {
    "unclear": (
        make(RuntimeError, "boom"),
        Exception,
        make(AirflowException, "The job failed."),
        make(bash_error, 1),
        make(subprocess.CalledProcessError, 137, ["dbt", "run"]),
        make(json.JSONDecodeError, "Expecting value", "", 0),
        make(OSError, 28, "No space left on device"),
        MemoryError,
        make(SystemExit, 1),
        make(AirflowTaskTimeout, "Timeout, PID: 4021"),
    ),
    "network": (
        make(ConnectionError, "connection lost"),
        make(TimeoutError, "timed out"),
        make(ConnectionResetError, 104, "Connection reset by peer"),
        make(ConnectionRefusedError, 111, "Connection refused"),
        make(socket.gaierror, -3, "Temporary failure in name resolution"),
        make(requests.ReadTimeout, "HTTPSConnectionPool(host='api.example.com', port=443): Read timed out."),
        make(requests.ConnectionError, "Remote end closed connection without response"),
        make(http_error, 504),
    ),
    "rate_limit": (
        make(RuntimeError, "rate limit exceeded"),
        make(http_error, 429),
        make(http_error, 429, Retry_After="120"),
        make(http_error, 429, Retry_After="Wed, 21 Oct 2099 07:28:00 GMT"),
        make(http_error, 429, Retry_After="604800"),
        make(http_error, 403, '{"error": {"errors": [{"reason": "userRateLimitExceeded"}]}}'),
        make(_aws, "ThrottlingException", "Rate exceeded"),
        make(RuntimeError, "Quota exceeded for this minute. Please try again in 1.5s."),
    ),
    "transient": (
        make(RuntimeError, "deadlock detected"),
        make(http_error, 503),
        make(http_error, 502, "<html>Bad Gateway</html>"),
        make(urllib.error.HTTPError, _URL, 500, "Internal Server Error", Message(), None),
        make(sqlite3.OperationalError, "database is locked"),
        make(smtplib.SMTPDataError, 451, b"4.3.0 Temporary local problem"),
        make(AirflowException, "FATAL: the database system is starting up"),
    ),
    "auth": (
        make(PermissionError, 13, "Permission denied", "/data/orders.csv"),
        make(http_error, 401),
        make(http_error, 403),
        make(_aws, "AccessDenied", "Access Denied"),
        make(RuntimeError, 'FATAL: password authentication failed for user "etl"'),
    ),
    "resource": (
        make(FileNotFoundError, 2, "No such file or directory", "orders.csv"),
        make(http_error, 404),
        make(sqlite3.OperationalError, "no such table: orders"),
        make(_aws, "NoSuchKey", "The specified key does not exist."),
    ),
    "data": (
        make(ValueError, "invalid literal for int() with base 10: 'n/a'"),
        make(KeyError, "user_id"),
        make(UnicodeDecodeError, "utf-8", b"\xff", 0, 1, "invalid start byte"),
        make(sqlite3.IntegrityError, "UNIQUE constraint failed: orders.id"),
        make(http_error, 422, '{"detail": "amount must be a number"}'),
    ),
    "permanent": (
        make(TypeError, "connect() got an unexpected keyword argument 'timeout'"),
        make(AttributeError, "'str' object has no attribute 'items'"),
        make(NameError, "name 'rows' is not defined"),
        make(ModuleNotFoundError, "No module named 'pandas'"),
        make(ssl.SSLCertVerificationError, 1, "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed"),
        make(bash_error, 127),
    ),
}
