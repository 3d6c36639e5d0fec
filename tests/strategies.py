"""Wider ladders than the kit generates: with rules, crashes and every preparer."""

from datetime import timedelta

from airflow.sdk import RetryAction, RetryRule
from hypothesis import strategies as st
from support import crash

from retry_ladder import (
    Decision,
    Nothing,
    Some,
    abstain,
    always,
    cached,
    confidence_gate,
    fail_on,
    gated_by,
    lift,
    or_else,
    redactor,
    retry_on,
    rules,
    shadow,
    signals,
    testing,
    truncator,
    when,
    with_backoff,
    with_breaker,
    with_budget,
    with_timeout,
)


def on_first_try(failure):
    return failure.try_number == 1


def echo(failure):
    """Shows what a layer saw, so that a law can tell preparers apart."""
    return Some(Decision.retry(reason=failure.message, confidence=0.7)) if failure.message else Nothing


types = st.sampled_from([ValueError, KeyError, OSError, ConnectionResetError, PermissionError, SystemExit])
bars = st.sampled_from([0, 0.3, 0.5, 0.7, 0.9, 1])
delays = st.none() | st.integers(0, 600)
failures, decisions = testing.failures(), testing.decisions()
exceptions = failures.map(lambda failure: failure.exception)


def _rule(action, **fields):
    bound = {"max_reschedules": 3} if action.name == "RESCHEDULE" else {}  # since Airflow 3.4
    return RetryRule(action=action, **fields, **bound)


retry_rules = st.builds(
    _rule,
    exception=types | st.lists(types, min_size=1, max_size=2) | st.just("builtins.LookupError"),
    action=st.sampled_from(RetryAction),
    retry_delay=st.none() | st.just(timedelta(seconds=5)),
    reason=st.none() | st.just("by rule"),
    match_subclasses=st.booleans(),
)
gates = st.builds(confidence_gate, bars, st.none() | bars)
redactors = st.sampled_from([redactor(), redactor(builtin=False)]) | st.builds(
    redactor, st.sampled_from([str.upper, str.swapcase])
)
truncators = st.builds(truncator, st.integers(1, 20))

rungs = st.one_of(
    st.sampled_from([abstain, signals(), lift(crash), lift(echo)]),
    st.builds(always, decisions),
    st.builds(retry_on, types, delay=delays, matching=st.sampled_from([None, r"\d"])),
    st.builds(fail_on, types, exit_code=st.sampled_from([None, 127, [1, 127]])),
    st.lists(retry_rules, max_size=3).map(lambda some: rules(*some)),
)


def _ladders(preparers):
    return st.recursive(
        rungs,
        lambda inner: st.one_of(
            st.lists(inner, max_size=3).map(lambda some: or_else(*some)),
            st.builds(gated_by, inner, gates),
            st.builds(with_timeout, inner, st.just(60)),
            st.builds(shadow, inner),
            st.builds(cached, inner, st.just(1e-6)),
            st.builds(with_breaker, inner, st.just(10**6)),
            st.builds(with_budget, inner, st.just(10**6), st.just(1)),
            st.builds(when, st.just(on_first_try), inner),
            st.builds(with_backoff, inner, factor=st.sampled_from([1, 2]), cap=st.sampled_from([60, 3600])),
            st.builds(lambda preparer, layer: preparer >> layer, preparers, inner),
        ),
        max_leaves=6,
    )


ladders_without_redactors = _ladders(truncators)
ladders = _ladders(redactors) | ladders_without_redactors
