"""Airflow 3.4's third action. `make test-next` runs the tests that need it."""

import json
from dataclasses import replace
from datetime import timedelta
from enum import Enum
from unittest.mock import Mock

import pytest
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryRule
from airflow.sdk._shared.observability.metrics import stats
from hypothesis import given
from support import FAILURE
from typer.testing import CliRunner

from retry_ladder import ClassifierRetryPolicy, Decision, LLMRetryPolicy, always, cached, lift, rules
from retry_ladder._cli import app
from retry_ladder.testing import assert_retries, check_policy, failures, ladders, simulate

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


MARKED = Decision.reschedule(60, "marked", max_reschedules=77, reschedule_timeout=7777, confidence=1)
LADDER = always(LATER)


@given(ladders(always(MARKED)), failures())
def test_every_combinator_keeps_its_bounds(ladder, failure):
    decision = ladder(failure).value_or(MARKED)
    bounds = decision.max_reschedules, decision.reschedule_timeout
    assert (decision.reason == "marked") == (bounds == (77, timedelta(seconds=7777)))


def test_the_kit_takes_it_for_a_retry():
    check_policy(LADDER, examples=10)
    assert assert_retries(LADDER, OSError(), delay=60) == LATER


@pytest.mark.skipif(CAN_RESCHEDULE, reason="it is a retry only before Airflow 3.4")
def test_a_timeline_spends_retries_where_airflow_would():
    assert [(one.number, one.action) for one in simulate(LADDER, OSError(), 1).tries] == [
        (1, "retry"),
        (2, "retry"),
    ]


@needs_3_4
@pytest.mark.parametrize("bound", [{"max_reschedules": 2}, {"reschedule_timeout": 120}])
def test_a_timeline_reschedules_up_to_the_bound_on_each_try(bound):
    timeline = simulate(always(Decision.reschedule(60, **bound)), OSError(), 1)
    one_try = ["reschedule", "reschedule", "default"]
    assert [(one.number, one.action) for one in timeline.tries] == [(n, a) for n in (1, 2) for a in one_try]
    assert [delay.seconds for delay in timeline.delays] == [60, 60, 300, 60, 60]
    assert "OSError:  -> reschedule in 0:01:00" in str(timeline)


@needs_3_4
def test_a_timeline_that_would_never_end_is_refused(monkeypatch):
    monkeypatch.setattr("retry_ladder.testing._simulation._MOST_RESCHEDULES", 9)
    with pytest.raises(ValueError, match="rescheduled 9 times"):
        simulate(always(Decision.reschedule(0)), OSError())


def test_metrics_count_what_airflow_does(monkeypatch):
    monkeypatch.setattr(stats, "_backend", backend := Mock())
    action = LADDER.evaluate(OSError(), 1, 3).action.value
    assert backend.incr.mock_calls[0].args == (f"retry_ladder.decisions.{action}",)


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--policy", f"{__name__}:LADDER"]).stdout


def test_explain_and_replay_name_it(tmp_path):
    assert "Decision  RESCHEDULE in 60s" in command("explain", "OSError: no")
    explained = json.loads(command("explain", "--json", "OSError: no"))
    assert (explained["action"], explained["max_reschedules"]) == ("reschedule", 3)
    (errors := tmp_path / "errors.csv").write_text("error,outcome\nOSError: no,success")
    report = json.loads(command("replay", errors, "--json", "--html", page := tmp_path / "page.html"))
    (policy,) = report["summary"]["policies"]
    assert (report["failures"][0]["action"], policy["actions"]["reschedule"]) == ("reschedule", 1)
    assert (policy["wrongly_failed"], 'title="Reschedule: 1"' in page.read_text()) == ([], True)
