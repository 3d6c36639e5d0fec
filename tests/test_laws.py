"""The laws hold on decisions, for generated ladders. The non-laws are pinned by counterexample."""

import copy
import pickle
import threading
from datetime import timedelta

import strategies
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryPolicy, RetryRule
from airflow.sdk.log import mask_secret
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import bars, failures, ladders, ladders_without_redactors, redactors, truncators
from support import FAILURE, caused, public_names, recording_model

from retry_ladder import (
    Decision,
    Nothing,
    Some,
    TaskFailure,
    abstain,
    always,
    confidence_gate,
    gated_by,
    llm,
    redactor,
    rules,
    truncator,
    with_timeout,
)

preparer_triples = st.one_of(
    st.tuples(redactors, redactors, redactors | truncators),
    st.tuples(redactors | truncators, truncators, truncators),
)


@given(ladders, ladders, failures)
def test_the_first_decision_wins(a, b, failure):
    assert (a | b)(failure) == a(failure).lash(lambda _: b(failure))


@given(ladders, ladders, ladders, failures)
def test_or_is_associative(a, b, c, failure):
    assert (a | b) | c == a | (b | c)
    # Wrapped, so that flattening cannot make the two sides the same object.
    assert (with_timeout(a | b, 60) | c)(failure) == (a | with_timeout(b | c, 60))(failure)


@given(ladders, failures)
def test_or_is_idempotent(a, failure):
    assert (a | a)(failure) == a(failure)


@given(ladders)
def test_abstain_is_the_identity(a):
    assert abstain | a == a == a | abstain
    assert abstain(FAILURE) == Nothing


@given(ladders, failures)
def test_a_later_rung_runs_only_if_nothing_was_decided(a, failure):
    asked = []
    (a | asked.append)(failure)
    assert bool(asked) == (a(failure) == Nothing)


@given(preparer_triples, ladders_without_redactors, failures)
def test_preparing_is_associative(preparers, a, failure):
    p, q, r = preparers
    assert (p >> q) >> r == p >> (q >> r)
    assert ((p >> q) >> a)(failure) == p(failure, lambda prepared: q(prepared, a))
    assert (p >> q) >> a == p >> (q >> a)


@given(redactors | truncators, ladders_without_redactors, ladders_without_redactors, failures)
def test_preparing_distributes_over_or(p, a, b, failure):
    assert (p >> (a | b))(failure) == (p >> a | p >> b)(failure)


@given(ladders, bars, bars, failures)
def test_stacked_gates_equal_the_higher_bar(a, one, other, failure):
    stacked = a.gated_by(confidence_gate(one)).gated_by(confidence_gate(other))
    assert stacked(failure) == a.gated_by(confidence_gate(max(one, other)))(failure)


@given(ladders, failures)
def test_the_three_entry_points_agree(a, failure):
    decision = a(failure)
    assert a.explain(failure).decision == decision
    answer = a.evaluate(failure.exception, failure.try_number, failure.max_tries, failure.context)
    expected = decision.map(lambda d: ("retry" if d.should_retry else "fail", d.delay))
    action = answer.action.value.replace("reschedule", "retry")
    assert (action, answer.retry_delay) == expected.value_or(("default", None))
    assert 0 < len(answer.reason) <= 500


@given(ladders, failures)
def test_a_ladder_is_plain_data(a, failure):
    names = {**public_names(), **vars(strategies), "upper": str.upper, "swapcase": str.swapcase}
    for twin in (copy.deepcopy(a), pickle.loads(pickle.dumps(a)), eval(repr(a), names)):
        assert twin == a
        assert hash(twin) == hash(a)
        assert twin(failure) == a(failure)
    assert a
    assert isinstance(a, RetryPolicy)


@given(st.lists(strategies.retry_rules, max_size=4), strategies.exceptions)
def test_rules_mean_what_they_mean_to_airflow(some, exception):
    theirs = ExceptionRetryPolicy(some).evaluate(exception, 1, 3)
    expected = {
        "retry": Some(Decision.retry(theirs.retry_delay, theirs.reason)),
        "reschedule": Some(Decision.reschedule(theirs.retry_delay, theirs.reason, max_reschedules=3)),
        "fail": Some(Decision.fail(theirs.reason)),
        "default": Nothing,
    }[theirs.action.value]
    assert rules(*some)(TaskFailure.of(exception)) == expected
    assert (redactor() >> rules(*some))(TaskFailure.of(exception)) == expected


secrets = st.text(st.characters(min_codepoint=33, max_codepoint=300), min_size=1, max_size=12).map(
    "Zq9-{}-7x".format
)


@settings(max_examples=40)
@given(secrets, secrets, st.integers(1, 60), st.booleans(), st.booleans())
def test_a_secret_makes_no_difference_to_the_prompt(one, other, limit, explicit, with_traceback):
    assume(one != other)
    model, prompts = recording_model()
    preparer = redactor() >> truncator(limit) if explicit else truncator(limit)
    ladder = preparer >> llm(model=model, include_traceback=with_traceback)
    for secret in (one, other):
        mask_secret(secret)
        ladder(TaskFailure.of(caused(RuntimeError(f"login with {secret} failed"), OSError(secret))))
    assert len(prompts) == 2
    assert prompts[0] == prompts[1]


def test_or_is_not_commutative():
    retry, fail = always(Decision.retry()), always(Decision.fail())
    assert (retry | fail)(FAILURE) != (fail | retry)(FAILURE)


@given(bars, bars, bars)
def test_a_gate_distributes_over_or_except_when_it_vetoes_the_first_and_passes_the_second(bar, first, second):
    a, b, gate = (
        always(Decision.fail(confidence=first)),
        always(Decision.retry(confidence=second)),
        confidence_gate(bar),
    )
    differ = gated_by(a | b, gate)(FAILURE) != (gated_by(a, gate) | gated_by(b, gate))(FAILURE)
    assert differ == (first < bar <= second)


def test_a_timeout_does_not_distribute_over_or():
    release, floor = threading.Event(), always(Decision.retry())

    def stuck(failure):
        release.wait()

    assert with_timeout(stuck | floor, 0.05)(FAILURE) == Nothing
    assert (with_timeout(stuck, 0.05) | with_timeout(floor, 60))(FAILURE) == Some(Decision.retry())
    release.set()


def test_rules_do_not_split_because_a_default_rule_shadows_later_ones():
    default = RetryRule(KeyError, RetryAction.DEFAULT)
    broad = RetryRule(Exception, retry_delay=timedelta(seconds=5))
    failure = TaskFailure.of(KeyError())
    assert rules(default, broad)(failure) == Nothing
    assert (rules(default) | rules(broad))(failure).unwrap().should_retry
