"""The switch, spot checks, and what the task's log says of a decision."""

import json
import logging
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from airflow.sdk import Variable
from support import GUESSING
from timelines import OPAQUE, REFUSED, Task, actions

from retry_ladder import (
    Decision,
    TaskFailure,
    always,
    at_most,
    classifier,
    default_ladder,
    lift,
    retry_on,
    shadow,
    spot_check,
    switchable,
)
from retry_ladder._runtime import EVENT
from retry_ladder._runtime.announcement import announce
from retry_ladder.combinators import _variables
from retry_ladder.testing import check_policy, simulate

FAIL = always(Decision.fail("hopeless"))
BUG = NameError("name 'rows' is not defined")


@pytest.fixture
def logged(caplog):
    """The event and the sentence of one failed try."""

    def log_of(ladder, error=BUG, retries=3):
        caplog.clear()
        with caplog.at_level(logging.INFO, "retry_ladder"):
            Task(retries).fails(ladder, error)
        *_, event, sentence = (one.getMessage() for one in caplog.records if one.name == "retry_ladder")
        return json.loads(event.removeprefix(EVENT)), sentence

    return log_of


@pytest.mark.parametrize(
    ("value", "mode", "applied"),
    [
        ("live", "live", "fail"),
        (" Live\n", "live", "fail"),
        ("shadow", "shadow", "default"),
        ("true", "shadow", "default"),
        (None, "shadow", "default"),
        ("off", "off", "default"),
    ],
)
def test_the_variable_sets_the_mode(logged, monkeypatch, value, mode, applied):
    if value:
        monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", value)
    event, _ = logged(switchable(FAIL))
    assert (event["mode"], event["applied"]) == (mode, applied)
    assert event["action"] == ("default" if mode == "off" else "fail")
    assert actions(switchable(FAIL), [BUG]).split()[0] == applied


def test_a_variable_that_cannot_be_read_is_shadow(monkeypatch):
    monkeypatch.setattr(_variables, "LONGEST_VARIABLE_WAIT", timedelta(seconds=0.05))
    released = threading.Event()
    for get in (lambda *_, **__: 1 / 0, lambda *_, **__: released.wait(60) and "live"):
        monkeypatch.setattr(Variable, "get", get)
        assert (
            "is in shadow, as the Variable retry_ladder could not be read"
            in switchable(FAIL).explain(TaskFailure.of(BUG)).why
        )
    released.set()


def test_check_policy_tests_the_ladder_as_it_will_be_live():
    with pytest.raises(AssertionError, match="exceeds the bound"):
        check_policy(switchable(retry_on(Exception, delay=600)), max_delay=60, examples=1)


def test_a_spot_check_takes_its_share_and_always_the_same_tasks():
    tasks = [replace(TaskFailure.of(BUG), dag_id="etl", map_index=index) for index in range(1000)]
    spared = [task for task in tasks if not spot_check(FAIL, 0.1)(task)]
    assert 70 <= len(spared) <= 130
    assert not any(spot_check(FAIL, 0.1)(replace(task, try_number=2)) for task in spared)
    assert all(spot_check(always(Decision.retry()), 1)(task) for task in spared)
    assert all(spot_check(FAIL, 0)(task) for task in spared)


def test_the_event_tells_a_spot_check_from_a_shadow(logged):
    held = [logged(one)[0] for one in (spot_check(FAIL, 1), shadow(spot_check(FAIL, 1)), spot_check(FAIL, 0))]
    assert [(one["mode"], one["action"], one["applied"]) for one in held] == [
        ("spot_check", "fail", "default"),
        ("shadow", "fail", "default"),
        ("live", "fail", "fail"),
    ]


def test_the_event_holds_the_decision_and_the_tasks_settings(logged):
    event, _ = logged(retry_on(OSError, delay=5), REFUSED)
    assert (event["version"], event["delay_seconds"], event["rung"]) == (1, 5, "retry_on(OSError, delay=5)")
    assert event["task"].items() >= {"operator": "PythonOperator", "retry_delay": 300, "retries": 3}.items()


