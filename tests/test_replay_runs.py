"""Replay over a task's runs: what the policy would have known, clears, and the scheduler's stalls."""

import csv
import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from retry_ladder import default_ladder
from retry_ladder._cli import app
from retry_ladder._history import log_folder
from retry_ladder.testing import simulate

START = datetime(2026, 3, 1, tzinfo=UTC)
DAY = 24 * 60
FROZEN, SEALED = "RuntimeError: the ledger is frozen", "RuntimeError: the vault is sealed"
BUG, REFUSED = (
    "NameError: name 'totl' is not defined",
    "ConnectionRefusedError: [Errno 111] Connection refused",
)
DENIED = "PermissionError: [Errno 13] Permission denied: '/data/out'"
KILLED, GAVE_UP = "killed", "AirflowFailException: no use"
BROKEN = [FROZEN] * 3


def airflow_2(at, number, of, error):
    def line(text, file="taskinstance.py", level="INFO"):
        return f"[{at.isoformat()}] {{{file}:1}} {level} - {text}\n"

    started = line(f"Starting attempt {number} of {of}")
    if error == KILLED:
        return started + line("Task exited with return code -9", "local_task_job.py")
    if error is None:
        return started + line("Marking task as SUCCESS.")
    frames = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    f()'
    return started + line(f"Task failed with exception\n{frames}\n{error}", level="ERROR")


def airflow_3(at, number, of, error):
    events = [{"event": "::group::Pre Execute"}, {"event": "::group::Post Execute"}]
    if error == KILLED:
        events[1] = {"event": "Process terminated by signal"}
    elif error:
        detail = dict(zip(("exc_type", "exc_value"), error.split(": ", 1), strict=True))
        events.insert(1, {"event": "Task failed with exception", "error_detail": [detail]})
    return "".join(json.dumps({"timestamp": at.isoformat(), "logger": "task"} | e) + "\n" for e in events)


every_airflow = pytest.mark.parametrize("airflow", [airflow_2, airflow_3])


def run(*arguments):
    result = CliRunner().invoke(app, ["replay", *map(str, arguments)], env={"COLUMNS": "300"})
    assert result.exit_code == 0, result.output
    return result.stdout


class Logs:
    def __init__(self, root):
        self.root = root

    def write(self, run_id, minute, errors, airflow=airflow_2, of=(3,) * 9, waits=(5,) * 9, task="t"):
        """None succeeds. `of` is each try's M in "attempt N of M", and `waits` are in minutes."""
        (folder := self.root / f"dag_id=d/run_id={run_id}/task_id={task}").mkdir(parents=True, exist_ok=True)
        for number, error in enumerate(errors, 1):
            at = START + timedelta(minutes=minute + sum(waits[: number - 1]))
            with (folder / f"attempt={number}.log").open("a") as log:
                log.write(airflow(at, number, of[number - 1], error))

    def daily(self, *runs, **how):
        for day, errors in enumerate(runs):
            self.write(f"r{day:02}", day * DAY, errors, **how)

    def report(self, *options):
        return json.loads(run(self.root, "--json", *options))

    def failed(self, *options):
        """The runs that the policy ends at their first try."""
        rows = self.report(*options)["failures"]
        return [row["run_id"] for row in rows if (row["try_number"], row["action"]) == (1, "fail")]

    def figures(self, policy=None):
        if policy:
            (path := self.root.with_name("p.py")).write_text(f"from retry_ladder import *\nladder = {policy}")
        return self.report(*(["--policy", f"{path}:ladder"] if policy else []))["summary"]["policies"][0]


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path / "logs")


@every_airflow
@pytest.mark.parametrize(
    "runs",
    [
        [BROKEN] * 18,
        [BROKEN, [None], BROKEN, BROKEN],
        [[FROZEN, None], BROKEN, BROKEN],
        [BROKEN, [SEALED] * 3, [SEALED] * 3, BROKEN],
        [[REFUSED] * 3] * 3,
        [BROKEN, [GAVE_UP], BROKEN, BROKEN],
        [BROKEN, [FROZEN, None], BROKEN, BROKEN, BROKEN],
    ],
    ids=[
        "broken",
        "mended",
        "flaky",
        "another error",
        "an outage",
        "gave up",
        "a success that is never seen",
    ],
)
def test_replay_fails_the_runs_that_a_simulation_does(logs, airflow, runs):
    logs.daily(*runs, airflow=airflow)
    last = simulate(default_ladder(), runs[-1], retries=2, earlier_runs=runs[:-1])
    timelines = enumerate([*last.earlier, last])
    firsts = [(day, timeline.tries[0]) for day, timeline in timelines]
    assert logs.failed() == [f"r{day:02}" for day, first in firsts if first.trace and first.action == "fail"]


