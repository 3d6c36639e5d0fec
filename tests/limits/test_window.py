"""`keep_window`, and what `with_backoff` does with a server's wait and at its cap."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from airflow.models.taskinstance import TaskInstance
from hypothesis import given
from hypothesis import strategies as st
from support import GUESSING
from timelines import OPAQUE, REFUSED, THROTTLED, Task, actions, asking_to_wait, delays

from retry_ladder import (
    Decision,
    TaskFailure,
    abstain,
    always,
    keep_window,
    redactor,
    retry_on,
    shadow,
    signals,
    with_backoff,
)
from retry_ladder.testing import failures, ladders, simulate

SETTINGS = st.fixed_dictionaries(
    {
        "retries": st.integers(0, 12),
        "retry_delay": st.sampled_from([0, 1, 30, 300, 1800, 4 * 3600]),
        "retry_exponential_backoff": st.sampled_from([0, 0, 1.5, 2]),
    }
)
PASSING = [
    REFUSED,
    THROTTLED,
    OPAQUE,
    asking_to_wait(2),
    "OSError: deadlock detected",
    FileNotFoundError(2, "", "a.csv"),
]
OUTAGE = st.lists(st.sampled_from(PASSING), min_size=13, max_size=13)


def last_start(ladder, errors, settings):
    return simulate(ladder, errors[: settings["retries"]], **settings).tries[-1].start.total_seconds()


@given(SETTINGS, OUTAGE, st.sampled_from([None, 1, 1.2, 5]))
def test_it_outlasts_every_outage_that_the_task_would(settings, errors, room):
    settings["max_retry_delay"] = cap = room and room * max(settings["retry_delay"], 1)
    assert last_start(GUESSING, errors, settings) >= last_start(abstain, errors, settings) - 1e-3
    assert not cap or max(delays(GUESSING, errors, **settings), default=0) <= cap


@given(ladders(), SETTINGS, st.lists(failures(), min_size=4, max_size=4))
def test_around_any_ladder_only_a_fail_ends_things_sooner(ladder, settings, errors):
    settings["retries"] = min(settings["retries"], 4)
    kept = simulate(keep_window(ladder), errors[: settings["retries"]], **settings)
    if kept.succeeded and "reschedule" not in {one.action for one in kept.tries}:
        assert kept.tries[-1].start.total_seconds() >= last_start(abstain, [OPAQUE] * 4, settings) - 1e-3


def test_a_first_retry_is_quick_and_the_last_waits_for_the_rest():
    first, *later = delays(GUESSING, REFUSED, retry_delay=1800)
    assert 10 <= first <= 12.5
    assert 5400 <= first + sum(later) <= 5400 * 1.1
    assert max(later) > 3000


def test_an_only_retry_is_the_last():
    assert 1800 <= delays(GUESSING, REFUSED, 1, retry_delay=1800)[0] <= 1980


def test_what_is_left_to_the_task_stays_so_unless_time_has_to_be_made_up():
    assert actions(GUESSING, OPAQUE, 3, retry_exponential_backoff=2) == "default " * 3 + "default"
    assert actions(GUESSING, [REFUSED, OPAQUE, OPAQUE], 3) == "retry default retry success"


def next_retry(instance):
    if not hasattr(TaskInstance, "_compute_retry_deadline"):  # Airflow 3.3
        return TaskInstance.next_retry_datetime(instance)
    failed = {"failed_try_number": instance.try_number, "failed_end_date": instance.end_date}
    return TaskInstance._compute_retry_deadline(instance, **failed)


@given(st.integers(1, 8), st.sampled_from([1, 60, 3600]), st.sampled_from([None, 600]), st.integers(1, 28))
def test_it_covers_the_jitter_of_airflows_real_exponential_delays(retries, base, cap, day):
    settings = {"retry_delay": timedelta(seconds=base), "max_retry_delay": cap and timedelta(seconds=cap)}
    settings["retry_exponential_backoff"], now = 2.0, datetime(2026, 1, day, tzinfo=UTC)
    facts = {"dag_id": "etl", "task_id": "load", "logical_date": now, "end_date": now, "state": "failed"}
    tries = (
        SimpleNamespace(
            **facts, task=SimpleNamespace(**settings), try_number=n + 1, retry_delay_override=None
        )
        for n in range(retries)
    )
    real = sum((next_retry(one) - now).total_seconds() for one in tries)
    assert sum(delays(GUESSING, REFUSED, retries, **settings)) >= real - 1e-3


def waited(task, errors, ladder):
    own = task.settings.get("retry_delay", timedelta(minutes=5))
    return sum(((task.fails(ladder, error).retry_delay or own) for error in errors), timedelta(0))


@pytest.mark.parametrize("last", [REFUSED, RuntimeError()])
def test_with_no_state_it_assumes_the_worst_of_earlier_tries(last):
    total = waited(Task(5, state=object()), [REFUSED] * 4 + [last], GUESSING)
    assert timedelta(minutes=25) <= total <= timedelta(minutes=40)


def test_a_clear_opens_a_new_window():
    task = Task(3)
    waited(task, [REFUSED] * 4, keep_window(signals()))
    task.is_cleared()
    assert task.fails(keep_window(signals()), REFUSED).retry_delay == timedelta(seconds=10)
    assert (
        timedelta(seconds=890) <= waited(task, [REFUSED] * 2, keep_window(signals())) <= timedelta(minutes=17)
    )


def test_it_works_beneath_a_redactor():
    assert sum(delays(redactor() >> keep_window(signals()), REFUSED)) >= 900


def test_a_million_retries_cost_nothing_extra():
    task = Task(10**6)
    task.number = 10**6 - 5
    assert task.fails(GUESSING, REFUSED).retry_delay < timedelta(days=1)


def test_without_the_tasks_settings_it_changes_nothing():
    assert keep_window(retry_on(OSError, delay=1))(TaskFailure.of(REFUSED, 3, 3)).unwrap().delay.seconds == 1


def test_mapped_tasks_do_not_all_come_back_at_the_end_of_their_window():
    assert len({Task(1, map_index=i).fails(GUESSING, REFUSED).retry_delay for i in range(50)}) == 50


def test_a_servers_wait_is_obeyed_on_every_try():
    assert all(600 <= delay <= 750 for delay in delays(GUESSING, asking_to_wait(600), 5))


@pytest.mark.parametrize("failure", [TaskFailure.of(REFUSED, 30, 40), asking_to_wait(3400)])
def test_tasks_still_differ_at_the_cap(failure):
    mapped = (replace(failure, map_index=index) for index in range(50))
    found = {with_backoff(signals())(one).unwrap().delay.total_seconds() for one in mapped}
    assert len(found) == 50
    assert 2880 <= min(found) < max(found) <= 3600


def test_a_fail_is_passed_on():
    assert actions(keep_window(always(Decision.fail())), REFUSED) == "fail"


def test_a_delay_that_was_only_planned_in_shadow_does_not_count():
    task = Task(3)
    total = waited(task, [OSError("HTTP 429, Retry-After: 3000")], shadow(GUESSING))
    assert total + waited(task, [REFUSED] * 2, GUESSING) >= timedelta(minutes=15)
