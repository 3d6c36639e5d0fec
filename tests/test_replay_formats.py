"""Replay on the logs of older Airflows, and on other tools' exports."""

import csv
import gzip
import json
from datetime import UTC, datetime

import pytest
from support import public_names
from typer.testing import CliRunner

from retry_ladder import TaskFailure
from retry_ladder._cli import app

TASK = "dag_id=d/run_id=r/task_id=t"
BASH = (
    "airflow.exceptions.AirflowException: Bash command failed. The command returned a non-zero exit code 1."
)
RECOVERED, FUTILE, UNKNOWN = ([("TimeoutError", outcome)] for outcome in (True, False, None))


def run(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)], env={"COLUMNS": "400"})


def replay(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def outcomes(*arguments):
    return [
        (failure["exception_type"], failure["later_try_succeeded"])
        for failure in replay(*arguments)["failures"]
    ]


def write(folder, *logs, name="attempt={}.log"):
    folder.mkdir(parents=True)
    for number, log in enumerate(logs, 1):
        data = log if isinstance(log, bytes) else log.encode()
        (folder / name.format(number)).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def line(text, file="taskinstance.py", level="INFO"):
    return f"[2024-03-01T10:00:00.123+0000] {{{file}:12}} {level} - {text}\n"


def started(number=1, operator="PythonOperator"):
    running = f"Executing <Task({operator}): t> on 2024-03-01 00:00:00+00:00"
    return line(f"Starting attempt {number} of 3") + line(running)


def raised(error="TimeoutError: slow"):
    frames = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    f()'
    return line(f"Task failed with exception\n{frames}\n{error}", level="ERROR") + marked("UP_FOR_RETRY")


def marked(state):
    return line(f"Marking task as {state}. dag_id=d, task_id=t")


def by_the_job(text):
    return line(text, "local_task_job_runner.py")


FAILED, SUCCEEDED = started() + raised(), started(2) + marked("SUCCESS")


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (marked("SUCCESS"), RECOVERED),
        (marked("SKIPPED"), FUTILE),
        ("", UNKNOWN),
        (line("Marking task as SUCCESS.", "subprocess.py"), UNKNOWN),
        (by_the_job("Task exited with return code -9"), [*FUTILE, (None, None)]),
        (raised("AirflowException: Task received SIGTERM signal"), [*FUTILE, (None, None)]),
        (by_the_job("State of this instance has been externally set to None.") + raised(), UNKNOWN),
        (line("Rescheduling task, marking task as UP_FOR_RESCHEDULE"), UNKNOWN),
        (line("Pausing task as DEFERRED.") + by_the_job("Task exited with return code 100 (task"), UNKNOWN),
        (line("Pausing task as DEFERRED.") + SUCCEEDED, RECOVERED),
        (raised("KeyError: 1") + SUCCEEDED, RECOVERED),
        (marked("SUCCESS") + started(2) + raised("KeyError: 1"), [*FUTILE, ("KeyError", None)]),
    ],
)
def test_how_an_airflow_2_try_ends(tmp_path, second, expected):
    write(tmp_path / TASK, FAILED, started(2) + second)
    assert outcomes(tmp_path) == expected


UNMARKED = line(
    'no luck\nTraceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1', level="ERROR"
)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (
            UNMARKED + line("All retries failed; marking task as FAILED.dag_id=d"),
            [*FUTILE, ("KeyError", None)],
        ),
        (UNMARKED, [*FUTILE, ("KeyError", None)]),
        (UNMARKED + marked("SUCCESS"), RECOVERED),
        (UNMARKED.replace("taskinstance.py", "job.py"), UNKNOWN),
    ],
    ids=["in lower case", "its last lines are lost", "a callback's error", "the heartbeat's error"],
)
def test_how_an_airflow_1_10_try_ends(tmp_path, second, expected):
    write(tmp_path / TASK, FAILED, started(2) + second)
    assert outcomes(tmp_path) == expected


@pytest.mark.parametrize("code", ["3", "no rows (none at all)"])
def test_an_exit_in_airflow_2_is_shown_to_the_policy(tmp_path, code):
    exited = line(f"Task failed due to SystemExit({code})", level="ERROR") + marked("UP_FOR_RETRY")
    log = started() + line("giving up", "logging_mixin.py") + exited
    log += UNMARKED.replace("taskinstance.py", "standard_task_runner.py")
    write(tmp_path / TASK, log)
    (row,) = replay(tmp_path)["failures"]
    assert (row["exception_type"], row["action"]) == ("SystemExit", "default")
    failure = TaskFailure.from_text(log)
    assert (failure.exception_type, failure.message, failure.output) == ("SystemExit", code, "giving up")