def test_a_broken_task_keeps_its_retries_in_its_first_and_fourth_runs(logs):
    logs.daily(*[BROKEN] * 5)
    assert logs.failed() == ["r01", "r02", "r04"]
    assert [row["action"] for row in logs.report()["failures"][3:6]] == ["fail", "fail", "default"]
    assert logs.figures()["retries_saved"] == 6


def test_runs_are_played_by_time_and_listed_by_name(logs):
    for run_id, day in {"a": 2, "b": 0, "c": 1}.items():
        logs.write(run_id, day * DAY, BROKEN)
        logs.write(run_id, day * DAY, [BUG], task="u")
    rows = [(row["run_id"], row["task_id"], row["action"]) for row in logs.report()["failures"]]
    assert [row[:2] for row in rows] == [(run_id, task) for run_id in "abc" for task in "tttu"]
    assert [row[2] for row in rows[::4]] == ["fail", "default", "fail"]


def test_a_run_knows_nothing_of_one_that_has_not_ended(logs):
    for minute in (0, 1, 2, 20):
        logs.write(f"r{minute:02}", minute, BROKEN)
    logs.write("r21", 21, BROKEN)
    assert logs.failed() == ["r20", "r21"]


@every_airflow
def test_a_run_that_was_killed_on_its_last_try_proves_nothing(logs, airflow):
    logs.daily(BROKEN, [REFUSED, REFUSED, KILLED], BROKEN, [KILLED, FROZEN, FROZEN], airflow=airflow)
    assert logs.failed() == []
    assert logs.report()["failures"][-2]["action"] == "fail"


def test_a_clear_gets_its_retries_and_its_success_is_seen(logs):
    logs.write("r0", 0, BROKEN)
    logs.write("r1", DAY, [*BROKEN, FROZEN, None], of=(3, 3, 3, 6, 6))
    logs.write("r2", 2 * DAY, BROKEN)
    assert logs.failed() == ["r1"]
    assert logs.report()["failures"][6]["action"] == "default"
    assert logs.figures()["retries_saved"] == 2


@pytest.mark.parametrize("how", [{"task": "t/map_index=0"}, {"task": "t/pass=1"}, {"of": (1,) * 3}])
def test_some_tasks_have_no_history(logs, how):
    logs.daily(BROKEN, BROKEN, **how)
    assert logs.failed() == []


def test_a_backfill_has_no_history_but_its_success_counts(logs):
    runs = {"a": BROKEN, "backfill__1": [FROZEN, None], "c": BROKEN, "d": BROKEN}
    for day, (run_id, errors) in enumerate(runs.items()):
        logs.write(run_id, day * DAY, errors)
    assert logs.failed() == ["d"]


@pytest.mark.parametrize(("first", "failed"), [([None], []), ([SEALED] * 3, ["r02"])])
def test_since_does_not_hide_that_a_task_has_succeeded(logs, first, failed):
    logs.daily(first, BROKEN, [DENIED] * 3)
    assert logs.failed("--since", "2026-03-02") == failed
    assert logs.report("--since", "2026-03-02")["summary"]["task_instances"] == 2


def test_each_policy_has_its_own_history(logs):
    logs.daily(*[BROKEN] * 4)
    both = logs.report("--policy", "retry_ladder:fail_on_history", "--policy", "retry_ladder:default_ladder")
    assert [set(row["actions"]) for row in both["failures"][::3]] == [
        {"default"},
        {"fail"},
        {"fail"},
        {"default"},
    ]


def test_no_task_is_split_between_processes(logs, monkeypatch):
    for task in "tuv":
        logs.daily(*[BROKEN] * 5, task=task)
    alone = logs.report()
    monkeypatch.setattr(log_folder, "BATCH", 2)
    assert logs.report() == alone


def test_a_deleted_runs_failures_count_but_neither_judge_nor_are_judged(logs):
    logs.write("a", 0, BROKEN)
    logs.write("b", DAY, [FROZEN, FROZEN, FROZEN])
    logs.write("b", 3 * DAY, [None])
    logs.write("c", 2 * DAY, BROKEN)
    report = logs.report()
    rows = [row for row in report["failures"] if row["run_was_deleted"]]
    assert [(row["try_number"], row["later_try_succeeded"], row["action"]) for row in rows] == [
        (2, False, "default"),
        (3, None, "default"),
    ]
    assert (logs.failed(), report["summary"]["unreadable"]["count"]) == (["c"], 0)


