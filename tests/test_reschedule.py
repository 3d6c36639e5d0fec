"""Airflow 3.4's third action. `make test-next` runs the tests that need it."""

from dataclasses import replace
from datetime import timedelta
from enum import Enum

import pytest
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryRule
from support import FAILURE

from retry_ladder import ClassifierRetryPolicy, Decision, LLMRetryPolicy, always, cached, lift, rules

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
LATER = Decision.reschedule(60, "not yet", max_reschedules=3, reschedule_timeout=3600)
CAN_RESCHEDULE = hasattr(RetryAction, "RESCHEDULE")
needs_3_4 = pytest.mark.skipif(not CAN_RESCHEDULE, reason="RESCHEDULE came with Airflow 3.4")

READERS = {
    "rules": rules,
    "a lifted policy": lambda rule: lift(ExceptionRetryPolicy([rule])),
    "an LLM's fallback_rules": lambda rule: LLMRetryPolicy("absent", fallback_rules=[rule]),
    "a classifier's fallback_rules": lambda rule: ClassifierRetryPolicy("absent", fallback_rules=[rule]),
    "fallback_policy": lambda rule: ClassifierRetryPolicy(
        "absent", fallback_policy=ExceptionRetryPolicy([rule])
    ),
}


@needs_3_4
@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
@pytest.mark.parametrize("bounds", [(3, None), (None, HOUR), (3, HOUR)])
def test_airflows_reschedule_comes_out_as_it_went_in(reader, bounds):
    rule = RetryRule(OSError, RetryAction.RESCHEDULE, MINUTE, "not yet", True, *bounds)
    answer = reader(rule).evaluate(OSError(), 1, 3)
    assert replace(answer, reason="not yet") == ExceptionRetryPolicy([rule]).evaluate(OSError(), 1, 3)
    assert "not yet" in answer.reason


@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
def test_an_action_that_a_later_airflow_adds_is_no_decision(reader, monkeypatch):
    later = Enum("RetryAction", {**{one.name: one.value for one in RetryAction}, "ESCALATE": "escalate"})
    monkeypatch.setattr("airflow.sdk.definitions.retry_policy.RetryAction", later)
    assert reader(RetryRule(OSError, later.ESCALATE)).evaluate(OSError(), 1, 3).action.value == "default"


def test_before_airflow_3_4_it_is_a_retry():
    answer = always(LATER).evaluate(OSError(), 1, 3)
    assert (answer.action.value, answer.retry_delay) == ("reschedule" if CAN_RESCHEDULE else "retry", MINUTE)


def test_it_is_a_retry_with_bounds():
    assert (LATER.should_retry, LATER.max_reschedules, LATER.reschedule_timeout) == (True, 3, HOUR)
    assert Decision.retry(60, "not yet") != LATER == eval(repr(LATER))
    assert replace(LATER, delay=0).max_reschedules == 3
    assert replace(LATER, should_retry=False, delay=None) == Decision.fail("not yet")


def test_it_always_has_a_bound():
    assert Decision.reschedule().reschedule_timeout == 24 * HOUR
    assert Decision.reschedule(max_reschedules=1).reschedule_timeout is None
    for name in ("max_reschedules", "reschedule_timeout"):
        with pytest.raises(ValueError, match=name):
            Decision.reschedule(**{name: 0})


def test_a_cache_keeps_its_bounds():
    first, hit = (cached(always(LATER)).explain(FAILURE) for _ in range(2))
    assert (first.decision.unwrap(), hit.decision.unwrap(), hit.steps) == (LATER, LATER, ())
