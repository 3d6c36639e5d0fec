import asyncio
import contextvars
import copy
import pickle
import threading
from dataclasses import FrozenInstanceError, replace
from datetime import timedelta
from functools import partial

import pytest
from airflow.providers.common.compat.sdk import ChainRetryPolicy
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryDecision, RetryPolicy, RetryRule
from airflow.sdk.exceptions import AirflowTaskTimeout
from support import FAILURE, context, crash, decided, outcome

from retry_ladder import (
    Decision,
    LLMRetryPolicy,
    Nothing,
    Some,
    TaskFailure,
    always,
    confidence_gate,
    fail_on,
    gated_by,
    lift,
    or_else,
    retry_on,
    when,
    with_backoff,
    with_timeout,
)
from retry_ladder.combinators import scope

RETRY = always(Decision.retry(10))


@lift
def decorated(failure):
    return Some(Decision.fail("decorated"))


class Answers(RetryPolicy):
    def __init__(self, answer):
        self.answer = answer

    def evaluate(self, *, exception, try_number, max_tries, context):
        self.asked = exception, try_number, max_tries, context
        return self.answer


def test_or_lifts_functions_and_policies_on_either_side():
    policy = ExceptionRetryPolicy([RetryRule(KeyError, RetryAction.FAIL)])
    assert not decided(policy | RETRY, KeyError()).should_retry
    assert decided(policy | RETRY, ValueError()).should_retry
    assert not decided(retry_on(OSError) | policy, KeyError()).should_retry
    assert decided((lambda failure: Decision.fail("left")) | RETRY, KeyError()).reason == "left"


def test_a_thousand_rungs_flatten():
    ladder = or_else()
    for code in range(1000):
        ladder |= retry_on(exit_code=code, delay=code)
    assert len(ladder.explain(TaskFailure.of(SystemExit(999))).steps) == 1000
    assert outcome(ladder.evaluate(SystemExit(999), 1, 3)) == (
        "retry",
        timedelta(seconds=999),
        "retry_on(delay=999, exit_code=999): matched SystemExit (after 999 rungs: no match)",
    )
    assert pickle.loads(pickle.dumps(ladder)) == ladder == eval(f"or_else({repr(ladder).replace('|', ',')})")


def test_a_layer_cannot_be_changed_and_hashes_by_its_settings():
    for change in (partial(setattr, RETRY, "decision", None), partial(delattr, RETRY, "decision")):
        with pytest.raises(FrozenInstanceError, match="'decision'"):
            change()
    assert len({hash(retry_on(OSError, delay=delay)) for delay in (1, 2, 1)}) == 2
    assert len({lift(Answers(1)), lift(Answers(1)), lift(Answers(2)), lift(Answers([1])), RETRY}) == 4


@pytest.mark.parametrize(
    "error", [RuntimeError(), SystemExit(1), AirflowTaskTimeout(), asyncio.CancelledError(), RecursionError()]
)
@pytest.mark.parametrize("wrap", [lift, lambda rung: with_timeout(rung, 60), lambda rung: when(rung, RETRY)])
def test_a_crash_is_a_traced_and_logged_abstention(error, wrap, caplog):
    def broken(failure):
        raise error

    trace = (ladder := wrap(broken) | always(Decision.fail())).explain(FAILURE)
    assert trace.decision == Some(Decision.fail())
    assert trace.steps[0].outcome == "crashed"
    ladder.evaluate(OSError(), 1, 3)
    (warning,) = (line for line in caplog.messages if "crashed" in line and "Retry ladder" not in line)
    assert f"crashed, {type(error).__name__} at test_combinators.py:" in warning


def test_ctrl_c_is_not_swallowed():
    def interrupted(failure):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lift(interrupted).evaluate(ValueError(), 1, 3)


@pytest.mark.parametrize("answer", [True, "retry", 5, Some(None), Some("fail"), RetryDecision.fail()])
def test_a_function_that_returns_something_else_has_crashed(answer):
    trace = lift(lambda failure: answer).explain(FAILURE)
    assert (trace.outcome, trace.decision) == ("crashed", Nothing)
    assert "expected Some(Decision) or Nothing" in trace.why


