"""signals() on what a real Postgres says, through each driver."""

import asyncio

import asyncpg
import psycopg
import pytest
import sqlalchemy
from support import assert_read_in_every_form, category, error_from

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def url(postgres):
    address = f"postgresql://etl:dummy@127.0.0.1:{postgres}/postgres"
    with psycopg.connect(address, autocommit=True) as holder:
        holder.execute("CREATE TABLE t (note text UNIQUE); CREATE TABLE held (); CREATE ROLE guest")
        holder.execute("BEGIN; LOCK held")
        yield address


def through_sqlalchemy(driver):
    def run(url, query):
        with sqlalchemy.create_engine(
            url.replace("postgresql", f"postgresql+{driver}")
        ).connect() as connection:
            connection.exec_driver_sql(query)

    return run


def through_asyncpg(url, query):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            await connection.execute(query)
        finally:
            connection.terminate()

    asyncio.run(run())


def through_odbc(url, query):
    import pyodbc  # needs the system's ODBC library, which `make test` does without

    parts = sqlalchemy.make_url(url)
    server = f"Server={parts.host};Port={parts.port};Database={parts.database}"
    pyodbc.connect(f"Driver=PostgreSQL Unicode;{server};Uid=etl;Pwd={parts.password}").execute(query)


@pytest.fixture(params=["psycopg", "psycopg2", "asyncpg", "odbc"])
def driver(request):
    return {"asyncpg": through_asyncpg, "odbc": through_odbc}.get(request.param) or through_sqlalchemy(
        request.param
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("LOCK held NOWAIT", "transient"),
        ("SET lock_timeout = 1; SELECT * FROM held", "transient"),
        ("SET ROLE guest; SELECT * FROM t", "auth"),
        ("SELECT * FROM connection_timeouts", "resource"),
        ("SELECT connection_id FROM t", "data"),
        ("INSERT INTO t VALUES ('connection refused'), ('connection refused')", "data"),
        ("SELEC 'deadlock detected'", "permanent"),
        ("SET statement_timeout = 1; SELECT pg_sleep(5)", None),
    ],
)
def test_queries(url, driver, query, expected):
    error = error_from(driver, url, f"BEGIN; {query}")
    assert_read_in_every_form(error, expected)
    assert_read_in_every_form(getattr(error, "orig", error), expected)


def test_a_wrong_password_is_not_a_network_fault(url, driver):
    assert_read_in_every_form(error_from(driver, url.replace("dummy", "wrong"), "SELECT 1"), "auth")


def test_a_killed_session_is_retried(url, driver):
    error = error_from(driver, url, "SELECT pg_terminate_backend(pg_backend_pid())")
    assert category(error) in ("network", "transient")
