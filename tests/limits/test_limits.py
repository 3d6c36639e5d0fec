"""`at_most`, `until` and `without_using_retries`, and their laws."""

import pickle
from datetime import UTC, datetime, time, timedelta
from functools import partial

import pytest
from airflow.sdk import RetryAction
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import GUESSING
from timelines import KILLED, OPAQUE, REFUSED, THROTTLED, Task, actions, asking_to_wait

from retry_ladder import (
    Decision,
    TaskFailure,
    always,
    at_most,
    confirmed,
    default_ladder,
    fail_on,
    keep_schedule,
    keep_window,
    needs_proof,
    redactor,
    retry_on,
    signals,
    spot_check,
    switchable,
    unless_late,
    until,
    when,
    with_early_try,
    without_using_retries,
)
from retry_ladder.testing import check_laws, failures, ladders, simulate

RETRY = always(Decision.retry(600))
on_34 = pytest.mark.skipif(not hasattr(RetryAction, "RESCHEDULE"), reason="RESCHEDULE came with Airflow 3.4")


def at_six(failure):
    return failure.failed_at.replace(hour=6, minute=0, second=0)


def test_listed_categories_have_counts_of_their_own():
    ladder = at_most(default_ladder() | always(Decision.retry()), 2, per_category={"rate_limit": 10})
    assert actions(ladder, THROTTLED, 20) == "retry " * 10 + "fail"
    assert actions(ladder, [REFUSED, THROTTLED, OPAQUE, THROTTLED, REFUSED], 20) == "retry " * 4 + "fail"


def test_the_count_goes_on_past_another_error():
    ladder = at_most(retry_on(exit_code=137), 1) | default_ladder()
    assert actions(ladder, [KILLED, REFUSED, KILLED]) == "retry retry fail"
    assert "its limit of 1 retry is used up" in str(simulate(ladder, KILLED).tries[-1].trace)


def test_two_limits_that_print_alike_count_apart():
    one, other = (at_most(when(lambda f, kind=kind: f.exception_type == kind, RETRY), 1) for kind in "AB")
    errors = [TaskFailure(exception_type=kind, message="") for kind in "ABA"]
    assert actions(one | other, errors) == "retry retry fail"


def test_so_do_two_that_are_hidden_in_a_function():
    one = at_most(lambda f: RETRY(f) if f.exception_type == "KeyError" else None, 1)
    other = at_most(lambda f: RETRY(f), 1)
    assert actions(lambda f: (one | other)(f), [KeyError(), REFUSED, REFUSED]) == "retry retry fail"


def test_a_limit_of_none_fails_at_once_and_leaves_abstentions_alone():
    assert actions(at_most(signals(), 0), [OPAQUE, REFUSED]) == "default fail"


def test_a_duration_runs_from_the_first_failure_whoever_decided_that():
    ladder = retry_on(KeyError, delay=3000) | until(RETRY, 3600)
    assert actions(ladder, [KeyError(), REFUSED, REFUSED]) == "retry retry fail"


def test_the_tasks_own_delay_counts_too():
    assert actions(until(retry_on(OSError), 3600), REFUSED, retry_delay=1500) == "retry retry fail"


def test_a_function_gives_a_time():
    last = simulate(until(retry_on(OSError, delay=1200), at_six), REFUSED, 30).tries[-1]
    assert (last.action, last.start) == ("fail", timedelta(hours=6))
    assert last.trace.decision.unwrap().reason.endswith("would start after 2026-01-01 06:00:00 UTC")


@pytest.mark.parametrize("layer", [signals(), default_ladder()])
def test_a_server_that_asks_for_a_longer_wait_is_given_up_on(layer):
    assert actions(until(layer, 7200), asking_to_wait(3 * 3600)) == "fail"
    assert actions(until(layer, 7200), [asking_to_wait(3000)]) == "retry success"


def test_a_time_with_no_zone_fails_nothing():
    trace = until(RETRY, lambda failure: datetime(2020, 1, 1)).explain(TaskFailure.of(REFUSED))
    assert (trace.outcome, "with a time zone" in trace.why) == ("crashed", True)


def test_a_clear_starts_the_counts_again():
    task, ladder = Task(5), at_most(RETRY, 1)
    assert [task.fails(ladder, REFUSED).action.value for _ in range(2)] == ["retry", "fail"]
    task.is_cleared()
    assert [task.fails(ladder, REFUSED).action.value for _ in range(2)] == ["retry", "fail"]


def test_they_count_beneath_a_redactor():
    assert actions(redactor() >> until(at_most(RETRY, 2), 7200), REFUSED) == "retry retry fail"


