"""Logs to which a re-created run, a deferral or a reschedule has appended, and the logs of a loop."""

import csv
import json

import pytest
from typer.testing import CliRunner

from retry_ladder import TaskFailure
from retry_ladder._cli import app
from retry_ladder._history import read_try

TASK = "dag_id=d/run_id=r/task_id=t"


class Airflow3:
    def __init__(self, minute, ti_id="a"):
        self.time, self.ti_id = f"2026-03-01T10:{minute:02}:00+00:00", ti_id

    def line(self, text, logger="task", **fields):
        return json.dumps({"timestamp": self.time, "event": text, "logger": logger} | fields) + "\n"

    def starts(self):
        return self.line("::group::Pre Execute") + self.line("::endgroup::", ti_id=self.ti_id)

    def resumes(self):
        return self.starts()

    def prints(self, text):
        return self.line(text, "task.stdout")

    def defers(self):
        return self.line("Pausing task as DEFERRED. ")

    def reschedules(self):
        return self.line("Rescheduling task, marking task as UP_FOR_RESCHEDULE")

    def fails(self, name):
        return self.line("Task failed with exception", error_detail=[{"exc_type": name, "exc_value": "no"}])

    def succeeds(self):
        return self.line("::group::Post Execute")


class Airflow30(Airflow3):
    def starts(self):
        return self.line(
            "DAG bundles loaded: dags", "airflow.dag_processing.bundles.manager.DagBundlesManager"
        )

    def succeeds(self):
        return self.line("Done. Returned value was: None", "airflow.task.operators.PythonOperator")


class Airflow25(Airflow3):
    def line(self, text, file="taskinstance.py"):
        return f"[{self.time}] {{{file}:12}} INFO - {text}\n"

    def starts(self):
        return self.line("Dependencies all met for <TaskInstance>") + self.line("Starting attempt 1 of 3")

    def prints(self, text):
        return self.line(text, "logging_mixin.py")

    def fails(self, name):
        frames = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    f()'
        return self.line(f"Task failed with exception\n{frames}\n{name}: no")

    def succeeds(self):
        return self.line("Marking task as SUCCESS.")


class Airflow26(Airflow25):
    def starts(self, text="Starting attempt 1 of 3"):
        return self.line("Dependencies all met for dep_context=requeueable deps") + self.line(text)

    def resumes(self):
        return self.starts("Resuming after deferral")


every_airflow = pytest.mark.parametrize("airflow", [Airflow3, Airflow30, Airflow25, Airflow26])
OLD_ENDINGS = {
    "failed": lambda old: old.fails("KeyError"),
    "succeeded": lambda old: old.succeeds(),
    "was lost": lambda old: "",
    "deferred and failed": lambda old: old.defers() + old.resumes() + old.fails("KeyError"),
    "was waiting for a reschedule": lambda old: old.reschedules(),
}


def both_readings(log):
    failures = TaskFailure.from_text(log), read_try(log.splitlines(keepends=True)).ending.failure
    return {(failure.exception_type, failure.output) for failure in failures}


