import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app

DAG_FILE = """
from retry_ladder import fail_on
from neighbour import TYPE

print("noise from the DAG file")
ladder = fail_on(TYPE, matching="[red]")
number = 3

def plain():
    from airflow.sdk import ExceptionRetryPolicy, RetryRule
    return ExceptionRetryPolicy([RetryRule(TYPE)])
"""


def run(*arguments, stdin=b"", cwd=None, **env):
    done = subprocess.run(
        [Path(sys.executable).with_name("retry-ladder"), *arguments],
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, "COLUMNS": "200", "TERM": "dumb", **env},
        timeout=600,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.fixture
def dags(tmp_path):
    (tmp_path / "etl.py").write_text(DAG_FILE)
    (tmp_path / "neighbour.py").write_text("TYPE = KeyError")
    (tmp_path / "broken.py").write_text("1 / 0")
    return tmp_path


def test_explain_shows_the_decision_and_the_trace():
    code, out, _ = run("explain", "NameError: name 'rows' is not defined")
    assert code == 0
    assert "Decision  FAIL\n" in out
    assert "└─ signals(): decided, fail: permanent, from NameError" in out


@pytest.mark.parametrize("dash", [["-"], []])
def test_explain_reads_standard_input_and_prints_json(dash):
    text = b"\xef\xbb\xbfHTTPError: HTTP Error 429: \xff\r\nRetry-After: 8\r\n"
    report = json.loads(run("explain", *dash, "--json", stdin=text)[1])
    assert (report["exception_type"], report["action"], report["category"]) == (
        "HTTPError",
        "retry",
        "rate_limit",
    )
    assert 8 <= report["delay_seconds"] <= 10
    leaf = report["trace"]
    while leaf["steps"]:
        (leaf,) = leaf["steps"]
    assert leaf["layer"] == "signals()"


LOGS = {
    "traceback": 'Traceback (most recent call last):\n  File "a.py", line 1\nNameError: no x\n',
    "text": "[2024-03-01T10:00:00+0000] {taskinstance.py:1} INFO - Starting attempt 1 of 3\n"
    "[2024-03-01T10:00:00+0000] {taskinstance.py:2} ERROR - Task failed with exception\n"
    'Traceback (most recent call last):\n  File "a.py", line 1\nNameError: no x\n',
    "json": '{"event": "::group::Pre Execute", "logger": "task"}\n{"event": "Task failed with exception", '
    '"logger": "task", "error_detail": [{"exc_type": "NameError", "exc_value": "no x"}]}\n',
}


@pytest.mark.parametrize("form", LOGS)
@pytest.mark.parametrize(("line_end", "last"), [("\r", ""), ("\r", "\n"), ("\r\n", "")])
def test_explain_takes_any_line_end(form, line_end, last):
    text = LOGS[form].replace("\n", line_end) + last
    for argument, stdin in ((text, None), ("-", text.encode()), ("-", text.encode("utf-16"))):
        report = json.loads(CliRunner().invoke(app, ["explain", argument, "--json"], input=stdin).stdout)
        assert (report["exception_type"], report["action"]) == ("NameError", "fail")


def test_explain_prints_half_a_surrogate_pair():
    result = CliRunner().invoke(app, ["explain", LOGS["json"].replace("NameError", "Odd\\ud83dError")])
    assert (result.exit_code, "Read as   Odd" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("target", "action"),
    [("etl:ladder", "fail"), ("{dags}/etl.py:plain", "retry"), ("retry_ladder:signals", "default")],
)
def test_explain_loads_a_policy(dags, target, action):
    cwd = None if "{" in target else dags
    out = run("explain", "KeyError: 'd'", "--json", "--policy", target.format(dags=dags), cwd=cwd)[1]
    assert json.loads(out)["action"] == action


