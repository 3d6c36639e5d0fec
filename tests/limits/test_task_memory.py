"""The one record that a ladder keeps in a task's state."""

import threading
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GUESSING, python
from timelines import REFUSED, Task, actions

from retry_ladder import (
    Decision,
    always,
    at_most,
    confirmed,
    decision_of,
    default_ladder,
    fail_on_repeat,
    retry_on,
    shadow,
    signals,
    switchable,
    until,
)
from retry_ladder._stand_ins import TaskState
from retry_ladder._stores import task_memory

EVERYTHING = fail_on_repeat(3) | until(at_most(confirmed(GUESSING), 1), 7200)


class Counting(TaskState):
    def __init__(self):
        super().__init__()
        self.calls = []

    def get(self, key):
        self.calls.append("get")
        return super().get(key)

    def set(self, key, value):
        self.calls.append("set")
        super().set(key, value)


class Down(TaskState):
    def get(self, key):
        raise ConnectionError("the API server is down")


class ReadOnly(TaskState):
    def set(self, key, value):
        raise ConnectionError("the API server is down")


class Hung(Counting):
    released = threading.Event()

    def get(self, key):
        super().get(key)
        self.released.wait(60)


def test_the_first_try_reads_nothing_and_the_last_writes_nothing():
    task, ladder = Task(2, state=Counting()), until(at_most(signals(), 5), 7200)
    for _ in range(2):
        for calls in (["set"], ["get", "set"], ["get"]):
            task.state.calls.clear()
            task.fails(ladder, REFUSED)
            assert task.state.calls == calls
        task.is_cleared()
    assert len(task.state._values) == 1


def test_a_fail_is_not_written():
    task = Task(state=Counting())
    assert [task.fails(EVERYTHING, KeyError("id")).action.value for _ in range(2)] == ["retry", "fail"]
    assert task.state.calls == ["set", "get"]


def test_a_ladder_that_counts_nothing_only_saves_a_retry_for_decision_of():
    task = Task(state=Counting())
    for error in (KeyError("id"), REFUSED, NameError("name 'rows' is not defined")):
        task.fails(default_ladder(), error)
    assert task.state.calls == ["set"]


def test_without_decision_of_it_makes_no_call_at_all():
    printed = python("""
from unittest.mock import Mock
from retry_ladder import default_ladder
from retry_ladder._stand_ins import task_context
store = Mock()
for number in (1, 2, 4):
    context = {**task_context(number, 3), "task_state_store": store}
    answer = default_ladder().evaluate(ConnectionResetError(), number, 3, context)
    print(answer.action.value, store.mock_calls)
""")
    assert [line for line in printed.splitlines() if line.startswith("retry ")] == ["retry []"] * 3


def test_a_ladder_that_is_off_makes_no_call(monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", "off")
    task = Task(state=Counting())
    assert {task.fails(switchable(EVERYTHING), REFUSED).action.value for _ in range(4)} == {"default"}
    assert task.state.calls == []


def test_time_runs_from_the_first_failure_beneath_a_switch(monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", "live")
    ladder = switchable(retry_on(KeyError, delay=3000) | until(retry_on(OSError, delay=900), 3600))
    assert actions(ladder, [KeyError(), REFUSED]) == "retry fail"


def test_asking_twice_about_one_try_changes_nothing():
    task = Task()
    first = task.fails(EVERYTHING, KeyError("id"))
    assert EVERYTHING.evaluate(KeyError("id"), 1, 3, task.context) == first


@pytest.mark.parametrize("state", [Down, ReadOnly, object, Hung])
def test_nothing_is_failed_for_want_of_the_state(state, monkeypatch):
    monkeypatch.setattr(task_memory, "LONGEST_STATE_WAIT", timedelta(seconds=0.05))
    task = Task(state=state())
    assert {task.fails(EVERYTHING, KeyError("id")).action.value for _ in range(3)} == {"retry"}


def test_no_write_follows_a_read_that_hung(monkeypatch):
    task = Task(state=Hung())
    task.fails(EVERYTHING, KeyError("id"))
    monkeypatch.setattr(task_memory, "LONGEST_STATE_WAIT", timedelta(seconds=0.05))
    task.fails(EVERYTHING, KeyError("id"))
    assert task.state.calls.count("set") == 1


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=3)
)
NOTES = st.dictionaries(st.sampled_from(["repeats", "window", "first_failure", "decision"]), JSON)


@given(
    JSON
    | st.fixed_dictionaries(
        {"version": st.integers(1, 3), "run": st.just([3, 0, 0]), "before": NOTES, "after": NOTES}
    )
)
def test_a_damaged_record_is_no_record(stored):
    task = Task()
    task.state.set(task_memory._KEY, stored)
    assert not decision_of(task.starts())
    assert [task.fails(EVERYTHING, KeyError("id")).action.value for _ in range(2)] == ["retry", "fail"]


def test_a_callback_gets_this_trys_decision_even_with_no_state():
    task = Task(state=Down())
    task.fails(retry_on(OSError, delay=5), REFUSED)
    assert decision_of(task.context | {"exception": REFUSED}).unwrap().delay.seconds == 5


def test_the_next_try_starts_with_the_last_decision_and_no_older_one():
    task, decision = Task(5), Decision.retry(5, "killed", category="out_of_memory", confidence=1)
    assert not decision_of(task.starts())
    task.fails(always(decision), REFUSED)
    assert decision_of(task.starts()).unwrap() == decision
    assert not decision_of(task.context | {"exception": REFUSED})  # this try never reached the policy
    assert not decision_of(task.starts())


def test_there_is_none_after_an_abstention_a_shadow_or_a_clear():
    task = Task(5)
    for ladder in (retry_on(KeyError), shadow(retry_on(OSError))):
        task.fails(retry_on(OSError), REFUSED)
        task.fails(ladder, REFUSED)
        assert not decision_of(task.context)
        assert not decision_of(task.starts())
    task.fails(retry_on(OSError), REFUSED)
    task.is_cleared()
    assert not decision_of(task.starts())


def test_no_secret_is_stored():
    task = Task()
    task.fails(
        always(Decision.retry(reason="token=hunter2-secret", category="token=hunter2-secret")),
        OSError("token=hunter2-secret"),
    )
    assert "hunter2" not in str(task.state._values)