def test_a_decorated_function_pickles():
    ladder = retry_on(OSError) | decorated
    assert pickle.loads(pickle.dumps(ladder)) == ladder


def test_a_ladder_around_a_lock_survives_a_deep_copy():
    ladder = Answers(threading.Lock()) | RETRY
    assert copy.deepcopy({"retry_policy": ladder}) == {"retry_policy": ladder}


def test_airflows_own_policies_compare_by_configuration():
    def build(cls):
        return lift(ChainRetryPolicy([ExceptionRetryPolicy([RetryRule(cls)])]))

    assert build(KeyError) == build(KeyError) == pickle.loads(pickle.dumps(build(KeyError)))
    assert build(KeyError) != build(OSError)
    assert lift(Answers([1])) not in (lift(Answers((1,))), lift(Answers([1, 2])))
    assert repr(build(KeyError)) == "lift(ChainRetryPolicy(...))"


def test_a_ladder_goes_into_airflows_chain():
    chain = ChainRetryPolicy([fail_on(KeyError), RETRY])
    assert chain.evaluate(ValueError(), 1, 3).retry_delay == timedelta(seconds=10)


def test_a_foreign_policy_gets_the_real_exception_and_context():
    policy, error, task = Answers(RetryDecision(reason="not mine")), KeyError("k"), context()
    assert "not mine" in lift(policy).evaluate(error, 2, 5, task).reason
    assert policy.asked == (error, 2, 5, task)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (RetryDecision.retry(30), ("retry", timedelta(seconds=30))),  # as an int it would fail the task
        (RetryDecision.retry(timedelta(seconds=10**12)), ("retry", timedelta(days=365))),
        (RetryDecision.retry(timedelta(seconds=-1)), ("default", None)),
        (RetryDecision("fail"), ("default", None)),
        (None, ("default", None)),
    ],
)
def test_evaluate_is_valid_whatever_a_foreign_policy_answers(answer, expected):
    assert outcome(lift(Answers(answer)).evaluate(ValueError(), 1, 3))[:2] == expected


def test_evaluate_survives_bad_arguments():
    assert RETRY.evaluate("not an exception", 1, 3).action is RetryAction.DEFAULT
    assert RETRY.evaluate(ValueError(), 1, 3, {"ti": 7, "task": None}).action is RetryAction.RETRY


def test_when_asks_only_if_the_predicate_holds():
    ladder = when(lambda failure: failure.try_number > 2, RETRY)
    assert ladder.explain(TaskFailure.of(KeyError(), 2)).outcome == "skipped"
    assert decided(ladder, KeyError(), 3) == Decision.retry(10)


def test_any_function_can_be_a_gate():
    def retries_only(decision):
        return Some(decision) if decision.should_retry else Nothing

    assert gated_by(RETRY, retries_only)(FAILURE) == RETRY(FAILURE)
    assert gated_by(decorated, retries_only).explain(FAILURE).why == "retries_only refused to fail"
    assert gated_by(RETRY, crash).explain(FAILURE).outcome == "crashed"
    assert gated_by(RETRY, lambda decision: Decision.retry(1))(FAILURE) == Some(Decision.retry(1))


@pytest.mark.parametrize(
    ("decision", "passes"),
    [
        (Decision.retry(confidence=0.6), True),
        (Decision.retry(confidence=0.59), False),
        (Decision.fail(confidence=0.89), False),
        (Decision.fail(confidence=0.9), True),
        (Decision.fail(category="auth", confidence=0.3), True),
        (Decision.fail(category="auth", confidence=0.29), False),
        (Decision.retry(), False),
    ],
)
def test_the_confidence_bar_is_the_categorys_then_the_actions(decision, passes):
    gate = confidence_gate(0.6, fail=0.9, per_category={"auth": 0.3})
    assert gate(decision) == (Some(decision) if passes else Nothing)


