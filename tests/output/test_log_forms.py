"""One failed try, in each form in which Airflow writes, serves or shows its log."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from retry_ladder import TaskFailure, default_ladder
from retry_ladder._cli import app

HOOK = "airflow.task.hooks.airflow.providers.standard.hooks.subprocess.SubprocessHook"
MESSAGE = "Bash command failed. The command returned a non-zero exit code 2."
PRINTED = [
    "Loading orders",
    'psql: error: connection to server at "db", port 5432 failed: Connection refused',
]
BEFORE = ["Running command: ['/usr/bin/bash', '-c', 'psql -f syntax_error.sql']", "Output:"]
LINES = [*BEFORE, f"\x1b[0m{PRINTED[0]}", PRINTED[1], "Command exited with return code 2"]
FRAME = {"filename": "/opt/bash.py", "lineno": 240, "name": "execute"}
TRACEBACK = f"""Traceback (most recent call last):
  File "/opt/bash.py", line 240, in execute
    raise AirflowException(
airflow.exceptions.AirflowException: {MESSAGE}"""


def event(text, logger="task", level="info", **fields):
    return {
        "timestamp": "2026-03-01T06:00:01.120Z",
        "level": level,
        "event": text,
        "logger": logger,
        **fields,
    }


def failed(*chain):
    detail = [
        {"exc_type": name, "exc_value": text, "is_cause": True, "frames": [FRAME]} for name, text in chain
    ]
    return event("Task failed with exception", level="error", error_detail=detail)


STARTED = [event("::group::Pre Execute"), event("DAG bundles loaded: dags-folder", "airflow.dag_processing")]
WORK = [event(line, HOOK) for line in LINES]
EVENTS = [
    *STARTED,
    *WORK,
    failed(("AirflowException", MESSAGE)),
    event("Retry ladder trace:\nsignals()", "retry_ladder"),
]


def json_lines(events):
    return "".join(f"{json.dumps(entry)}\n" for entry in events)


def airflow_2(stamp="[2024-03-01T06:00:01.120+0000]", traceback=TRACEBACK):
    records = [
        "{taskinstance.py:2170} INFO - Starting attempt 1 of 4",
        "{taskinstance.py:2191} INFO - Executing <Task(BashOperator): load> on 2024-03-01 06:00:00+00:00",
        *(f"{{subprocess.py:93}} INFO - {line}" for line in LINES),
        f"{{taskinstance.py:2698}} ERROR - Task failed with exception\n{traceback}",
        "{taskinstance.py:1138} INFO - Marking task as UP_FOR_RETRY. dag_id=etl, task_id=load",
        f"{{standard_task_runner.py:107}} ERROR - Failed to execute job 7 for task load ({MESSAGE}; 311)",
    ]
    return "".join(f"{stamp} {record}\n" for record in records)


def log_view(events, chain):
    def shown(entry):
        return (
            f'[2026-03-01, 06:00:01] {entry["level"].upper()} - {entry["event"]}: source="{entry["logger"]}"'
        )

    errors = (f'{name}: {text}\nFile "/opt/bash.py", line 240 in execute\n' for name, text in chain)
    return "\n".join([*map(shown, [*events, failed()]), *errors])


FORMS = {
    "Airflow 3": json_lines(EVENTS),
    "Airflow 3, saved on Windows": "\ufeff" + json_lines(EVENTS).replace("\n", "\r\n"),
    "Airflow 3, cut off": json_lines(EVENTS)[:-20],
    "Airflow 3's API": json.dumps({"content": EVENTS, "continuation_token": None}),
    "Airflow 3's API, indented": json.dumps({"continuation_token": None, "content": EVENTS}, indent=2),
    "the log view": log_view([*STARTED, *WORK], [("AirflowException", MESSAGE)]),
    "Airflow 2": airflow_2(),
    "Airflow 2, from its log view": "*** Found local files:\n" + airflow_2("[2024-03-01, 06:00:01 UTC]"),
    "Airflow 2's API": json.dumps({"content": str([("worker", airflow_2())]), "continuation_token": ""}),
    "Composer": airflow_2(traceback="@").replace("\n@", "\\n" + TRACEBACK.replace("\n", "\\n")),
}


def explain(*arguments):
    return CliRunner().invoke(app, ["explain", *map(str, arguments)])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_exception_the_output_and_the_decision(form):
    failure = TaskFailure.from_text(FORMS[form])
    assert (failure.exception_type, failure.message, failure.exit_code) == ("AirflowException", MESSAGE, 2)
    assert (failure.output, failure.operator) == ("\n".join(PRINTED), "BashOperator")
    assert default_ladder()(failure).unwrap().reason.endswith(f"in: {PRINTED[1]}")


@pytest.mark.parametrize(
    "write", [lambda chain: json_lines([failed(*chain)]), lambda chain: log_view([], chain)]
)
def test_the_whole_chain_is_read(write):
    failure = TaskFailure.from_text(
        write([("RuntimeError", "the load failed"), ("ConnectionResetError", "gone")])
    )
    assert [error.exception_type for error in (failure, *failure.causes)] == [
        "RuntimeError",
        "ConnectionResetError",
    ]
    assert default_ladder()(failure).unwrap().should_retry


def test_a_callbacks_error_and_prints_are_not_the_tasks():
    callback = [
        event("Sending the alert", "unusual_prefix.etl"),
        event("NameError: name 'hook'", "task.stdout"),
    ]
    failure = TaskFailure.from_text(json_lines([*EVENTS, *callback, failed(("NameError", "name 'hook'"))]))
    assert (failure.message, failure.output) == (MESSAGE, "\n".join(PRINTED))


def test_a_reschedule_starts_the_output_again():
    earlier = [
        *STARTED,
        event("NameError: old", HOOK),
        event("Rescheduling task, marking task as UP_FOR_RESCHEDULE"),
    ]
    assert TaskFailure.from_text(json_lines([*earlier, *EVENTS])).output == "\n".join(PRINTED)


def test_of_a_long_log_the_output_is_the_bounded_end():
    rows = [event(f"row {number}", "task.stdout") for number in range(30_000)]
    output = TaskFailure.from_text(json_lines([*STARTED, *rows, *EVENTS[2:]])).output
    assert output.endswith("\n".join(["row 29999", *PRINTED]))
    assert len(output) <= 64 * 1024


@pytest.mark.parametrize(
    "log",
    [
        json_lines([*STARTED, *WORK[:-1], event("::group::Post Execute")]),
        json_lines([*STARTED, *(event(line, "task.stderr", "error") for line in TRACEBACK.splitlines())]),
        airflow_2().partition("{taskinstance.py:2698}")[0]
        + "{taskinstance.py:1} INFO - Marking task as SUCCESS.",
    ],
    ids=["Airflow 3", "with a traceback that it got past", "Airflow 2"],
)
def test_a_log_without_a_failure_gets_no_verdict(log):
    assert default_ladder()(TaskFailure.from_text(log)).value_or(None) is None
    assert explain(log).stdout.startswith("no failure found")
    assert json.loads(explain(log, "--json").stdout)["action"] == "default"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_explain_reads_a_file(tmp_path, encoding):
    (path := tmp_path / "attempt=1.log").write_text(FORMS["Airflow 2"], encoding=encoding)
    assert json.loads(explain(path, "--json").stdout)["reason"].endswith(PRINTED[1])


def test_explain_names_a_file_that_it_cannot_read(tmp_path):
    assert "No such file" in explain("absent.log").output
    assert explain(tmp_path).exit_code == 2


def test_replay_reads_the_output(tmp_path):
    (path := tmp_path / "dag_id=etl/run_id=r/task_id=load/attempt=1.log").parent.mkdir(parents=True)
    path.write_text(FORMS["Airflow 3"])
    report = json.loads(CliRunner().invoke(app, ["replay", str(tmp_path), "--json"]).stdout)
    assert report["failures"][0]["action"] == "retry"


def test_output_that_is_added_later_is_read():
    failure = replace(
        TaskFailure.from_text(f"AirflowException: {MESSAGE}"), output="HTTP Error 429: Too Many Requests"
    )
    assert (failure.http_status, failure.exit_code) == (429, 2)
