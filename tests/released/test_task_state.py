"""task_state_2.json is a task's record after a refused connection and a KeyError, both at midnight."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from support import GUESSING

from retry_ladder import TaskFailure, at_most, decision_of, until
from retry_ladder._stand_ins import START, task_context


@pytest.fixture
def context():
    third_try = task_context(3, 5)
    third_try["task_state_store"].set(*json.loads(Path(__file__).with_name("task_state_2.json").read_text()))
    return third_try


def decided(ladder, error, context, minutes=6):
    failure = replace(TaskFailure.of(error, 3, 5, context), failed_at=START + timedelta(minutes=minutes))
    return ladder(failure).unwrap()


def test_the_last_decision_is_there(context):
    assert decision_of(context).unwrap().category == "data"


def test_a_repeat_is_confirmed(context):
    assert decided(GUESSING, KeyError("rows"), context).reason.endswith("2 times in a row")


def test_retries_are_still_counted(context):
    assert not decided(at_most(GUESSING, 2), ConnectionRefusedError(), context).should_retry


def test_time_still_runs_from_the_first_failure(context):
    assert decided(until(GUESSING, 7200), ConnectionRefusedError(), context, 119).delay.total_seconds() == 60
    assert not decided(until(GUESSING, 7200), ConnectionRefusedError(), context, 120).should_retry


def test_the_window_is_still_owed(context):
    """Try 1 waited 10 s of its 300, and this retry gets two ninths of the 1,190 s that are left."""
    assert 264 <= decided(GUESSING, ConnectionRefusedError(), context).delay.total_seconds() <= 292
