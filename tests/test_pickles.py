"""Ladders, decisions and failures pickle."""

import copy
import pickle
from dataclasses import dataclass, replace
from datetime import timedelta

import pytest
import strategies
from airflow.sdk import ExceptionRetryPolicy, RetryRule
from hypothesis import given
from support import caused, raised

from retry_ladder import (
    DEFAULT_CATEGORIES,
    ClassifierRetryPolicy,
    Decision,
    ErrorClassification,
    LLMRetryPolicy,
    RedisStore,
    TaskFailure,
    classifier,
    confidence_gate,
    default_ladder,
    known_words,
    redactor,
    rules,
    signals,
    truncator,
)
from retry_ladder.testing import answers

CHAINED = TaskFailure.of(raised(caused(RuntimeError("outer"), OSError("HTTP Error 503"))))


def reopened(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize(
    "value",
    [
        default_ladder("model", store=RedisStore("fleet")),
        rules(RetryRule(KeyError)) | ExceptionRetryPolicy([RetryRule(OSError)]),
        ClassifierRetryPolicy("model", min_confidence=0.5, fallback_policy=LLMRetryPolicy("model")),
        default_ladder(),
        LLMRetryPolicy("gpt").ladder,
        LLMRetryPolicy("gpt", redactor=redactor(), timeout=5),
        classifier("decider", categories={**DEFAULT_CATEGORIES, "late": DEFAULT_CATEGORIES["transient"]}),
        redactor() >> truncator(9),
        known_words("acme", "fct_orders") >> signals(),
        confidence_gate(0.5, per_category={"auth": 0.9}),
        Decision.reschedule(5, max_reschedules=2),
        signals().explain(CHAINED),
        CHAINED,
        ErrorClassification(category="auth", should_retry=False, reasoning="refused"),
        answers("auth", 0.5),
    ],
)
def test_it_comes_back_equal(value):
    assert reopened(value) == value


@given(strategies.ladders)
def test_so_does_any_ladder(ladder):
    assert reopened(ladder) == ladder


def test_a_reopened_failure_is_whole():
    failure = reopened(CHAINED)
    assert (failure.traceback, signals()(failure)) == (CHAINED.traceback, signals()(CHAINED))
    changed = replace(failure, causes=(replace(failure.causes[0], message="HTTP 404"),))
    assert changed.causes[0].http_status == 404


class Patient(LLMRetryPolicy):
    def __init__(self):
        super().__init__("gpt", timeout=99)


def test_a_users_subclass_keeps_its_class():
    assert (type(twin := reopened(Patient())), twin.timeout) == (Patient, 99)


@dataclass(frozen=True, kw_only=True)
class Tagged(TaskFailure):
    team: str


def test_so_does_a_subclass_of_the_failure():
    tagged = Tagged(exception_type="OSError", message="no", team="data")
    assert reopened(tagged) == copy.copy(tagged) == tagged


def test_the_longest_delay_opens():
    assert reopened(Decision.retry(timedelta.max)).delay.days == timedelta.max.days
