"""The one record that a ladder keeps in a task's state."""

import threading
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from timelines import REFUSED, Task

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
    until,
)
from retry_ladder._stand_ins import TaskState
from retry_ladder._stores import task_memory

EVERYTHING = fail_on_repeat(3) | until(at_most(confirmed(default_ladder()), 1), 7200)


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


def test_it_is_read_and_written_once_a_try():
    task = Task(state=Counting())
    assert [task.fails(EVERYTHING, KeyError("id")).action.value for _ in range(2)] == ["retry", "fail"]
    assert (task.state.calls, len(task.state._values)) == (["get", "set"] * 2, 1)


def test_asking_twice_about_one_try_changes_nothing():
    task = Task()
    first = task.fails(EVERYTHING, KeyError("id"))
    assert EVERYTHING.evaluate(KeyError("id"), 1, 3, task.context) == first


@pytest.mark.parametrize("state", [Down, ReadOnly, object, Hung])
def test_nothing_is_failed_for_want_of_the_state(state, monkeypatch):
    monkeypatch.setattr(task_memory, "LONGEST_STATE_WAIT", timedelta(seconds=0.05))
    task = Task(state=state())
    assert {task.fails(EVERYTHING, KeyError("id")).action.value for _ in range(3)} == {"retry"}
    if state is Hung:
        assert "set" not in task.state.calls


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
