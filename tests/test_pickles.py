"""A pickle names only public things."""

import copy
import io
import pickle
import re
from dataclasses import dataclass, replace
from datetime import timedelta

import pytest
import strategies
from hypothesis import given
from released.test_stored_formats import every_kind_of_layer
from support import caused, raised

from retry_ladder import (
    DEFAULT_CATEGORIES,
    Decision,
    ErrorClassification,
    LLMRetryPolicy,
    TaskFailure,
    classifier,
    confidence_gate,
    default_ladder,
    known_words,
    redactor,
    signals,
    truncator,
)
from retry_ladder.testing import answers

CHAINED = TaskFailure.of(raised(caused(RuntimeError("outer"), OSError("HTTP Error 503"))))


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert not re.search(r"^retry_ladder\b.*\._", f"{module}.{name}")
        return super().find_class(module, name)


def reopened(value):
    stored = pickle.dumps(value)
    assert not re.search(rb"retry_ladder[\w.:]*[.:]_", stored)
    return PublicOnly(io.BytesIO(stored)).load()


@pytest.mark.parametrize(
    "value",
    [
        every_kind_of_layer(default_ladder("model")),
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
def test_a_pickle_names_nothing_private(value):
    assert reopened(value) == value


@given(strategies.ladders)
def test_nor_does_that_of_any_ladder(ladder):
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
