"""Asking a layer changes nothing. Only `evaluate` saves, logs and counts."""

import logging
from dataclasses import replace
from unittest.mock import Mock, patch

import pytest
from airflow.sdk import RetryPolicy
from hypothesis import given
from limits.timelines import REFUSED, Task
from support import crash

from retry_ladder import (
    Decision,
    TaskFailure,
    always,
    at_most,
    decision_of,
    keep_window,
    lift,
    retry_on,
    shadow,
    signals,
)
from retry_ladder._stand_ins import TaskState, task_context
from retry_ladder.testing import assert_retries, check_laws, failures, ladders, simulate


class Asking(RetryPolicy):
    """A policy from elsewhere that holds a ladder."""

    def __init__(self, inner):
        self.inner = inner

    def evaluate(self, exception, try_number, max_tries, context=None):
        return self.inner.evaluate(exception, try_number, max_tries, context)


@given(ladders(), failures())
def test_asking_writes_logs_and_counts_nothing(ladder, failure):
    state = Mock(wraps=TaskState())
    failure = replace(failure, context={**failure.context, "task_state_store": state})
    with (
        patch("airflow.sdk.observability.stats.incr") as counted,
        patch.object(logging.Logger, "_log") as logged,
    ):
        for layer in (ladder, shadow(ladder) | crash, lift(Asking(at_most(ladder, 1)))):
            layer(failure)
            layer.explain(failure)
    assert (state.set.call_count, counted.call_count, logged.call_count) == (0, 0, 0)


@pytest.mark.parametrize("ladder", [at_most(signals(), 1), lift(Asking(at_most(signals(), 1)))])
def test_a_callback_that_asks_a_ladder_leaves_the_count_alone(ladder):
    task, actions = Task(5), []
    for _ in range(2):
        actions.append(task.fails(ladder, REFUSED).action.value)
        decided = decision_of(task.context)
        for asked in (signals(), at_most(always(Decision.retry(1)), 9), ladder):
            asked.explain(TaskFailure.of(REFUSED, context=task.context))
        assert decision_of(task.context) == decided
    assert actions == ["retry", "fail"]


def test_a_callback_asks_about_its_own_try():
    context = task_context(3, 5) | {"exception": REFUSED}
    failure = TaskFailure.of(REFUSED, context=context)
    assert (failure.try_number, failure.max_tries) == (3, 5)


def test_an_assertion_of_the_kit_leaves_a_tasks_state_alone():
    task = Task()
    assert_retries(at_most(signals(), 1), TaskFailure.of(REFUSED, context=task.starts()))
    assert task.state._values == {}


def test_check_laws_finds_a_layer_that_writes():
    def noting(failure):
        failure.context["task_state_store"].set("seen", True)

    with pytest.raises(AssertionError, match="only evaluate writes"):
        check_laws(noting)


@given(ladders(), failures())
def test_keep_window_decides_only_what_its_layer_does(ladder, failure):
    assert bool(keep_window(ladder)(failure)) == bool(ladder(failure))


def test_a_rung_after_keep_window_is_asked_on_every_try():
    ladder = keep_window(retry_on(OSError, delay=1)) | retry_on(KeyError, delay=7)
    assert [delay.seconds for delay in simulate(ladder, [REFUSED, KeyError(), KeyError()]).delays] == [
        1,
        7,
        7,
    ]


def test_the_window_is_kept_if_no_rung_decides(caplog):
    task, ladder = Task(2), keep_window(retry_on(OSError, delay=1)) | retry_on(KeyError, delay=7)
    task.fails(ladder, REFUSED)
    with caplog.at_level(logging.INFO, "retry_ladder"):
        answer = task.fails(ladder, RuntimeError())
    assert 599 <= answer.retry_delay.seconds <= 660
    assert answer.reason.startswith("no rung decided, so the task is retried in 1")
    assert "left this task to its own retry settings, with its next try in 1" in caplog.messages[-1]
