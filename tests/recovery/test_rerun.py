"""`retry-ladder rerun` against a scripted Airflow, which numbers its tries as 3.3 does, and as 3.4 does."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from scripted_airflow import DOWN, decided, event, scripted_airflow
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._recovery import rerunning, roster


@pytest.fixture(params=["3.3", "3.4"])
def airflow(request, monkeypatch):
    with scripted_airflow(is_next=request.param == "3.4") as airflow:
        monkeypatch.setattr(rerunning, "time", SimpleNamespace(sleep=airflow.sleep))
        for module in (rerunning, roster):
            monkeypatch.setattr(module, "utc_now", lambda: airflow.now)
        yield airflow


def largest_cause(airflow):
    return json.loads(CliRunner().invoke(app, ["failed", airflow.url, "--json"]).stdout)["causes"][0]["id"]


def rerun(airflow, *options, cause=None):
    command = ["rerun", airflow.url, "--cause", cause or largest_cause(airflow), *options]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def fail(airflow, count=3, **settings):
    tasks = [airflow.add(f"load_{number}", **settings) for number in range(count)]
    airflow.settle()
    return tasks


def comes_back(airflow, after_calls=0):
    airflow.when(lambda: len(airflow.calls) >= after_calls, lambda: setattr(airflow, "outage", None))


def interrupt():
    raise KeyboardInterrupt


def fine():
    return None


def test_without_yes_it_only_reads(airflow):
    airflow.add("publish", after=["load_0"], error=fine)
    airflow.add("pay", retries=0)
    fail(airflow)
    airflow.status = lambda method, _: None if method == "GET" else 500
    result = rerun(airflow)
    assert (result.exit_code, airflow.changes) == (0, [])
    for words in ("To probe with", "shop.load_2", "shop.publish", "retries=0", "Nothing was changed"):
        assert words in result.stdout


def test_each_probe_makes_one_call_and_the_rest_go_a_few_at_a_time(airflow):
    airflow.add("publish", after=["load_0", "load_8"], error=fine, retries=0)
    fail(airflow, 9)
    comes_back(airflow, after_calls=4)
    result = rerun(airflow, "--yes", "--at-once", "3")
    assert result.exit_code == 0, result.output
    assert result.stdout.count("Probing with") == 5
    assert [has_failed for _, has_failed in airflow.calls] == [True] * 4 + [False] * 9
    assert {task.state for task in airflow.tasks} == {"success"}
    assert (airflow.most_running, airflow.tasks[0].runs) == (3, 1)


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"retries": 0}, "retries=0"),
        ({"fails_at_once": True, "logs_too": [decided("fail", "author")]}, "its author's rule"),
        ({"logs_too": [decided("fail", "author")]}, "its author's rule"),
        ({"fails_at_once": True, "logs_too": [decided("fail", "variable_rule")]}, "retry_ladder_rules"),
        ({"fails_at_once": True, "logs_too": [decided("fail", None)]}, "a retry policy ended it"),
        ({"logs_too": [event("Retry policy decision", action="fail")]}, "a retry policy ended it"),
        ({"fails_at_once": True}, "before its retries did"),
        ({"error": lambda: DOWN.replace("HTTPError", "AirflowFailException")}, "AirflowFailException"),
    ],
)
def test_what_is_left_alone(airflow, settings, why):
    guarded = airflow.add("pay", **settings)
    fail(airflow)
    runs, airflow.outage = guarded.runs, None
    result = rerun(airflow, "--yes")
    assert (result.exit_code, guarded.state, guarded.runs) == (0, "failed", runs)
    assert why in result.stdout.rpartition("Left alone (1):\n  shop.pay")[2]


@pytest.mark.parametrize(
    "settings",
    [
        {"fails_at_once": True, "logs_too": [decided("fail", "default_ladder")]},
        {"logs_too": [decided("default", "variable_rule", mode="shadow")]},
    ],
)
def test_the_default_ladder_and_a_shadow_protect_no_task(airflow, settings):
    (task,) = fail(airflow, 1, **settings)
    airflow.outage = None
    assert (rerun(airflow, "--yes").exit_code, task.state) == (0, "success")


def test_no_retries_shows_even_after_a_clear(airflow):
    (payment,) = fail(airflow, 1, retries=0)
    airflow.clear(payment)
    airflow.settle()
    assert "retries=0" in rerun(airflow, "--yes").stdout
    assert (payment.max_tries, airflow.changes) == (1, [])


def test_a_named_task_runs_once_and_never_as_the_probe(airflow):
    payment = airflow.add("a_payment", retries=0)
    fail(airflow)
    comes_back(airflow, after_calls=4)
    assert rerun(airflow, "--yes", "--include", "shop.a_payment").exit_code == 0
    assert (payment.state, payment.runs) == ("success", 2)


def test_a_named_task_that_fails_again_is_not_run_a_third_time(airflow):
    (payment,) = fail(airflow, 1, retries=0)
    assert (rerun(airflow, "--yes", "--include", "shop.load_0").exit_code, payment.runs) == (1, 2)


def test_downstream_only_what_failed_and_has_retries_runs_again(airflow):
    def needs_input():
        return None if load.state == "success" else "KeyError: 'rows'"

    below = {"after": ["load_0"], "rule": "all_done"}
    payment = airflow.add("pay", retries=0, error=needs_input, **below)
    report, email = (
        airflow.add("report", error=needs_input, **below),
        airflow.add("email", error=fine, **below),
    )
    load = airflow.add("load_0")
    airflow.settle()
    comes_back(airflow, after_calls=1)
    result = rerun(airflow, "--yes", cause=cause_of(airflow, "load_0"))
    assert "keeps its retries" in result.stdout
    assert (result.exit_code, report.state, report.runs, payment.runs, email.runs) == (0, "success", 4, 1, 1)


def cause_of(airflow, task_id):
    causes = json.loads(CliRunner().invoke(app, ["failed", airflow.url, "--json"]).stdout)["causes"]
    return next(cause["id"] for cause in causes if task_id in [task["task_id"] for task in cause["tasks"]])


def test_a_blocked_task_with_no_retries_gets_no_second_run(airflow):
    payment = airflow.add("pay", retries=0, after=["load_0"], error=fine)
    airflow.outage = None
    (load,) = fail(airflow, 1)
    airflow.outage = DOWN
    for task in (load, payment):
        airflow.clear(task)
    airflow.settle()
    airflow.outage = None
    assert "retries=0" in rerun(airflow, "--yes").stdout
    assert (load.state, payment.runs) == ("success", 1)


def test_a_task_whose_teardown_has_run_is_left(airflow):
    airflow.add("create", error=fine)
    airflow.add("delete", after=["create", "load_0"], rule="all_done_setup_success", error=fine)
    fail(airflow, 1, after=["create"])
    assert "its teardown has run" in rerun(airflow, "--yes").stdout
    assert airflow.changes == []


def test_only_the_failed_map_indexes_are_cleared(airflow):
    tasks = [airflow.add("load", map_index=index, error=fine if index == 1 else None) for index in range(3)]
    airflow.settle()
    comes_back(airflow, after_calls=1)
    assert rerun(airflow, "--yes").exit_code == 0
    assert [(task.state, task.runs) for task in tasks] == [("success", 5), ("success", 1), ("success", 4)]


def test_a_task_that_someone_else_changes_is_not_touched(airflow):
    *_, other = fail(airflow)
    airflow.when(lambda: airflow.calls, lambda: airflow.clear(other))
    airflow.when(lambda: other.runs == 6, lambda: setattr(airflow, "outage", None))
    result = rerun(airflow, "--yes")
    assert (result.exit_code, other.state, other.runs) == (1, "failed", 6)
    assert "changed after it was listed" in result.stdout


def test_it_stops_when_released_tasks_fail_on_the_cause(airflow):
    fail(airflow, 9)
    airflow.outage = None
    airflow.when(lambda: airflow.calls, lambda: setattr(airflow, "outage", DOWN))
    result = rerun(airflow, "--yes", "--at-once", "2")
    airflow.sleep(60)
    assert (result.exit_code, [has_failed for _, has_failed in airflow.calls]) == (1, [False, True, True])
    assert "failed on the same cause" in result.stdout
    airflow.outage = None
    assert rerun(airflow, "--yes").exit_code == 0
    assert {task.state for task in airflow.tasks} == {"success"}


def test_a_probe_with_a_fault_of_its_own_makes_way_for_another(airflow):
    broken, *others = fail(airflow)
    broken.error, airflow.outage = lambda: "KeyError: 'id'", None
    cause = largest_cause(airflow)
    for _ in range(2):
        result = rerun(airflow, "--yes", cause=cause)
        assert (result.exit_code, broken.runs, {task.state for task in others}) == (1, 4, {"success"})
        assert "failed on something else: KeyError" in result.stdout


def test_a_failure_downstream_is_no_success(airflow):
    publish = airflow.add("publish", after=["load_0"], error=lambda: "KeyError: 'id'")
    fail(airflow, 1)
    airflow.outage = None
    assert (rerun(airflow, "--yes").exit_code, publish.runs) == (1, 3)


def test_the_outage_may_change_its_error_as_it_ends(airflow):
    fail(airflow)
    airflow.outage = DOWN.replace("503 Server Error: Service Unavailable", "502 Server Error: Bad Gateway")
    comes_back(airflow, after_calls=2)
    result = rerun(airflow, "--yes")
    assert (result.exit_code, result.stdout.count("Probing with"), len(airflow.calls)) == (0, 3, 5)


def test_it_gives_up_and_leaves_all_failed(airflow):
    tasks = fail(airflow)
    result = rerun(airflow, "--yes", "--wait", "30s", "--give-up-after", "2m")
    assert (result.exit_code, len(airflow.calls), {task.state for task in tasks}) == (1, 3, {"failed"})
    assert "Gave up after 2 min with no progress" in result.stdout


@pytest.mark.parametrize("seconds", range(1, 14, 2))
def test_interrupted_at_any_time_it_finishes_and_runs_nothing_twice(airflow, seconds):
    publish = airflow.add("publish", after=["load_0", "load_3"], error=fine, note="Ask Ann.")
    fail(airflow, 4)
    comes_back(airflow, after_calls=1)
    cause, began = largest_cause(airflow), airflow.now
    airflow.when(lambda: (airflow.now - began).total_seconds() >= seconds, interrupt)
    options = "--yes", "--at-once", "2", "--wait", "3s"
    assert rerun(airflow, *options, cause=cause).exit_code == 130
    assert rerun(airflow, *options, cause=cause).exit_code == 0
    assert sorted(name for name, has_failed in airflow.calls if not has_failed) == [
        f"load_{n}" for n in range(4)
    ]
    assert (publish.state, publish.runs, publish.note.splitlines()[0]) == ("success", 1, "Ask Ann.")


def test_it_frees_what_is_blocked_below_a_probe_that_has_succeeded(airflow):
    publish = airflow.add("publish", after=["load_0"], error=fine)
    (load,) = fail(airflow, 1)
    cause, airflow.outage = largest_cause(airflow), None
    airflow.clear(load)
    load.note = f"Cleared by retry-ladder rerun, for cause {cause}."
    airflow.settle()
    assert (rerun(airflow, "--yes", cause=cause).exit_code, publish.state, load.runs) == (0, "success", 4)


def test_tasks_that_meet_the_cause_later_are_rerun_too(airflow):
    fail(airflow, 1)
    retrying = airflow.add("retrying", dag_id="other", delay=15)
    airflow.settle(5)
    airflow.when(lambda: airflow.calls, lambda: airflow.add("new", dag_id="third"))
    airflow.when(lambda: retrying.state == "failed", lambda: setattr(airflow, "outage", None))
    assert rerun(airflow, "--yes").exit_code == 0
    assert ([task.state for task in airflow.tasks], retrying.runs) == (["success"] * 3, 4)


def test_a_retry_that_is_far_off_is_not_waited_for(airflow):
    slow = airflow.add("slow", delay=3600)
    airflow.add("publish", after=["slow", "load_0"], error=fine)
    fail(airflow, 1)
    airflow.outage = None
    result = rerun(airflow, "--yes")
    assert (result.exit_code, slow.state) == (0, "up_for_retry")
    assert "it will retry by itself, at about 04:00 UTC" in result.stdout


@pytest.mark.parametrize("after_changes", [0, 1])
def test_a_paused_dag_is_named_and_not_waited_for(airflow, after_changes):
    fail(airflow)
    airflow.outage = None
    airflow.when(lambda: len(airflow.changes) >= after_changes, lambda: airflow.paused.add("shop"))
    airflow.sleep(1)
    result = rerun(airflow, "--yes")
    assert (result.exit_code, len(airflow.changes)) == (1, after_changes)
    assert "its DAG is paused" in result.stdout
    assert "Gave up" not in result.stdout


def test_a_run_that_ends_just_as_a_task_is_cleared_is_queued_again(airflow):
    tasks, airflow.outage = fail(airflow), None
    airflow.status = lambda method, _: airflow.ended.add("shop") if method == "POST" else None
    assert rerun(airflow, "--yes").exit_code == 0
    assert {(task.state, task.runs) for task in tasks} == {("success", 4)}


def test_it_outlasts_a_restart_of_the_api_server(airflow):
    fail(airflow)
    errors, airflow.outage = [500, 500], None
    airflow.status = lambda method, _: errors.pop() if errors and method == "POST" else None
    result = rerun(airflow, "--yes")
    assert (result.exit_code, len(airflow.calls)) == (0, 3)
    assert "Trying again, as clearing tasks of shop failed: HTTP 500" in result.stdout


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (401, "set AIRFLOW_API_TOKEN"),
        (403, "may not clear or mark the tasks of shop"),
        (302, "a redirect"),
        (422, "clearing tasks of shop failed"),
    ],
)
def test_a_refusal_is_told_plainly(airflow, status, words):
    fail(airflow)
    airflow.status = lambda method, _: status if method == "POST" else None
    result = rerun(airflow, "--yes", "--token", "dummy-token")
    assert (result.exit_code, words in result.stderr, "dummy-token" in result.output) == (2, True, False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--cause", "0badc0de"], "0badc0de"),
        (["--include", "shop.lod_0"], "shop.lod_0"),
        (["--wait", "soon"], "'soon'"),
        (["--give-up-after", "0s"], "'0s'"),
        (["--at-once", "0"], "--at-once"),
    ],
)
def test_bad_options_are_named(airflow, options, words):
    fail(airflow)
    result = rerun(airflow, "--yes", *options)
    assert (result.exit_code, words in result.stderr, airflow.changes) == (2, True, [])


def test_what_a_moving_since_leaves_out_is_named_with_the_time_to_give(airflow):
    tasks = fail(airflow, 5)
    cause = largest_cause(airflow)
    airflow.when(lambda: len(airflow.calls) == 2, interrupt)
    first = rerun(airflow, "--yes", "--since", "2026-11-01T02:30", cause=cause)
    assert "run the same command with --since 2026-11-01T02:30Z" in first.stderr
    airflow.outage = None
    second = rerun(airflow, "--yes", "--since", "2026-11-01T03:01", cause=cause)
    assert (
        second.exit_code,
        second.stdout.rpartition("Failed (4)")[2].count("--since 2026-11-01T02:30Z"),
    ) == (1, 4)
    assert rerun(airflow, "--yes", "--since", "2026-11-01T02:30Z", cause=cause).exit_code == 0
    assert {task.state for task in tasks} == {"success"}


def test_a_name_is_good_for_one_run_however_often_the_command_is_repeated(airflow):
    (payment,) = fail(airflow, 1, retries=0)
    results = [rerun(airflow, "--yes", "--include", "shop.load_0") for _ in range(2)]
    assert ([result.exit_code for result in results], payment.runs) == ([1, 1], 2)
    assert "it failed again after --include" in results[1].stdout


@pytest.mark.parametrize(("errors", "code", "state"), [(1, 0, "success"), (99, 1, "failed")])
def test_a_log_that_cannot_be_read_loses_no_task_in_silence(airflow, errors, code, state):
    *_, last = fail(airflow)
    cause, statuses, airflow.outage = largest_cause(airflow), iter([500] * errors), None
    airflow.status = lambda _, path: next(statuses, None) if "/load_2/logs/" in path else None
    result = rerun(airflow, "--yes", cause=cause)
    assert (result.exit_code, last.state, "it may have this cause" in result.stdout) == (
        code,
        state,
        code == 1,
    )


def test_to_run_nothing_is_no_success(airflow):
    fail(airflow, retries=0)
    assert rerun(airflow, "--yes").exit_code == 1


def test_it_does_not_give_up_while_tasks_downstream_are_at_work(airflow, monkeypatch):
    slow = airflow.add("publish", after=["load_0"], error=fine)
    fail(airflow, 1)
    end, done_at, airflow.outage = airflow._end, airflow.now + timedelta(minutes=3), None
    monkeypatch.setattr(airflow, "_end", lambda task: (task is slow and airflow.now < done_at) or end(task))
    assert (rerun(airflow, "--yes", "--give-up-after", "1m").exit_code, slow.state) == (0, "success")


def test_a_task_that_another_fault_still_blocks_is_named(airflow):
    airflow.add("bug", error=lambda: "KeyError: 'id'")
    airflow.add("publish", after=["load_0", "bug"], error=fine)
    fail(airflow)
    airflow.outage = None
    assert "+00:00): it is blocked by bug" in rerun(airflow, "--yes").stdout


def test_an_id_still_works_once_its_tasks_have_joined_another_cause(airflow):
    airflow.outage = "HTTPError: HTTP Error 503: Service Unavailable"
    tasks, cause = fail(airflow), largest_cause(airflow)
    airflow.add("named", dag_id="other", error=lambda: DOWN)
    airflow.settle()
    airflow.outage = None
    assert largest_cause(airflow) != cause
    assert (rerun(airflow, "--yes", cause=cause).exit_code, {task.state for task in tasks}) == (
        0,
        {"success"},
    )


def test_a_probe_that_meets_another_transient_error_is_tried_again(airflow):
    (task,) = fail(airflow, 1)
    errors = iter(['OperationalError: deadlock detected at host="db.internal"'])
    task.error = lambda: next(errors, None)
    assert (rerun(airflow, "--yes").exit_code, task.state) == (0, "success")