@pytest.mark.parametrize(
    ("columns", "middle", "expected"),
    [
        (5, [], ["default", "fail"]),
        (5, [["r1", "t", "", "success", "2026-03-02"]], ["default", "default"]),
        (5, [["r1", "t", "", "success", ""]], ["default", "default"]),
        (4, [], ["default", "default"]),
    ],
    ids=["in a row", "a success between", "a success at some time", "no times"],
)
def test_a_file_of_errors_has_a_history_if_it_has_times(tmp_path, columns, middle, expected):
    first, last = ([f"on_{day}", "t", FROZEN, "failed", f"2026-03-0{day}"] for day in "13")
    rows = [["run_id", "task_id", "error", "state", "failed_at"], first, *middle, last]
    with (path := tmp_path / "errors.csv").open("w", newline="") as file:
        csv.writer(file).writerows(row[:columns] for row in rows)
    assert [row["action"] for row in json.loads(run(path, "--json"))["failures"]] == expected


@pytest.mark.parametrize(
    ("errors", "of", "after_clear"),
    [
        ([BUG, None], (3, 3), False),
        ([BUG, None], (3, 4), True),
        ([BUG, BUG, BUG, None], (3, 3, 3, 6), True),
        ([BUG, BUG, None], (3, 4, 4), False),
        ([BUG, GAVE_UP, None], (3, 3, 3), True),
    ],
    ids=["a retry", "with retries left", "with none left", "a retry after the clear", "after giving up"],
)
def test_a_recovery_after_a_clear_is_counted_apart(logs, tmp_path, errors, of, after_clear):
    logs.write("r", 0, errors, of=of)
    figures = logs.figures()
    assert [task["recovered_after_clear"] for task in figures["wrongly_failed"]] == [after_clear]
    assert (figures["wrongly_failed_after_clear"], figures["wrongly_failed_automatic"]) == (
        after_clear,
        not after_clear,
    )
    for text in (run(logs.root, "--html", tmp_path / "r.html"), (tmp_path / "r.html").read_text()):
        assert ("It recovered only after a clear" in text) == after_clear
        assert ("Of those, by an automatic retry" in text) != after_clear


@pytest.mark.parametrize(
    ("others", "waits", "after_clear"),
    [(2, (5, 5, 90), True), (2, (5, 5, 5), False), (2, (5, 90, 5), False), (0, (5, 5, 90), False)],
    ids=["a try too many", "more retries", "a stall", "nothing to compare with"],
)
def test_in_airflow_3_the_tasks_other_runs_show_a_clear(logs, others, waits, after_clear):
    logs.daily(*[[BUG] * 3] * others, airflow=airflow_3)
    logs.write("z", 9 * DAY, [BUG, BUG, BUG, None], airflow_3, waits=waits)
    assert [task["recovered_after_clear"] for task in logs.figures()["wrongly_failed"]] == [after_clear]


@pytest.mark.parametrize(("of", "after_clear"), [(3, False), (4, True)])
def test_so_does_the_max_tries_that_a_pushed_xcom_prints(logs, of, after_clear):
    def pushing(at, number, of, error):
        pushed = {"event": "Pushing xcom", "logger": "task", "ti": f"RuntimeTaskInstance(max_tries={of - 1})"}
        first, rest = airflow_3(at, number, of, error).split("\n", 1)
        return "\n".join([first, *[json.dumps(pushed)] * (error is None), rest])

    logs.daily([None], [None], airflow=pushing)
    logs.write("z", 9 * DAY, [BUG, None], pushing, of=(3, of))
    assert [task["recovered_after_clear"] for task in logs.figures()["wrongly_failed"]] == [after_clear]


@pytest.mark.parametrize(
    ("waits", "delay", "lost"),
    [((5, 5), 10, 1), ((240, 5), 300, 0), ((240, 240), 300, 1), ((5, 10), 100, 1)],
    ids=["a shorter delay", "a stall", "a long delay", "backoff"],
)
def test_a_stall_is_not_taken_for_the_tasks_delay(logs, waits, delay, lost):
    logs.write("r", 0, [REFUSED, REFUSED, None], waits=waits)
    assert len(logs.figures(f"retry_on(OSError, delay={delay})")["lost_to_shorter_delay"]) == lost


def test_nor_where_only_other_runs_show_the_delay(logs):
    logs.daily([REFUSED] * 3, [REFUSED] * 3)
    logs.write("z", 9 * DAY, [REFUSED, REFUSED, None], waits=(240, 240))
    figures = logs.figures("retry_on(OSError, delay=300)")
    assert (figures["lost_to_shorter_delay"], figures["at_risk_from_shorter_delay"]) == ([], 0)
