"""AWS, Google, Azure and gRPC, beside their own libraries' ideas of what to retry."""

from concurrent.futures import ThreadPoolExecutor

import botocore.session
import grpc
import pytest
from azure.core import PipelineClient
from azure.core.rest import HttpRequest
from botocore.config import Config
from botocore.retries import standard
from google.api_core import exceptions as google
from google.api_core.retry import if_transient_error
from support import assert_read_in_every_form, category, decided, error_from

from retry_ladder import signals

BOTOCORE_RETRIES = [
    *standard.ThrottledRetryableChecker._THROTTLED_ERROR_CODES,
    *standard.TransientRetryableChecker._TRANSIENT_ERROR_CODES,
]


@pytest.fixture(scope="module")
def aws():
    session = botocore.session.Session()
    session.set_credentials("dummy", "dummy")
    once = Config(retries={"total_max_attempts": 1})
    return lambda service, url: session.create_client(service, "eu-west-1", endpoint_url=url, config=once)


@pytest.mark.parametrize("code", BOTOCORE_RETRIES)
def test_what_botocore_retries_is_retried(aws, answering, code):
    url = answering(400, {"__type": code, "message": ""})
    error = error_from(aws("dynamodb", url).list_tables)
    assert decided(signals(), error).should_retry
    assert_read_in_every_form(error, category(error))


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (403, "AccessDenied", "auth"),
        (400, "ExpiredToken", "transient"),
        (404, "NoSuchKey", "resource"),
        (503, "SlowDown", "rate_limit"),
        (409, "OperationAborted", "transient"),
        (400, "SomethingNew", None),
    ],
)
def test_s3(aws, answering, status, code, expected):
    url = answering(status, f"<Error><Code>{code}</Code><Message>No.</Message></Error>")
    assert_read_in_every_form(error_from(aws("s3", url).get_object, Bucket="lake", Key="a"), expected)


def test_botocores_other_errors(aws, answering, closed_port):
    s3 = aws("s3", answering(404))
    assert_read_in_every_form(error_from(s3.head_object, Bucket="lake", Key="a"), "resource")
    assert category(error_from(s3.get_object, Bucket="lake", timeout=1)) == "permanent"
    assert category(error_from(aws("dynamodb", answering(503, {"__type": "New"})).list_tables)) == "transient"
    assert category(error_from(aws("s3", f"http://127.0.0.1:{closed_port}").list_buckets)) == "network"


@pytest.mark.parametrize("status", range(400, 505))
def test_what_google_retries_is_retried(status):
    error = google.from_http_status(status, "No.")
    decision = decided(signals(), error)
    assert bool(decision and decision.should_retry) >= if_transient_error(error)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (google.Forbidden("No.", errors=[{"reason": "rateLimitExceeded"}]), "rate_limit"),
        (google.BadRequest("No.", errors=[{"reason": "jobBackendError"}]), "transient"),
        (google.Forbidden("No.", errors=[{"reason": "billingNotEnabled"}]), "permanent"),
        (google.Forbidden("No."), "auth"),
        (google.Aborted("Transaction was aborted."), "transient"),
        (google.FailedPrecondition("The instance is stopping."), None),
    ],
)
def test_google_reasons(error, expected):
    assert category(error) == expected


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [(409, "ContainerBeingDeleted", "transient"), (403, "AuthorizationPermissionMismatch", "auth")],
)
def test_azure_codes(answering, status, code, expected):
    url = answering(status, {"error": {"code": code, "message": "No."}})
    response = PipelineClient(url, policies=[]).send_request(HttpRequest("GET", url))
    assert_read_in_every_form(error_from(response.raise_for_status), expected)


@pytest.fixture(scope="module")
def grpc_error():
    def abort(name, call):
        call.abort(grpc.StatusCode[name.decode()], "No.")

    handler = grpc.method_handlers_generic_handler(
        "test", {"Abort": grpc.unary_unary_rpc_method_handler(abort)}
    )
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        yield lambda name: error_from(channel.unary_unary("/test/Abort"), name.encode())
    server.stop(0).wait()


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("UNAVAILABLE", "transient"),
        ("DEADLINE_EXCEEDED", "network"),
        ("RESOURCE_EXHAUSTED", "rate_limit"),
        ("ABORTED", "transient"),
        ("UNAUTHENTICATED", "auth"),
        ("NOT_FOUND", "resource"),
        ("UNIMPLEMENTED", "permanent"),
        ("FAILED_PRECONDITION", None),
        ("UNKNOWN", None),
    ],
)
def test_grpc(grpc_error, status, expected):
    assert_read_in_every_form(grpc_error(status), expected)