@pytest.mark.parametrize(
    ("folder", "name"), [(TASK, "attempt={}.log.gz"), ("d/t/2024-03-01T00:00:00+00:00", "{}.log")]
)
def test_compressed_logs_the_old_layout_and_a_bad_byte(tmp_path, folder, name):
    write(tmp_path / folder, FAILED.encode().replace(b"slow", b"sl\xffw"), SUCCEEDED, name=name)
    (failure,) = replay(tmp_path)["failures"]
    told = [failure[key] for key in ("dag_id", "task_id", "operator", "failed_at", "later_try_succeeded")]
    assert told == ["d", "t", "PythonOperator", "2024-03-01T10:00:00.123000+00:00", True]


def event(text, logger="task", **fields):
    return json.dumps({"timestamp": "2025-06-01T00:00:00", "event": text, "logger": logger} | fields) + "\n"


LOADED = event("DAG bundles loaded: dags-folder", "airflow.dag_processing.bundles.manager.DagBundlesManager")
DONE = event("Done. Returned value was: None", "airflow.task.operators.PythonOperator")
TIMED_OUT = event(
    "Task failed with exception", error_detail=[{"exc_type": "TimeoutError", "exc_value": "slow"}]
)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (DONE, RECOVERED),
        (event("Command exited with return code 0", "airflow.task.hooks.SubprocessHook"), RECOVERED),
        (event("Task instance in success state", chan="stdout"), RECOVERED),
        (event("Task failed with exception", chan="stdout") + DONE, RECOVERED),
        (event("Skipping task."), FUTILE),
        (DONE + TIMED_OUT, FUTILE + UNKNOWN),
        (DONE + event("Pausing task as DEFERRED. "), UNKNOWN),
        (event("Pausing task as DEFERRED. ") + LOADED + event("Pushing xcom"), RECOVERED),
        (event("Process terminated by signal"), [*FUTILE, (None, None)]),
    ],
)
def test_how_an_airflow_3_0_try_ends(tmp_path, second, expected):
    write(tmp_path / TASK, (LOADED + TIMED_OUT).encode().replace(b"slow", b"sl\xffw"), LOADED + second)
    assert outcomes(tmp_path) == expected


def test_an_outcome_that_cannot_be_read_is_warned_of(tmp_path):
    write(tmp_path / TASK, LOADED + TIMED_OUT, LOADED)
    assert outcomes(tmp_path) == UNKNOWN
    assert "The outcome of 1 failed tries cannot be read" in run(tmp_path).stdout
    assert "cannot be read" in run(tmp_path, "--json").stderr


def test_a_folder_of_which_nothing_can_be_read_is_refused(tmp_path):
    write(tmp_path / TASK, "hello", "", '{"a": 1}')
    (tmp_path / TASK / "attempt=4.log.gz").write_bytes(gzip.compress(FAILED.encode())[:-20])
    result = run(tmp_path)
    assert (result.exit_code, "none of its 4 task logs could be read" in result.output) == (2, True)


def test_a_linked_folder_counts_once_under_its_own_name(tmp_path):
    write(tmp_path / TASK, FAILED)
    (tmp_path / "dag_id=alias").symlink_to(tmp_path / "dag_id=d")
    assert [failure["dag_id"] for failure in replay(tmp_path)["failures"]] == ["d"]


def test_a_rule_is_suggested_once_from_the_cause_and_never_from_an_exit_code(tmp_path):
    printed = [
        "ERROR: the ledger is frozen",
        "ERROR: the ledger is frozen\ncleaning up",
        "step one",
        "step two",
    ]
    logs = [started(1, "BashOperator") + line(text, "subprocess.py") + raised(BASH) for text in printed]
    logs += [
        started() + raised(error) for error in ("SystemExit: 1", "Exception: job ended with exit code 1")
    ]
    for number, log in enumerate(logs):
        write(tmp_path / f"{TASK}{number}", log, SUCCEEDED)
    (policy,) = replay(tmp_path, "--policy", "retry_ladder:abstain")["summary"]["policies"]
    ((count, rule),) = [(alike["count"], alike["rule"]) for alike in policy["undecided"] if alike["rule"]]
    assert (count, rule.startswith("retry_on(operator='BashOperator', output=")) == (2, True)
    layer = eval(rule, public_names())
    assert [bool(layer(TaskFailure.from_text(log))) for log in logs] == [True] * 2 + [False] * 4