def test_retries_become_reschedules_and_the_rest_stays():
    ladder = without_using_retries(fail_on(KeyError) | retry_on(OSError, delay=5), max_reschedules=3)
    decision = ladder(TaskFailure.of(REFUSED)).unwrap()
    assert (decision.delay.seconds, decision.max_reschedules, decision.reschedule_timeout) == (5, 3, None)
    assert not ladder(TaskFailure.of(KeyError())).unwrap().should_retry
    assert not ladder(TaskFailure.of(ValueError()))
    assert without_using_retries(RETRY)(TaskFailure.of(REFUSED)).unwrap().reschedule_timeout.days == 1


@on_34
def test_a_late_file_is_awaited_until_six_with_no_retries():
    ladder = without_using_retries(until(retry_on(FileNotFoundError, delay=1200), at_six))
    assert actions(ladder, FileNotFoundError(), 0) == "reschedule " * 18 + "fail"


@on_34
def test_reschedules_are_counted_as_sightings_and_against_a_limit():
    assert actions(without_using_retries(at_most(RETRY, 2)), REFUSED) == "reschedule reschedule fail"
    assert actions(without_using_retries(GUESSING), KeyError("results")) == "reschedule fail"
    apart = [KeyError("results"), REFUSED, KeyError("results")]
    assert actions(without_using_retries(GUESSING), apart) == "reschedule " * 3 + "success"


TRIES = st.lists(failures(), min_size=4, max_size=4)


def is_early(decision):
    return decision._terms.is_pinned


def decided(timeline):
    return [one for one in timeline.tries if one.action in ("retry", "reschedule")]


def retries_asked_for(timeline):
    """A reschedule counts even if it is past its own bound, and so is not applied."""
    return sum(
        one.trace.decision.unwrap().should_retry for one in timeline.tries if one.trace and one.trace.decision
    )


@settings(max_examples=40)
@given(ladders(), TRIES, st.integers(0, 3))
def test_at_most_is_the_ladder_cut_off_at_its_count(ladder, errors, count):
    free, limited = (simulate(one, errors, 9) for one in (ladder, at_most(ladder, count)))
    assume(not any(one.trace and one.trace.decision.map(is_early).value_or(False) for one in free.tries))
    assert retries_asked_for(limited) == min(count, retries_asked_for(free))
    assert limited.delays == free.delays[: len(limited.delays)]


@settings(max_examples=40)
@given(ladders(), TRIES, st.integers(1, 4000))
def test_no_retry_of_untils_layer_starts_after_the_limit(ladder, errors, limit):
    free, limited = (simulate(one, errors, 9) for one in (ladder, until(ladder, limit)))
    assert all((one.start + one.delay).total_seconds() <= limit for one in decided(limited))
    if "keep_window" not in repr(ladder):  # whose last try is brought forward to the limit
        assert limited.delays == free.delays[: len(limited.delays)]


@settings(max_examples=40)
@given(ladders(), failures())
def test_confirmed_doubts_each_fail_but_a_limits_and_changes_nothing_else(ladder, failure):
    free, doubted = (simulate(one, [failure]).tries[0] for one in (ladder, confirmed(ladder)))
    if free.trace and free.action == "fail" and not free.trace.decision.unwrap()._terms.is_final:
        assert (doubted.action, doubted.delay) == ("retry", timedelta(minutes=5))
    else:
        assert (doubted.action, doubted.delay) == (free.action, free.delay)


COMBINATORS = [
    keep_window,
    keep_schedule,
    needs_proof,
    with_early_try,
    confirmed,
    unless_late,
    spot_check,
    without_using_retries,
    partial(switchable, variable="other"),
    partial(at_most, retries=1, per_category={"network": 3}),
    partial(until, limit=timedelta(hours=2)),
]


@pytest.mark.parametrize("combinator", COMBINATORS)
def test_each_keeps_the_laws_and_pickles(combinator):
    check_laws(combinator, examples=8)
    assert pickle.loads(pickle.dumps(combinator(signals()))) == combinator(signals())


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: at_most(RETRY, -1), "0 or more"),
        (lambda: at_most(RETRY, 1, {"network": "3"}), r"per_category\['network'\] must be a whole number"),
        (lambda: at_most(RETRY, 1, ["network"]), "must map the names"),
        (lambda: until(RETRY, 0), "more than 0"),
        (lambda: until(RETRY, time(6)), "pass a function"),
        (lambda: until(RETRY, datetime.now(UTC)), "pass a function"),
        (lambda: until(RETRY, lambda: 0), "of the failure"),
        (lambda: confirmed(RETRY, 0), "times must be positive"),
        (lambda: confirmed(RETRY, unless=True), "unless must be a function"),
        (lambda: without_using_retries(RETRY, max_reschedules=0), "max_reschedules must be positive"),
        (lambda: spot_check(RETRY, 5), "from 0 to 1"),
        (lambda: switchable(RETRY, ""), "name of an Airflow Variable"),
    ],
)
def test_a_bad_argument_is_refused_when_the_dag_is_parsed(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()