def replay(source):
    result = CliRunner().invoke(app, ["replay", str(source), "--json", "--airflow-url", "http://127.0.0.1"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@every_airflow
@pytest.mark.parametrize("ending", OLD_ENDINGS)
def test_only_the_last_run_is_read(airflow, ending):
    old, new = airflow(0), airflow(5, "b")
    log = old.starts() + old.prints("old") + OLD_ENDINGS[ending](old) + new.starts() + new.prints("new")
    assert both_readings(log + new.fails("TimeoutError")) == {("TimeoutError", "new")}
    assert not TaskFailure.from_text(log + new.succeeds()).traceback
    reading = read_try((log + new.succeeds()).splitlines(keepends=True))
    is_one_try = airflow is Airflow30 and "reschedule" in ending  # as far as a log with no ti_id tells
    assert (reading.ending.state, reading.start.minute) == ("success", 0 if is_one_try else 5)


@every_airflow
def test_a_deferred_try_keeps_its_output(airflow):
    old, new = airflow(0), airflow(5, "b")
    work = "".join(new.prints(text) + new.defers() + new.resumes() for text in ("one", "two"))
    log = old.starts() + old.prints("old") + old.fails("KeyError") + new.starts() + work
    assert both_readings(log + new.fails("TimeoutError")) == {("TimeoutError", "one\ntwo")}


def test_it_keeps_it_under_run_as_user():
    run = Airflow3(0)
    starts = run.line("::group::Pre Execute") + run.line("Running command", ti_id="a") + run.starts()
    log = starts + run.prints("one") + run.defers() + starts + run.fails("TimeoutError")
    assert both_readings(log) == {("TimeoutError", "one")}


@pytest.mark.parametrize("airflow", [Airflow3, Airflow26])
def test_a_run_that_was_deleted_while_deferred(airflow):
    old, new = airflow(0), airflow(5, "b")
    log = old.starts() + old.prints("old") + old.defers() + new.starts() + new.prints("new")
    assert both_readings(log + new.fails("TimeoutError")) == {("TimeoutError", "new")}


@every_airflow
def test_a_job_that_prints_airflows_words_starts_nothing(airflow):
    run = airflow(0)
    echoed = "".join(map(run.prints, ["one", "Starting attempt 2 of 3", "::group::Pre Execute"]))
    log = run.starts() + echoed + run.fails("TimeoutError")
    assert both_readings(log) == {("TimeoutError", "one\nStarting attempt 2 of 3")}


@pytest.mark.parametrize("airflow", [Airflow3, Airflow26])
@pytest.mark.parametrize("ending", [OLD_ENDINGS["failed"], Airflow3.defers], ids=["failed", "deferred"])
def test_a_new_run_that_begins_in_the_middle_of_a_long_log(airflow, ending):
    old, new = airflow(0), airflow(5, "b")
    log = old.starts() + ending(old) + old.prints("old") * 300 + new.starts() + new.prints("n" * 150) * 12_000
    log += new.fails("TimeoutError")
    assert len(log) > 2 * 1024 * 1024
    assert {(name, "old" in output) for name, output in both_readings(log)} == {("TimeoutError", False)}
    assert read_try(log.splitlines(keepends=True)).start.minute == 5


@pytest.fixture(params=["folder", "export"])
def source(request, tmp_path):
    def folder(logs):
        for name, log in logs.items():
            (path := tmp_path / TASK / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(log)
        return tmp_path

    def export(logs):
        rows = [[line, f"{TASK}/{name}"] for name, log in logs.items() for line in log.splitlines()]
        with (path := tmp_path / "export.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["@message", "@logStream"], *rows])
        return path

    return {"folder": folder, "export": export}[request.param]


@every_airflow
def test_the_old_runs_later_tries_are_left_out(airflow, source):
    def failed(minute, name):
        return airflow(minute).starts() + airflow(minute).fails(name)

    logs = {
        "attempt=1.log": failed(0, "KeyError") + failed(10, "TimeoutError"),
        "attempt=2.log": failed(1, "KeyError") + failed(11, "OSError"),
        "attempt=3.log": airflow(2).starts() + airflow(2).succeeds(),
    }
    report = replay(source(logs))
    found = [(row["exception_type"], row["later_try_succeeded"]) for row in report["failures"]]
    assert found == [("TimeoutError", False), ("OSError", None)]
    (named,) = report["summary"]["unreadable"]["named"]
    assert named.endswith("attempt=3.log: left by an earlier run with the same ID")


@every_airflow
def test_a_worker_whose_clock_is_behind_loses_no_try(airflow, source):
    first, second = airflow(10), airflow(8)
    logs = {
        "attempt=1.log": first.starts() + first.fails("OSError"),
        "attempt=2.log": second.starts() + second.succeeds(),
    }
    assert [row["later_try_succeeded"] for row in replay(source(logs))["failures"]] == [True]


def test_each_pass_of_a_loop_is_a_task_of_its_own(source):
    run = Airflow3(0)
    places = ["pass=1", "pass=2", "pass=2.2", "map_index=4/pass=3/map=4"]
    logs = {f"{place}/attempt=1.log": run.starts() + run.fails("OSError") for place in places}
    rows = replay(source(logs | {"pass=1/attempt=2.log": run.starts() + run.succeeds()}))["failures"]
    found = sorted((row["loop_pass"], row["map_index"], row["later_try_succeeded"]) for row in rows)
    assert found == [(1, -1, True), (2, -1, None), (2, -1, None), (3, 4, None)]
    assert not any("127.0.0.1" in (row["link"] or "") for row in rows)  # the UI needs a region
