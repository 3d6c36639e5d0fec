import pytest
from processes import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as port:
        yield port