def test_work_left_behind_by_a_timeout_starts_no_further_rung():
    release, threads, asked = threading.Event(), [], []

    def stuck(failure):
        threads.append(threading.current_thread())
        release.wait()

    trace = or_else(stuck, asked.append).with_timeout(timedelta(seconds=0.3)).explain(FAILURE)
    release.set()
    threads[0].join()
    assert (trace.outcome, trace.why, asked) == ("timed out", "no answer within 0.3s", [])
    assert threads[0].daemon


def test_a_timeout_keeps_the_callers_context_variables():
    variable = contextvars.ContextVar("variable")
    variable.set("inherited")
    assert (
        with_timeout(lambda failure: Decision.fail(variable.get()), 60)(FAILURE).unwrap().reason
        == "inherited"
    )


def delay(layer, error=None, try_number=1, **task):
    return decided(layer, error or KeyError(), try_number, 9, context(**task)).delay.total_seconds()


def test_backoff_grows_up_to_the_cap():
    ladder = with_backoff(RETRY, factor=3, jitter=0, cap=100)
    assert [delay(ladder, try_number=n) for n in (1, 2, 3, 4, 10**6)] == [10, 30, 90, 100, 100]
    assert delay(ladder, try_number=4, max_retry_delay=timedelta(seconds=45)) == 45


def test_jitter_spreads_task_instances_repeatably():
    delays = [delay(with_backoff(RETRY), map_index=index) for index in range(100)]
    assert delays == [delay(with_backoff(RETRY), map_index=index) for index in range(100)]
    assert len(set(delays)) == 100
    assert 10 <= min(delays) < 10.25 < 12.25 < max(delays) <= 12.5


@pytest.mark.parametrize("inner", [RETRY, always(Decision.retry())])
def test_backoff_is_never_earlier_than_retry_after_within_the_cap(inner):
    throttled = OSError("HTTP 429, Retry-After: 120")
    assert all(120 <= delay(with_backoff(inner), throttled, map_index=i) <= 150 for i in range(20))
    assert delay(with_backoff(inner, cap=60), throttled) == 60


@pytest.mark.parametrize("decision", [Decision.fail("no"), Decision.retry(), Decision.retry(0)])
def test_backoff_leaves_alone_what_has_no_delay_to_grow(decision):
    assert decided(with_backoff(always(decision)), KeyError(), 5000) == decision


@pytest.mark.parametrize(
    "ladder", [with_backoff(RETRY), gated_by(RETRY, lambda decision: Decision.fail("changed")), RETRY | crash]
)
def test_a_layer_that_changes_or_passes_on_a_decision_keeps_the_step_that_made_it(ladder):
    trace = ladder.explain(FAILURE)
    assert trace.steps == (RETRY.explain(FAILURE),)
    assert str(trace).count("changed") == (trace.decision.unwrap().reason == "changed")


def test_an_inner_timeout_cannot_outlast_the_outer():
    seen = []
    with_timeout(with_timeout(lambda failure: seen.append(scope().deadline), 3600), 60)(FAILURE)
    assert 0 < seen[0].seconds_left() <= 60


def test_a_subclass_with_its_own_evaluate_is_asked_through_it():
    class Cautious(LLMRetryPolicy):
        def evaluate(self, exception, try_number, max_tries, context=None):
            return RetryDecision.fail("mine")

    assert decided(Cautious("absent") | RETRY, KeyError()) == Decision.fail("mine")


def test_replacing_a_misspelt_setting_is_refused():
    assert replace(confidence_gate(0.5), bar=0.9).bar == 0.9
    with pytest.raises(TypeError, match="'barr'"):
        replace(confidence_gate(0.5), barr=0.9)


@pytest.mark.parametrize(("values", "named"), [((), {}), ((1, 2), {}), ((1,), {"decision": 2})])
def test_a_node_refuses_missing_extra_and_repeated_arguments(values, named):
    with pytest.raises(TypeError, match="Always takes"):
        type(RETRY)(*values, **named)