@pytest.fixture
def saved(tmp_path):
    def save(*rows, encoding="utf-8"):
        with (tmp_path / "e.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / "e.csv"

    return save


def test_a_state_column_tells_of_the_try_or_of_the_task(saved):
    error = "TimeoutError: slow"
    tries = [
        ["a", 1, "up_for_retry", error],
        ["a", 2, "success", ""],
        ["b", 1, "up_for_retry", error],
        ["b", 2, "failed", error],
        ["c", 1, "upstream_failed", ""],
        ["d", "n/a", "SUCCESS", error],
        ["e", "n/a", "failed", error],
    ]
    source = saved(["run_id", "task_id", "try_number", "state", "error"], *(["r", *row] for row in tries))
    assert outcomes(source) == RECOVERED + FUTILE + UNKNOWN + RECOVERED + FUTILE
    assert replay(source)["summary"]["unreadable"]["count"] == 0


@pytest.mark.parametrize(
    "rows",
    [
        [["error.type", "error.value"], ["VendorError", "it is shut"]],
        [
            ["message", "error.type", "error.value"],
            ["x y", "['OSError', 'VendorError']", "['no', 'it is shut']"],
        ],
        [["title", "message", "level"], ["VendorError: it is shut", "it is shut VendorError load", "error"]],
        [["Title", "error.type"], ["VendorError: it is shut", "VendorError"]],
    ],
)
def test_a_sentry_export_keeps_its_message(saved, rows):
    (policy,) = replay(saved(*rows), "--policy", "retry_ladder:abstain")["summary"]["policies"]
    assert [alike["error"] for alike in policy["undecided"]] == ["VendorError: it is shut"]


def test_a_cloudwatch_export_is_read_as_logs_or_refused(saved, tmp_path):
    lines = [(n, text) for n, log in enumerate([FAILED, SUCCEEDED], 1) for text in log.splitlines()]
    rows = [
        [f"2024-03-01 10:00:{at:02}", text, f"{TASK}/attempt={n}.log"] for at, (n, text) in enumerate(lines)
    ]
    assert outcomes(saved(["@timestamp", "@message", "@logStream"], *reversed(rows))) == RECOVERED
    events = [dict(zip(("timestamp", "message", "logStreamName"), row, strict=True)) for row in rows]
    (tmp_path / "e.json").write_text(json.dumps({"events": events}, indent=2))
    assert outcomes(tmp_path / "e.json") == RECOVERED
    for header in (["@timestamp", "@message"], ["timestamp", "message"]):
        result = run(saved(header, *(row[:2] for row in rows)))
        assert (result.exit_code, "lines of a log" in result.output) == (2, True)
    assert outcomes(saved(["@message"], ["TimeoutError: slow"]), "--column", "error=@message") == UNKNOWN


def test_columns_can_be_named(saved):
    source = saved(["message", "Détail", "OK?"], ["hello", "TimeoutError: slow", "yes"])
    assert outcomes(source, "--column", "error=détail", "--column", "later_try_succeeded=OK?") == RECOVERED
    for option, cause in (("eror=OK?", "NAME is one of"), ("state=Gone", "no column 'Gone'")):
        result = run(source, "--column", option)
        assert (result.exit_code, cause in result.output) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["café", "größe ÄÖÜß", "“€…”", "¿½±§ÿþ\x01\x02", "charset=cp1252 é"])
@pytest.mark.parametrize("empty_rows", [0, 4000])
def test_what_excel_saves_is_read_however_little_it_looks_like_prose(saved, encoding, name, empty_rows):
    rows = [*[["", ""]] * empty_rows, [name, "OSError: a"]]
    (failure,) = replay(saved(["task_id", "error"], *rows, encoding=encoding))["failures"]
    assert failure["task_id"] == name


