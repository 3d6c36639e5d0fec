"""Real HTTP clients against a loopback server."""

import asyncio
import ssl
import urllib.request
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import aiohttp
import anthropic
import httplib2
import httpx
import kubernetes.client
import openai
import pytest
import requests
import slack_sdk
import urllib3
from azure.core import PipelineClient
from azure.core.rest import HttpRequest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from google.api_core.exceptions import from_http_response
from googleapiclient.http import HttpRequest as GoogleRequest
from patience import AGES
from support import RUNGS, assert_read_in_every_form, category, caused, context, decided, error_from

from retry_ladder import TaskFailure, redactor, signals


async def aiohttp_get(url):
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await session.get(url)


def kubernetes_list(url):
    settings = kubernetes.client.Configuration(host=url)
    settings.retries = False
    kubernetes.client.CoreV1Api(kubernetes.client.ApiClient(settings)).list_namespaced_pod("etl")


def google_get(url):
    raise from_http_response(requests.get(url, timeout=AGES))


CLIENTS = {
    "requests": lambda url: requests.get(url, timeout=AGES).raise_for_status(),
    "httpx": lambda url: httpx.get(url).raise_for_status(),
    "urllib": urllib.request.urlopen,
    "aiohttp": lambda url: asyncio.run(aiohttp_get(url)),
    "kubernetes": kubernetes_list,
    "azure": lambda url: (
        PipelineClient(url, policies=[]).send_request(HttpRequest("GET", url)).raise_for_status()
    ),
    "openai": lambda url: openai.OpenAI(base_url=url, api_key="dummy", max_retries=0).models.list(),
    "anthropic": lambda url: anthropic.Anthropic(base_url=url, api_key="dummy", max_retries=0).models.list(),
    "google": google_get,
    "google-discovery": lambda url: GoogleRequest(httplib2.Http(proxy_info=None), None, url).execute(),
}
KEEP_THE_BODY = [name for name in CLIENTS if name not in ("urllib", "aiohttp")]


@pytest.fixture(params=CLIENTS)
def http_error(request, answering):
    return lambda *script: error_from(CLIENTS[request.param], answering(*script))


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
def test_statuses(http_error, status, expected):
    assert_read_in_every_form(http_error(status), expected)


def test_a_status_that_urllib3_gave_up_on(answering):
    retries = urllib3.Retry(1, status_forcelist=[429])
    assert_read_in_every_form(
        error_from(urllib3.request, "GET", answering(429), retries=retries), "rate_limit"
    )


@pytest.mark.parametrize("client", KEEP_THE_BODY)
@pytest.mark.parametrize(
    ("status", "detail", "expected"),
    [
        (403, {"errors": [{"reason": "userRateLimitExceeded"}], "message": "No."}, "rate_limit"),
        (400, {"code": "ThrottlingException", "message": "No."}, "rate_limit"),
        (429, {"code": "insufficient_quota", "message": "You exceeded your current quota."}, "permanent"),
        (400, {"message": "Your credit balance is too low."}, "permanent"),
        (400, {"message": "The cluster is not ready."}, None),
        (502, {"message": "upstream: certificate verify failed"}, "transient"),
    ],
)
def test_the_body_beats_the_status(answering, client, status, detail, expected):
    error = error_from(CLIENTS[client], answering(status, {"error": detail}))
    if status == 502 and detail["message"] in str(error):
        expected = None  # the client made it the error's own message
    assert category(error) == expected
    assert getattr(decided(redactor() >> signals(), error), "category", None) == expected


