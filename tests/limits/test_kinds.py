"""What `confirmed`, `is_certain` and `unless_late` do on the first try, and when an error comes back."""

from dataclasses import replace
from pathlib import Path

import pytest
from support import GUESSING
from timelines import OPAQUE, REFUSED, actions, delays

from retry_ladder import Decision, TaskFailure, always, confirmed, signals, unless_late


def each(kind):
    """One error a line, with `\\n` for a line break."""
    lines = (Path(__file__).parent / "kinds" / f"{kind}.txt").read_text().splitlines()
    return pytest.mark.parametrize("error", [line.replace("\\n", "\n") for line in lines])


@each("certain")
def test_a_certain_failure_is_failed_at_once(error):
    assert actions(GUESSING, error) == "fail"


@each("doubtful")
def test_a_doubtful_one_gets_one_more_try_after_the_tasks_own_delay(error):
    assert actions(GUESSING, error) == "retry fail"
    assert delays(GUESSING, error, retry_delay=77) == [77]


@each("late")
def test_input_that_may_be_late_is_left_to_the_task(error):
    assert actions(GUESSING, error, 2) == "default default default"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Compilation Error in model items (models/items.sql)\n  'dbt_util' is undefined", "fail"),
        (
            'Database Error in model items (models/items.sql)\n  relation "raw.items" does not exist',
            "retry fail",
        ),
        ("cp: cannot stat 'incoming/items.csv': No such file or directory", "default default default"),
    ],
)
def test_a_jobs_output_is_sorted_in_the_same_way(output, expected):
    assert actions(GUESSING, replace(TaskFailure.from_text(OPAQUE), output=output), 2) == expected


def test_a_group_is_certain_only_if_every_member_is():
    bug = NameError("name 'rows' is not defined")
    assert actions(GUESSING, ExceptionGroup("jobs", [bug, bug])) == "fail"
    assert actions(GUESSING, ExceptionGroup("jobs", [bug, KeyError("results")])).startswith("retry")


def test_only_look_alikes_in_a_row_confirm():
    missing = [f"HTTPError: 404 Client Error: Not Found for url: https://h/orders/{n}" for n in (1, 2)]
    assert actions(GUESSING, missing) == "retry fail"
    assert actions(GUESSING, [missing[0], REFUSED, missing[0]]) == "retry retry retry success"
    assert actions(GUESSING, [missing[0], KeyError("results")]) == "retry retry success"


@pytest.mark.parametrize("times", [1, 2, 4])
def test_confirmed_takes_as_many_tries_as_it_is_told(times):
    assert actions(confirmed(always(Decision.fail()), times), REFUSED) == "retry " * (times - 1) + "fail"


def test_the_rungs_alone_still_fail_at_first_sight():
    assert actions(signals(), "HTTPError: 404 Client Error: Not Found") == "fail"
    assert actions(signals(), FileNotFoundError(2, "No such file or directory", "a.csv")) == "fail"


def test_unless_late_passes_a_retry_on():
    assert actions(unless_late(always(Decision.retry())), [FileNotFoundError()]) == "retry success"


@pytest.mark.parametrize(
    "bug",
    [NameError("name 'reply' is not defined"), AttributeError("'Client' object has no attribute 'link'")],
)
def test_a_bug_that_follows_a_swallowed_outage_is_not_failed_at_once(bug):
    failure = replace(TaskFailure.of(bug), output="ERROR ConnectionError: Connection refused")
    assert not actions(GUESSING, failure).startswith("fail")