@pytest.mark.parametrize(
    ("ladder", "error", "retries", "words"),
    [
        (
            default_ladder(),
            BUG,
            3,
            "failed this task and skipped 3 retries: a name in the code is wrong",
        ),
        (default_ladder(), BUG, 0, "changed nothing, as this task has no retry left"),
        (shadow(retry_on(OSError, delay=31)), REFUSED, 0, "changed nothing, as this task has no retry left"),
        (shadow(FAIL) | retry_on(NameError, delay=31), BUG, 3, "in 31 s (3 retries left): a rule matched"),
        (always(Decision.fail("why " * 200 + "at last")), BUG, 3, "why ... why"),
        (default_ladder(), REFUSED, 3, "network trouble"),
        (
            default_ladder(),
            KeyError("id"),
            3,
            "own retry settings: it may pass, though it looks like bad data",
        ),
        (GUESSING, KeyError("id"), 3, "failed only if it comes back"),
        (GUESSING, FileNotFoundError(2, "No such file or directory", "a.csv"), 3, "may only be late"),
        (classifier(), RuntimeError("the server is busy"), 3, "(3 retries left): a temporary fault."),
        (default_ladder("nope"), RuntimeError(), 3, "connection 'nope' was not found"),
        (shadow(FAIL), BUG, 3, "would fail this task, but it is in shadow"),
        (spot_check(FAIL, 1), BUG, 3, "is a spot check"),
        (lift(lambda failure: None), BUG, 3, "left this task to its own retry settings"),
    ],
)
def test_one_sentence_says_what_was_decided_and_why(logged, ladder, error, retries, words):
    _, sentence = logged(ladder, error, retries)
    assert words in sentence
    assert "category=" not in sentence
    assert len(sentence) <= 180


def test_a_long_quote_gives_way_to_the_point(caplog):
    printed = f"psql: error: connection to server at {'db.' * 60}test failed: Connection refused"
    failure = TaskFailure.from_text(f"{printed}\n{OPAQUE}")
    with caplog.at_level(logging.INFO, "retry_ladder"):
        announce(failure, at_most(default_ladder(), 0).explain(failure))
    point = "skipped 3 retries: network trouble; its limit of 0 retries is used up (psql: error: "
    assert point in caplog.messages[-1]
    assert caplog.messages[-1].endswith("Connection refused).")


@pytest.mark.parametrize("runs", [1, 2])
def test_the_sentence_keeps_what_earlier_runs_showed_and_what_to_do(caplog, runs):
    broken = type("CustomerRecordMismatch", (Exception,), {})("the ledger and the export differ")
    trace = simulate(default_ladder(), broken, earlier_runs=[broken] * runs).tries[0].trace
    with caplog.at_level(logging.INFO, "retry_ladder"):
        announce(TaskFailure.of(broken), trace)
    told = "UTC, ended on this same error, and retries did not help. A clear gets all its retries."
    assert caplog.messages[-1].endswith(told)


def test_neither_holds_a_secret(logged):
    ladder = lift(lambda failure: Decision.fail(failure.message, category=failure.message))
    assert "hunter2" not in str(logged(ladder, OSError("postgres://etl:hunter2-secret@db")))


def test_the_classifier_names_no_word_that_was_a_secret():
    reason = (
        classifier()(TaskFailure.of(RuntimeError("login refused with password=unauthorized"))).unwrap().reason
    )
    assert "from the words" in reason
    assert "unauthorized" not in reason


def test_simulate_keeps_a_failures_operator_and_takes_more_context():
    by_ssh = "AirflowException: SSH operator error: exit status = 9"
    assert actions(retry_on(operator="SSHOperator"), [by_ssh]) == "retry success"
    by_param = lift(lambda failure: Decision.fail() if failure.context["params"].get("once") else None)
    assert actions(by_param, BUG, context={"params": {"once": True}}) == "fail"
