import os
import tempfile
import uuid

import certifi
import pytest
from hypothesis import HealthCheck, settings
from model_server import ModelServer
from patience import MODEL_WAITS, WAITS, lengthen, lengthen_connecting

# Before Airflow is imported: keep it away from the developer's own home, and the SDKs from real endpoints.
for name in list(os.environ):
    if name.startswith(("AIRFLOW", "OPENAI_", "ANTHROPIC_", "TYPESAFE_", "AZURE_", "AWS_", "OLLAMA_")):
        del os.environ[name]
_home = tempfile.TemporaryDirectory(prefix="retry-ladder-tests-")
os.environ.update(AIRFLOW_HOME=_home.name, AIRFLOW__CORE__LOAD_EXAMPLES="False", NO_PROXY="127.0.0.1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_unconfigure():
    _home.cleanup()


@pytest.fixture(autouse=True)
def _forget_secrets():
    from airflow.sdk._shared.secrets_masker import reset_secrets_masker

    yield
    reset_secrets_masker()


@pytest.fixture(autouse=True)
def _own_default_store(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp(uuid.uuid4().hex, numbered=False)))


@pytest.fixture
def real_waits():
    """Ask for this to keep the library's waits as they ship."""


@pytest.fixture(autouse=True)
def _patience(request, monkeypatch):
    if "real_waits" not in request.fixturenames:
        lengthen(WAITS, monkeypatch.setattr)
        if {"server", "answering"} & set(request.fixturenames):
            lengthen(MODEL_WAITS, monkeypatch.setattr)
            lengthen_connecting(monkeypatch.setattr)


@pytest.fixture(scope="session")
def _one_certificate(tmp_path_factory):
    end = "-----END CERTIFICATE-----\n"
    path = tmp_path_factory.mktemp("trust") / "one.pem"
    path.write_text(certifi.contents().partition(end)[0] + end)
    return str(path)


@pytest.fixture(autouse=True)
def _quick_clients(request, monkeypatch, _one_certificate):
    """Each new client spends 50 ms on CA certificates, which these plain HTTP servers do not need."""
    if {"server", "answering"} & set(request.fixturenames):
        monkeypatch.setenv("SSL_CERT_FILE", _one_certificate)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def connect(server, monkeypatch):
    """Define an Airflow connection to a loopback model server, and return its ID."""

    def define(protocol="chat", conn_id="model", to=server, **extra):
        monkeypatch.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", to.connection(protocol, **extra))
        return conn_id

    return define
