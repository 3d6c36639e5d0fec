"""No combinator undoes a limit that stands inside it."""

import threading
from datetime import timedelta
from functools import partial, reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GUESSING
from timelines import REFUSED, actions, asking_to_wait, delays

from retry_ladder import (
    Decision,
    LocalStore,
    TaskFailure,
    always,
    at_most,
    cached,
    confidence_gate,
    confirmed,
    default_ladder,
    fail_on,
    gated_by,
    keep_schedule,
    keep_window,
    needs_proof,
    signals,
    spot_check,
    switchable,
    unless_late,
    until,
    when,
    with_backoff,
    with_breaker,
    with_early_try,
    with_timeout,
    without_using_retries,
)
from retry_ladder._runtime import evaluation, time_allowed
from retry_ladder.testing import simulate

WRAPPERS = [
    cached,
    confirmed,
    keep_schedule,
    keep_window,
    needs_proof,
    unless_late,
    with_backoff,
    with_breaker,
    with_early_try,
    without_using_retries,
    partial(without_using_retries, max_reschedules=2),
    partial(gated_by, gate=confidence_gate(0.5, fail=0.9)),
    partial(spot_check, share=1),
    partial(with_timeout, limit=600),
    partial(at_most, retries=5),
    partial(until, limit=7200),
]
AROUND = st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3)
RETRY = st.sampled_from(
    [
        *(always(Decision.retry(delay, confidence=0.7)) for delay in (None, 10, 500)),
        always(Decision.reschedule(10, max_reschedules=2, confidence=0.7)),
        with_early_try(always(Decision.retry(confidence=0.7))),
    ]
)
ERRORS = st.sampled_from([REFUSED, FileNotFoundError(2, "No such file", "a.csv"), asking_to_wait(100)])
OWN = st.sampled_from([30, 300, 3600])


def wrapped(layer, wrappers):
    return reduce(lambda inner, wrap: wrap(inner), wrappers, layer)


@settings(max_examples=150)
@given(RETRY, AROUND, ERRORS, OWN, st.integers(0, 2))
def test_a_count_holds(layer, wrappers, error, own, count):
    tries = simulate(wrapped(at_most(layer, count), wrappers), error, 6, retry_delay=own).tries
    assert len(tries) <= count + 1


@settings(max_examples=150)
@given(RETRY, AROUND, ERRORS, OWN)
def test_a_time_limit_holds(layer, wrappers, error, own):
    tries = simulate(wrapped(until(layer, 600), wrappers), error, 6, retry_delay=own).tries
    assert tries[-1].start <= timedelta(seconds=600)


def test_the_limits_are_reached_and_not_only_kept():
    assert actions(confirmed(at_most(signals(), 1)), REFUSED) == "retry fail"
    assert delays(keep_window(until(signals(), 600)), REFUSED, 2, retry_delay=450) == [10, 590]


@pytest.mark.parametrize("ladder", [default_ladder(), GUESSING])
@pytest.mark.parametrize("error", [REFUSED, asking_to_wait(60)])
def test_backoff_does_not_cut_the_tasks_window_short(ladder, error):
    assert sum(delays(with_backoff(ladder), error, 3, retry_delay=7200)) >= 6 * 3600


@pytest.mark.parametrize("ladder", [default_ladder(), GUESSING])
def test_two_hours_are_given_to_a_task_with_two_retries_of_an_hour(ladder):
    limited = until(ladder | always(Decision.retry()), timedelta(hours=2))
    assert simulate(limited, REFUSED, 2, retry_delay=3600).tries[-1].start == timedelta(hours=2)


def test_a_limit_counts_only_what_is_left_of_a_delay():
    limited = until(default_ladder() | always(Decision.retry()), 3610)
    assert simulate(limited, [REFUSED, KeyError("id")], retry_delay=3600).tries[-1].start.seconds == 3600


def test_backoff_does_not_come_back_before_a_server_allows():
    assert delays(with_backoff(default_ladder()), asking_to_wait(7200), 1) == [7200]


def test_a_cache_does_not_answer_for_a_switch(monkeypatch, tmp_path):
    ladder, found = cached(switchable(signals()), store=LocalStore(tmp_path / "store.db")), []
    for mode in ("shadow", "live", "off", "live"):
        monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", mode)
        found.append(bool(ladder(TaskFailure.of(REFUSED))))
    assert found == [False, True, False, True]


@pytest.mark.parametrize(
    "hung",
    [
        lambda wait: wait,
        lambda wait: when(wait, signals()),
        lambda wait: gated_by(signals(), wait),
        lambda wait: until(signals(), wait),
        lambda wait: with_timeout(wait, 0.1),
    ],
)
def test_one_deadline_covers_the_authors_code_and_leaves_the_rules_after_it(hung, monkeypatch):
    monkeypatch.setattr(evaluation, "LONGEST_DECISION", timedelta(seconds=0.05))
    never = threading.Event()
    answer = (hung(lambda _: never.wait(600)) | fail_on(OSError)).evaluate(REFUSED, 1, 3)
    never.set()
    assert (answer.action.value, "timed out" in answer.reason) == ("fail", True)


def test_the_whole_decision_fits_airflows_minute_unless_the_author_grants_more():
    assert default_ladder("model")._facts().longest_wait == 45
    assert time_allowed(default_ladder("a") | default_ladder("b")) == timedelta(seconds=45)
    assert time_allowed(with_timeout(signals(), 120)) == timedelta(seconds=125)
