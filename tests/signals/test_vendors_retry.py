"""What a vendor's own client retries is never failed, and an address that cannot work is no blip."""

import socket

import pytest
import requests
from google.api_core.exceptions import BadRequest
from google.auth.exceptions import RefreshError
from support import category, caused, decided, error_from, while_handling

from retry_ladder import classifier, confidence_gate, gated_by, signals

OFFLINE = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
ODBC = "[Microsoft][ODBC Driver 18 for SQL Server][SQL Server]"
DUPLICATE = "UniqueViolation: duplicate key value violates unique constraint"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "ClientError: An error occurred (ExpiredTokenException) when calling the Query operation",
            "transient",
        ),
        ("NotFound: 404 Not found: Job shop:EU.airflow_etl_load", "transient"),
        ("NotFound: 404 Not found: jobs.csv", "resource"),
        ("Exception: The job encountered an error. Retrying the job may solve the problem.", "transient"),
        ("Exception: An internal error occurred and the request could not be completed.", "transient"),
        ("RefreshError: ('internal_failure: Backend Error', {'error': 'internal_failure'})", "transient"),
        ("DatabaseError: ORA-04061: existing state of package has been invalidated", "transient"),
        ("DatabaseError: ORA-04065: not executed, altered or dropped package", "transient"),
        ("DatabaseError: ORA-06508: PL/SQL: could not find program unit being called", "transient"),
        (
            f"InterfaceError: ('28000', '[28000] {ODBC}Login failed for user. (18456) (SQLDriverConnect); "
            f'[28000] {ODBC}Cannot open database "shop" requested by the login. The login failed. (4060)\')',
            "transient",
        ),
        (
            f"Error: ('28000', '[28000] {ODBC}Reauthentication failed. (40623) (SQLDriverConnect)')",
            "transient",
        ),
        (f"Error: ('42000', '[42000] {ODBC}No. (40106) (SQLExecDirectW)')", "transient"),
        (f"Error: ('42000', '[42000] {ODBC}No. (14817) (SQLExecDirectW)')", "transient"),
        (f"Error: ('42000', '[42000] {ODBC}No encryption. (20) (SQLDriverConnect)')", "network"),
        ("OperationalError: (40623, b'Reauthentication failed for login.')", "transient"),
        ("OperationalError: (20, b'The instance does not support encryption.')", "network"),
        ("OSError: size mismatch in put!  32768 != 918221", "transient"),
        ("ObjectNotInPrerequisiteState: materialized view has not been populated", "transient"),
        ("PSQLException: No. SQLSTATE: 55000", "transient"),
        ("ClientAuthenticationError: invalid_grant: AADSTS80002: Password validation timed out.", "network"),
        ("SparkException: The transaction cannot be committed. SQLSTATE: 2D521", "transient"),
        ("MetadataChangedException: The metadata of the Delta table has been changed", "transient"),
        ("NotLeaderForPartitionError: [Error 6] NotLeaderForPartitionError", "transient"),
        ("UnknownTopicOrPartitionException: This server does not host this topic-partition.", "transient"),
        ('KafkaException: KafkaError{code=_TIMED_OUT,val=-185,str="No."}', "network"),
        ("OperationFailure: No., full error: {'ok': 0.0, 'errmsg': 'No.', 'code': 11602}", "transient"),
        (
            "OperationFailure: No., full error: {'code': 251, 'errorLabels': ['RetryableWriteError']}",
            "transient",
        ),
        ("OperationFailure: No., full error: {'ok': 0.0, 'errmsg': 'No.', 'code': 2}", None),
        ("Exception: {'AthenaError': {'Retryable': True, 'ErrorMessage': 'NoSuchKey'}}", "transient"),
        ("Exception: {'AthenaError': {'Retryable': False, 'ErrorMessage': 'NoSuchKey'}}", "resource"),
        (f'{DUPLICATE} "pg_namespace_nspname_index"', "transient"),
        (f'{DUPLICATE} "pg_type_typname_nsp_index"', "transient"),
        (f'{DUPLICATE} "pg_class_relname_nsp_index"', "transient"),
        (f'{DUPLICATE} "orders_pkey"', "data"),
        ("InternalError_: tuple concurrently updated", "transient"),
    ],
)
def test_printed(text, expected):
    assert category(text) == expected


class KafkaError:
    def __init__(self, answer):
        self.retriable = lambda: answer


def holding(**attributes):
    return type("Refusal", (Exception,), attributes)("invalid_grant")


def test_an_errors_own_mark_outweighs_its_words():
    marked = [
        RefreshError("invalid_grant", retryable=True),
        holding(retriable=True),
        holding(_error_labels={"TransientTransactionError"}),
        Exception(KafkaError(True), "invalid_grant"),
    ]
    unmarked = [
        RefreshError("invalid_grant"),
        holding(retriable=lambda: False),
        holding(_error_labels={"NoWritesPerformed"}),
        Exception(KafkaError(False), "invalid_grant"),
    ]
    assert set(map(category, marked)) == {"transient"}
    assert set(map(category, unmarked)) == {"auth"}


def test_bigquerys_job_id_and_sql_are_not_read():
    message = (
        "Unrecognized name: totl; reason: invalidQuery\n\nLocation: EU\nJob ID: ThrottlingException\n\n"
        "   -----Query Job SQL Follows-----\n\n   1:select 'connection refused', totl"
    )
    assert category(BadRequest(message)) == "permanent"


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (PermissionError(13, "Permission denied"), "auth"),
        (FileNotFoundError(2, "No such file or directory"), None),
        (OSError(113, "No route to host"), "network"),
    ],
)
def test_an_aborted_connection(monkeypatch, closed_port, error, expected):
    def connect(*_):
        raise error

    # Docker's client opens its socket file there.
    monkeypatch.setattr("urllib3.connection.HTTPConnection.connect", connect)
    aborted = error_from(requests.get, f"http://127.0.0.1:{closed_port}/version")
    dockers = type("DockerException", (Exception,), {})(f"Error while fetching server API version: {aborted}")
    for form in (aborted, caused(dockers, aborted)):
        assert getattr(decided(OFFLINE, form), "category", None) == expected
    assert category(f"RuntimeError: Job failed: {aborted}") == expected


@pytest.mark.parametrize(
    ("url", "expected"), [("http://https://orders.invalid/v1", None), ("http://orders.invalid/v1", "network")]
)
def test_a_scheme_taken_for_the_host(monkeypatch, url, expected):
    def look_up(*_):
        raise socket.gaierror(-2, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with requests.Session() as session:
        session.trust_env = False
        error = error_from(session.get, url)
    assert getattr(decided(OFFLINE, error), "category", None) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            'could not translate host name "postgresql://db" to address: Name or service not known',
            "permanent",
        ),
        ("failed to resolve host 'https://db': [Errno -3] Temporary failure in name resolution", "permanent"),
        ("(2003, \"Can't connect to MySQL server on 'jdbc:mysql://db' ([Errno -2] No.)\")", "permanent"),
        ('could not translate host name "db" to address: Name or service not known', "network"),
        ("Could not connect to host https://db: Name or service not known", "network"),
    ],
)
def test_a_url_taken_for_the_host(message, expected):
    error = type("OperationalError", (Exception,), {})(message)
    lookup = socket.gaierror(-2, "Name or service not known")
    assert decided(OFFLINE, while_handling(error, lookup)).category == expected
    assert category(f"RuntimeError: Job failed: {message}") == expected
