import pytest

from retry_ladder import TaskFailure, cached, fail_on_repeat, redactor
from retry_ladder._stand_ins import TaskState
from retry_ladder.testing import check_policy, simulate


def actions(messages):
    return [one.action for one in simulate(fail_on_repeat(), map(RuntimeError, messages), retries=9).tries]


def is_failed(ladder, *arguments):
    return ladder.evaluate(OSError("no"), *arguments).action.value == "fail"


def test_it_fails_the_third_look_alike_in_a_row():
    assert actions(["job 1 died", "job 2 died", "job 3 died"]) == ["default", "default", "fail"]
    assert actions(["HTTP 500", "HTTP 500", "HTTP 503", "HTTP 500"]) == ["default"] * 4 + ["success"]


def test_a_clear_starts_the_count_again_and_a_second_look_does_not_add_to_it():
    context = {"task_state_store": TaskState()}
    tries = [(1, 5), (1, 5), (2, 5), (3, 7), (4, 7), (5, 7)]
    failed = [is_failed(fail_on_repeat(), *numbers, context) for numbers in tries]
    assert failed == [False] * 5 + [True]


def test_without_a_working_state_store_it_is_skipped():
    for context in (None, {"task_state_store": 7}):
        assert fail_on_repeat().explain(TaskFailure.of(OSError(), 2, 3, context)).outcome == "skipped"


@pytest.mark.parametrize(
    "ladder",
    [
        redactor() >> fail_on_repeat(),
        redactor() >> (lambda failure: redactor(str.upper)(failure, fail_on_repeat())),
    ],
)
def test_it_counts_beneath_a_redactor(ladder):
    assert [one.action for one in simulate(ladder, OSError("no"), 9).tries] == ["default", "default", "fail"]


def test_there_it_still_tells_errors_apart_by_what_the_redactor_withholds():
    errors = [RuntimeError("the call failed") for _ in range(3)]
    for error, code in zip(errors, "ABC", strict=True):
        error.code = code
    assert simulate(redactor() >> fail_on_repeat(), errors).succeeded


def test_one_tasks_count_is_not_cached_for_another():
    ladder, state = cached(fail_on_repeat(2)), {"task_state_store": TaskState()}
    assert [is_failed(ladder, number, 5, state) for number in (1, 2)] == [False, True]
    assert not is_failed(ladder, 2, 5, {"task_state_store": TaskState()})


def test_it_is_a_sound_policy_that_needs_at_least_two():
    check_policy(fail_on_repeat(2), examples=20)
    with pytest.raises(ValueError, match="at least 2"):
        fail_on_repeat(1)
