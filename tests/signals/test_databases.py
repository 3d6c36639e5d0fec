"""The drivers' own exceptions. tests/services has those that need a server."""

import sqlite3

import asyncpg
import mysql.connector
import oracledb
import psycopg
import psycopg2.errors
import pymssql
import pymysql
import pytest
import sqlalchemy
from oracledb.errors import _Error as OracleDetail
from snowflake.connector import errors as snowflake
from support import assert_read_in_every_form, category, error_from

from retry_ladder._knowledge.codes import postgres, sqlstate

MISLEADING_SQL = "UPDATE jobs SET note = 'connection refused: deadlock detected, ORA-01017'"


def assert_read_under_sqlalchemy_too(error, expected):
    assert_read_in_every_form(error, expected)
    wrapped = sqlalchemy.exc.DBAPIError.instance(MISLEADING_SQL, {}, error, Exception)
    assert_read_in_every_form(wrapped, expected)


def listed(family):
    return [code for codes in family.TABLES[0].values() for code in codes._meanings]


@pytest.mark.parametrize(
    "lookup",
    [psycopg.errors.lookup, psycopg2.errors.lookup, asyncpg.PostgresError.get_message_class_for_sqlstate],
)
def test_postgres_class_names_mean_what_their_sqlstates_do(lookup):
    known = [code for code in listed(sqlstate) if code in psycopg.errors._sqlcodes]
    classes = {code: lookup(code) for code in known if code != "57P05"}  # newer than psycopg2
    named = {
        code: cls for code, cls in classes.items() if cls.__name__.removesuffix("Error") in listed(postgres)
    }
    assert len(named) > 20
    for code, cls in named.items():
        assert category(cls("No.")) == category(f"{cls.__name__}: No.") == category(f"Error: SQLSTATE {code}")


@pytest.mark.parametrize(
    ("number", "state", "expected"),
    [
        (1213, "40001", "transient"),
        (1205, "HY000", "transient"),
        (1040, "08004", "transient"),
        (1226, "42000", "rate_limit"),
        (2013, "HY000", "network"),
        (1045, "28000", "auth"),
        (1146, "42S02", "resource"),
        (1062, "23000", "data"),
        (1050, "42S01", "permanent"),
        (1290, "HY000", None),
    ],
)
def test_mysql(number, state, expected):
    packet = b"\xff" + number.to_bytes(2, "little") + f"#{state}No.".encode()
    assert_read_under_sqlalchemy_too(error_from(pymysql.err.raise_mysql_exception, packet), expected)
    assert_read_under_sqlalchemy_too(mysql.connector.errors.get_exception(bytes(4) + packet), expected)


@pytest.mark.parametrize(
    ("number", "expected"),
    [(1205, "transient"), (40613, "transient"), (40501, "rate_limit"), (18456, "auth"), (208, "resource")],
)
def test_sql_server(number, expected):
    freetds = b"No.DB-Lib error message 20018, severity 16:\nGeneral SQL Server error\n"
    assert_read_under_sqlalchemy_too(pymssql.OperationalError(number, freetds), expected)


@pytest.mark.parametrize(
    ("number", "expected"),
    [(60, "transient"), (3113, "network"), (1017, "auth"), (942, "resource"), (1, "data"), (20001, None)],
)
def test_oracle(number, expected):
    detail = OracleDetail(f"ORA-{number:05}: No.\nORA-06512: at line 1", code=number)
    assert_read_under_sqlalchemy_too(detail.exc_type(detail), expected)


@pytest.mark.parametrize(
    ("number", "state", "message", "expected"),
    [
        (
            250001,
            "08001",
            "Failed to connect to DB: x:443. Incorrect username or password was specified.",
            "auth",
        ),
        (250003, "08001", "Failed to execute request: timed out", "network"),
        (2003, "42S02", "SQL compilation error: Object 'T' does not exist or not authorized.", "resource"),
        (1003, "42000", "SQL compilation error: syntax error line 1", "permanent"),
        (625, "57014", "Statement '01' has locked table 'T'", "transient"),
        (390114, "08001", "Authentication token has expired.", "transient"),
        (604, "57014", "SQL execution canceled", None),
    ],
)
def test_snowflake(number, state, message, expected):
    assert_read_under_sqlalchemy_too(snowflake.DatabaseError(message, number, state), expected)


@pytest.mark.parametrize(
    "connect",
    [
        lambda port: psycopg.connect(host="127.0.0.1", port=port),
        lambda port: psycopg2.connect(host="127.0.0.1", port=port),
        lambda port: pymysql.connect(host="127.0.0.1", port=port),
        lambda port: mysql.connector.connect(host="127.0.0.1", port=port),
        lambda port: pymssql.connect("127.0.0.1", port=port),
        lambda port: oracledb.connect(f"etl/dummy@127.0.0.1:{port}/db"),
    ],
)
def test_a_server_that_is_down(connect, closed_port):
    assert_read_under_sqlalchemy_too(error_from(connect, closed_port), "network")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * FROM missing", "resource"),
        ("SELECT connection_timeout FROM t", "data"),
        ("INSERT INTO t VALUES (1), (1)", "data"),
        ("SELEC 1", "permanent"),
    ],
)
def test_sqlite(query, expected):
    with sqlalchemy.create_engine("sqlite://").connect() as connection:
        connection.exec_driver_sql("CREATE TABLE t (id UNIQUE)")
        error = error_from(connection.exec_driver_sql, query)
    assert_read_in_every_form(error, expected)
    assert_read_in_every_form(error.orig, expected)


def test_a_locked_sqlite_file(tmp_path):
    holder, waiter = (sqlite3.connect(tmp_path / "db", timeout=0) for _ in range(2))
    holder.execute("BEGIN EXCLUSIVE")
    assert_read_under_sqlalchemy_too(error_from(waiter.execute, "CREATE TABLE t (id)"), "transient")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ProgrammingError: 1064 (42000): You have an error in your SQL syntax", "permanent"),
        ("ProgrammingError: (1064, 'Backend node not found')", None),
        ("Error: ('42000', '[42000] [Microsoft][SQL Server]No. (40613) (SQLExecDirectW)')", "transient"),
        ("Error: ('28000', '[28000] [Microsoft][SQL Server]No. (18456) (SQLDriverConnect)')", "auth"),
        ("Error: ('HYT00', '[HYT00] [Microsoft]Login timeout expired (0) (SQLDriverConnect)')", "network"),
        ("Error: ('42000', '[42000] [Microsoft][SQL Server]No. (50000) (SQLExecDirectW)')", None),
    ],
)
def test_printed_forms(text, expected):
    assert category(text) == expected