def test_users_text_is_not_read_as_markup(dags):
    assert "matching='[red]'" in run("explain", "KeyError: 'd'", "--policy", "etl.py:ladder", cwd=dags)[1]


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], b" \n", "no error to explain"),
        (["-"], b'{"content": [' + b'{"event": "row"},' * 20_000, "an event is cut off"),
        (["x", "--policy", "etl.py"], b"", "module:name or file.py:name"),
        (["x", "--policy", "absent.py:ladder"], b"", "there is no file absent.py"),
        (["x", "--policy", "absent:ladder"], b"", "No module named 'absent'"),
        (["x", "--policy", "broken.py:ladder"], b"", "raised ZeroDivisionError"),
        (["x", "--policy", "etl.py:lader"], b"", "its ladders are ladder"),
        (["x", "--policy", "etl.py:number"], b"", "is not a policy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(dags, arguments, stdin, cause):
    code, out, err = run("explain", *arguments, stdin=stdin, cwd=dags)
    assert (code, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


@pytest.mark.slow
def test_the_demo_shows_real_retries_and_fast_failures_and_leaves_the_users_airflow_alone(tmp_path):
    own = {
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{tmp_path}/own.db",
    }
    code, out, err = run("demo", **own)
    assert (code, err, list(tmp_path.iterdir())) == (0, "", [])
    table = " ".join(re.sub(r"[─━]", "", out).split())
    for expected in [
        r"call_throttled_api 1 HTTPError RETRY in 2\.0s signals\(\) 2 success",
        r"2 ConnectionRefusedError RETRY as scheduled signals\(\) 3 success",
        r"2 PermissionError keeps its retries 3 success",
        r"import_missing_module 1 ModuleNotFoundError FAIL signals\(\) 4",
        r"bash_locked_table 1 AirflowException RETRY as scheduled signals\(\) 2 success",
        r"bash_sql_typo 1 AirflowException FAIL signals\(\) 4",
        r"bash_locked_table was decided by what it printed: OperationalError: database is locked",
        r'bash_sql_typo was decided by what it printed: OperationalError: near "created": syntax error',
        r"4 tasks recovered, 2 failed fast, 8 retries saved\.$",
    ]:
        assert re.search(expected, table), table


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("HTTPError: 503 Server Error: Service Unavailable", "transient, from HTTP 503"),
        ("ClientError: An error occurred (SlowDown) when calling PutObject", "rate_limit, from AWS SlowDown"),
        ("Forbidden: 403 No.; reason: rateLimitExceeded", "rate_limit, from Google reason rateLimitExceeded"),
        ("RpcError: status = StatusCode.UNAUTHENTICATED", "fail: auth, from gRPC UNAUTHENTICATED"),
        ("psycopg2.errors.DeadlockDetected: deadlock detected", "transient, from Postgres DeadlockDetected"),
        ("OperationalError: (1045, 'Access denied')", "fail: auth, from MySQL error 1045"),
        (
            "Error: ('42000', '[42000] [SQL Server]No. (40613) (SQLExecDirectW)')",
            "SQL Server error 40613",
        ),
        ("DatabaseError: ORA-00942: table or view does not exist", "fail: resource, from ORA-00942"),
        ("OperationalError: database is locked", 'transient, from SQLite\'s "database is locked"'),
        ("ProgrammingError: 001003 (42000): syntax error", "fail: permanent, from Snowflake error 001003"),
        ("gaierror: [Errno -3] Temporary failure in name resolution", "network, from DNS"),
        ("SSLError: Max retries exceeded: certificate verify failed", "fail: permanent, from TLS"),
        ("BrokenPipeError: [Errno 32] Broken pipe", "network, from EPIPE"),
        ("ftplib.error_perm: 530 Login incorrect.", "fail: auth, from FTP reply 530"),
        ("SMTPDataError: (451, b'Try later')", "transient, from SMTP reply 451"),
        ("AirflowException: The command returned a non-zero exit code 127.", "from exit code 127"),
    ],
)
def test_explain_names_the_evidence_of_each_family(text, told):
    assert told in CliRunner().invoke(app, ["explain", text]).stdout