def test_a_body_that_has_not_arrived_is_not_waited_for(serving):
    def stall(connection):
        connection.recv(4096)
        connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 100\r\n\r\n")
        connection.recv(1)

    with requests.get(f"http://127.0.0.1:{serving(stall)}", stream=True, timeout=AGES) as response:
        assert category(error_from(response.raise_for_status)) == "auth"
        assert not response.raw.closed


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "0"}, 0),
        (403, {"retry-after": "1.5"}, 1.5),
        (429, {"Retry-After": "9" * 400}, 86_400),
        (429, {"Retry-After": "soon"}, 60),
        (429, {"Retry-After": "-5"}, 60),
        (429, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        (429, {"retry-after-ms": "2500", "Retry-After": "3"}, 2.5),
        (429, {"RateLimit-Reset": "42"}, 42),
        (429, {"x-ratelimit-reset-requests": "1s", "x-ratelimit-reset-tokens": "6m0s"}, 1),
        (429, {"x-ratelimit-reset-requests": "12ms", "x-ratelimit-reset-tokens": "45s"}, 45),
        (
            429,
            {
                "x-ratelimit-reset-requests": "20ms",
                "x-ratelimit-reset-tokens": "6m1.5s",
                "x-ratelimit-remaining-tokens": "0",
            },
            361.5,
        ),
    ],
)
def test_requested_waits(http_error, status, headers, seconds):
    error = caused(RuntimeError("wrapped"), http_error(status, "", headers))
    assert decided(redactor() >> signals(), error).delay == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("Retry-After", lambda date: format_datetime(date, usegmt=True)),
        ("X-RateLimit-Reset", lambda date: int(date.timestamp())),
        ("X-Rate-Limit-Reset", lambda date: int(date.timestamp()) * 1000),
        ("anthropic-ratelimit-tokens-reset", lambda date: date.strftime("%Y-%m-%dT%H:%M:%SZ")),
    ],
)
def test_a_wait_until_a_moment_and_under_the_tasks_cap(http_error, name, spell):
    date = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    error = http_error(429, "", {name: spell(date)})
    failure = TaskFailure.of(error)
    assert abs(signals()(failure).unwrap().delay - (date - failure.failed_at)) < timedelta(milliseconds=1)
    assert decided(signals(), error, 1, 3, context(timedelta(minutes=5))).delay == timedelta(minutes=5)


@pytest.mark.parametrize(
    ("status", "remaining", "expected"), [(403, 0, "rate_limit"), (403, 4999, "auth"), (404, 0, "resource")]
)
def test_reset_headers_count_only_when_the_limit_was_the_trouble(http_error, status, remaining, expected):
    error = http_error(status, "", {"X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": 120})
    assert category(error) == expected
    assert RUNGS(TaskFailure.of(error)).unwrap().category == expected


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (429, "ratelimited", "rate_limit"),
        (200, "invalid_auth", "auth"),
        (200, "channel_not_found", "resource"),
    ],
)
def test_slack(answering, status, code, expected):
    url = answering(status, {"ok": False, "error": code}, {"Retry-After": 9} if status == 429 else {})
    error = error_from(slack_sdk.WebClient("dummy", base_url=url).auth_test)
    assert_read_in_every_form(error, expected)
    assert decided(signals(), error).delay == (timedelta(seconds=9) if status == 429 else None)


@pytest.mark.parametrize("client", [*CLIENTS, "urllib3"])
def test_a_refused_connection_is_retried(client, closed_port):
    get = CLIENTS.get(client, lambda url: urllib3.request("GET", url))
    assert category(error_from(get, f"http://127.0.0.1:{closed_port}")) == "network"


@pytest.mark.parametrize("client", ["requests", "httpx", "urllib", "aiohttp"])
def test_a_connection_closed_without_an_answer_is_retried(client, serving):
    port = serving(lambda connection: connection.recv(4096))
    assert category(error_from(CLIENTS[client], f"http://127.0.0.1:{port}")) == "network"


@pytest.fixture(scope="module")
def self_signed(tmp_path_factory):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem = serialization.Encoding.PEM
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    path.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + certificate.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    return tls


@pytest.mark.parametrize("client", CLIENTS)
def test_a_bad_certificate_is_not_a_network_fault(client, serving, self_signed):
    port = serving(lambda connection: self_signed.wrap_socket(connection, server_side=True))
    assert category(error_from(CLIENTS[client], f"https://127.0.0.1:{port}")) == "permanent"


def test_a_handshake_cut_short_is_one(serving):
    port = serving(lambda connection: connection.recv(4096))
    assert_read_in_every_form(error_from(CLIENTS["requests"], f"https://127.0.0.1:{port}"), "network")