def test_a_bad_byte_loses_no_row_and_an_encoding_can_be_named(saved):
    source = saved(["task_id", "error"], ["café", "OSError: a"], ["b", "OSError: X"])
    source.write_bytes(source.read_bytes().replace(b"X", b"\x81"))
    assert outcomes(source) == [("OSError", None)] * 2
    assert [row["task_id"] for row in replay(source, "--encoding", "utf-8")["failures"]] == ["café", "b"]
    source = saved(["task_id", "error"], ["заказ", "OSError: a"], encoding="cp1251")
    assert replay(source, "--encoding", "cp1251")["failures"][0]["task_id"] == "заказ"


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-01-02T03:04:00Z"],
        ["2026/01/02 03:04"],
        ["02.01.2026 03:04"],
        ["2.1.26 3:04"],
        ["1/2/2026 3:04", "1/13/2026 3:04"],
        ["2/1/2026 3:04:00 AM", "13/1/2026 3:04:00 AM"],
        ["02-01-2026 03:04", "31-01-2026 03:04"],
        ["02-Jan-26 03:04"],
        ["Jan 2, 2026 3:04 AM UTC"],
        ["Fri Jan 02 2026 04:04:00 GMT+0100"],
        ["46024.12777778"],
        ["46024,12777778"],
        ["1767323040"],
        ["1767323040000"],
    ],
    ids=lambda cells: cells[0],
)
def test_a_time_is_read_as_spreadsheets_write_it(saved, cells):
    report = replay(saved(["error", "failed_at"], *(["OSError: a", cell] for cell in [*cells, "n/a"])))
    assert datetime.fromisoformat(report["failures"][0]["failed_at"]) == datetime(
        2026, 1, 2, 3, 4, tzinfo=UTC
    )
    assert report["summary"]["unreadable"]["count"] == 0


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["1/2/2026 3:04"], "either way round"),
        (["1/2/2026 3:04", "13/2/2026", "2/13/2026"], "either way round"),
        (["04:05.0"], "no whole date"),
        (["2-Jan"], "no whole date"),
        (["########"], "no whole date"),
        (["2 Jan 2026 03:04 CST"], "a zone with no offset"),
    ],
)
def test_a_time_is_never_guessed_and_its_row_still_counts(saved, cells, why):
    report = replay(saved(["error", "failed_at"], *(["OSError: a", cell] for cell in cells)))
    (named,) = report["summary"]["unreadable"]["named"]
    assert named.startswith(f"e.csv:2: failed_at is {cells[0]!r}")
    assert why in named
    assert named.endswith("write it as YYYY-MM-DD HH:MM")
    assert (len(report["failures"]), report["failures"][0]["failed_at"]) == (len(cells), None)


def test_an_export_of_log_lines_keeps_its_order_after_a_spreadsheet(saved):
    lines = enumerate(FAILED.splitlines(), 6)
    rows = [[f"3/1/2024 {hour}:00", text, f"{TASK}/attempt=1.log"] for hour, text in lines]
    assert outcomes(saved(["@timestamp", "@message", "@logStream"], *rows)) == UNKNOWN


@pytest.mark.parametrize("column", ["dag_id", "run_id", "task_id", "operator", "error"])
def test_half_a_surrogate_pair_stops_no_report(tmp_path, column):
    row = {"dag_id": "d", "run_id": "r", "task_id": "t", "operator": "o", "recovered": True}
    rows = [row | {"error": error} for error in ("NameError: no", "RuntimeError: odd")]
    source = tmp_path / "e.jsonl"
    source.write_text("\n".join(json.dumps(row | {column: row[column] + "\ud83d"}) for row in rows))
    result = run(source, "--airflow-url", "http://127.0.0.1", "--html", tmp_path / "r.html")
    assert (result.exit_code, "2 failed tries" in result.stdout) == (0, True), result.exception
    assert "http://127.0.0.1/dags/d" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("url", ["http://127.0.0.1/\udcff", "http://[::1"], ids=["surrogate", "bracket"])
def test_an_airflow_url_that_is_none_is_refused(saved, url):
    result = run(saved(["error"], ["OSError: a"]), "--airflow-url", url)
    assert (result.exit_code, "no URL may" in result.output) == (2, True)


def test_a_secret_in_a_class_name_is_redacted(tmp_path):
    detail = [{"exc_type": "password=Tr0ub4dor", "exc_value": "no"}]
    write(tmp_path / TASK, event("Task failed with exception", error_detail=detail))
    assert outcomes(tmp_path) == [("password=***", None)]
