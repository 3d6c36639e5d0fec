"""The default's laws: it keeps the task's schedule, adds only a free try, and fails only on proof."""

import json
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from airflow.sdk import RetryAction
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import caused, while_handling
from timelines import OPAQUE, REFUSED, THROTTLED, actions, asking_to_wait, delays

import retry_ladder
from retry_ladder import Decision, TaskFailure, always, at_most, default_ladder, llm, shadow, with_backoff
from retry_ladder._airflow import own_delays
from retry_ladder._stand_ins import START, TaskState, task_context
from retry_ladder._training.examples import corpus
from retry_ladder.layers._categories import should_retry
from retry_ladder.testing import answers, failures, simulate, with_models

CAN_RESCHEDULE = hasattr(RetryAction, "RESCHEDULE")
on_34 = pytest.mark.skipif(not CAN_RESCHEDULE, reason="RESCHEDULE came with Airflow 3.4")

BUG = NameError("name 'rows' is not defined")
READ_TIMEOUT = TimeoutError("HTTPSConnectionPool(host='pay', port=443): Read timed out. (read timeout=10)")
OVER = [REFUSED, OSError("deadlock detected")]
OTHERS = [
    READ_TIMEOUT,
    ConnectionResetError(104, "Connection reset by peer"),
    KeyError("rows"),
    PermissionError("password authentication failed"),
    FileNotFoundError(2, "No such file or directory", "a.csv"),
    RuntimeError("boom"),
]
SETTINGS = st.fixed_dictionaries(
    {
        "retry_delay": st.sampled_from([300, 0, 10, 30, 60, 3600]).map(lambda s: timedelta(seconds=s)),
        "retry_exponential_backoff": st.sampled_from([0, 0, 0, 2]),
        "max_retry_delay": st.sampled_from([None, timedelta(minutes=2)]),
    }
)


class Run(NamedTuple):
    number: int
    start: float
    error: BaseException
    action: str


class Lost(TaskState):
    def get(self, key, default=None):
        return default


class Down(TaskState):
    def get(self, *args):
        raise ConnectionError("the API server is down")

    set = get


def played(ladder, errors, retries, task, took=1, cleared_after=0, state=TaskState):
    """As Airflow runs a task whose nth run raises the nth error, and which may have been cleared before."""
    runs, store, now = [], state(), 0.0
    number, most, rescheduled = cleared_after + 1, cleared_after + retries, 0
    while True:
        context = {**task_context(number, most, start=START + timedelta(seconds=now), **task)}
        context |= {"task_state_store": store, "task_reschedule_count": rescheduled}
        context["task"].retries, error = retries, errors[len(runs) % len(errors)]
        with patch("retry_ladder._task_failure.utc_now", return_value=START + timedelta(seconds=now + took)):
            answer = ladder.evaluate(error, number, most, context)
        runs.append(Run(number, now, error, action := answer.action.value))
        if action == "fail" or (number > most and action != "reschedule"):
            return runs
        own = own_delays(context).least(number)
        now += took + (own if answer.retry_delay is None else answer.retry_delay.total_seconds())
        number, rescheduled = (number, rescheduled + 1) if action == "reschedule" else (number + 1, 0)


def first_runs(runs):
    return {run.number: round(run.start, 3) for run in reversed(runs)}


PLAYS = {
    "retries": st.integers(0, 6),
    "task": SETTINGS,
    "took": st.sampled_from([0, 1, 20, 61, 900]),
    "cleared_after": st.sampled_from([0, 0, 1, 4]),
    "state": st.sampled_from([TaskState, Lost, Down]),
}
PLAIN = {"retry_delay": timedelta(minutes=5)}


@settings(max_examples=200)
@given(errors=st.lists(st.sampled_from(OVER + OTHERS), min_size=1, max_size=4), **PLAYS)
@example(errors=[REFUSED, KeyError("rows")], retries=2, task=PLAIN, took=20, cleared_after=0, state=Down)
@example(errors=[REFUSED], retries=2, task=PLAIN, took=1, cleared_after=0, state=Lost)
def test_every_try_is_made_at_the_tasks_own_time_and_one_more_only_if_it_is_free(errors, **play):
    ours, plain = (played(ladder, errors, **play) for ladder in (default_ladder(), retry_ladder.abstain))
    assert first_runs(ours) == first_runs(plain)
    early = [run for run in ours if run.action == "reschedule"]
    assert len(ours) - len(plain) == len(early) <= CAN_RESCHEDULE
    for run in early:
        assert run.error in OVER
        assert (run.number, play["retries"] > 0, play["took"] <= 60) == (1, True, True)


@settings(max_examples=150)
@given(st.lists(failures(), min_size=4, max_size=4), SETTINGS)
def test_only_a_proof_ends_a_task_and_only_a_server_moves_a_try(errors, task):
    own = simulate(retry_ladder.abstain, RuntimeError(), 3, **task).delays
    for one in simulate(default_ladder(), errors, 3, **task).tries:
        if one.trace and one.action == "fail":
            assert one.failure._assessment.proof
        elif (
            one.delay is not None
            and "reschedule" not in str(one.trace)
            and one.start == sum(own[: one.number - 1], timedelta(0))
        ):
            is_asked = any(error.retry_after for error in one.failure._errors)
            assert one.delay >= own[one.number - 1] if is_asked else one.delay == own[one.number - 1]


def test_no_retryable_error_in_the_corpus_is_a_proof():
    retryable = [example.failure for example in corpus() if should_retry(example.label)]
    assert len(retryable) > 4000
    assert [failure.message for failure in retryable if failure._assessment.proof] == []


def test_a_transient_error_is_a_decided_retry_with_the_tasks_own_delay():
    answer = default_ladder().evaluate(READ_TIMEOUT, 1, 3, task_context(1, 3))
    assert (answer.action.value, answer.retry_delay, "network" in answer.reason) == ("retry", None, True)


@pytest.mark.parametrize(("asked", "waited"), [(100, 300), (300, 300), (900, 900), (10**7, 24 * 3600)])
def test_a_servers_wait_moves_a_try_only_later(asked, waited):
    assert delays(default_ladder(), asking_to_wait(asked), 2) == [waited] * 2


def test_a_servers_wait_covers_the_jitter_of_an_exponential_delay():
    assert delays(default_ladder(), asking_to_wait(400), 2, retry_exponential_backoff=2) == [599, 600]


def test_a_servers_wait_is_cut_to_max_retry_delay_but_never_below_the_tasks_own():
    assert delays(default_ladder(), asking_to_wait(900), 1, max_retry_delay=600) == [600]
    assert delays(default_ladder(), asking_to_wait(900), 1, max_retry_delay=60) == [300]


def test_a_model_tells_what_is_transient_but_its_word_is_no_proof():
    def ladder(category, own=None):
        return with_models(own or default_ladder("model"), answers(category, delay=5))

    assert delays(ladder("transient"), RuntimeError("boom"), 2) == [300, 300]
    assert actions(ladder("transient"), RuntimeError("boom"), 1) == "retry default"
    assert actions(ladder("permanent"), RuntimeError("boom"), 2) == "default default default"
    assert "scripted" in str(ladder("permanent").explain(TaskFailure.of(RuntimeError("boom"))))
    for error in (RuntimeError("boom"), PermissionError("password authentication failed")):
        assert actions(ladder("permanent", default_ladder() | llm("model")), error) == "fail"


def test_no_later_rung_fails_a_task_whose_next_try_is_how_it_recovers():
    failure = TaskFailure(exception_type="NameError", message=str(BUG), _recovers_by_retry="it reconnects")
    decision = (default_ladder() | always(Decision.fail()))(failure).unwrap()
    assert (decision.should_retry, decision.reason) == (True, "it reconnects")


def test_it_is_an_expression_of_public_names():
    public = {name: getattr(retry_ladder, name) for name in retry_ladder.__all__}
    assert eval(repr(default_ladder()), public) == default_ladder()


def cases(name):
    rows = map(json.loads, (Path(__file__).parent / "proofs" / f"{name}.jsonl").read_text().splitlines())
    return pytest.mark.parametrize("case", list(rows), ids=lambda case: case["why"])


def failure_of(case):
    if "error" in case:
        name, _, message = case["error"].partition(": ")
    else:
        name, message = "AirflowException", OPAQUE.partition(": ")[2].replace(" 1.", f" {case['exit']}.")
    return TaskFailure(exception_type=name, message=message, output=case.get("output", ""))


@cases("ended")
def test_a_proof_ends_the_task_on_its_first_try(case):
    assert actions(default_ladder(), failure_of(case)) == "fail"


@cases("kept")
def test_all_else_keeps_its_retries(case):
    timeline = simulate(default_ladder(), failure_of(case))
    assert (timeline.tries[-1].number, timeline.tries[-1].start) == (4, timedelta(minutes=15))


@pytest.mark.parametrize(
    ("error", "is_ended"),
    [
        (caused(RuntimeError("the load failed"), NameError(BUG)), True),
        (while_handling(RuntimeError(f"The load failed: {BUG}"), NameError(BUG)), True),
        (while_handling(RuntimeError("the report is late"), NameError(BUG)), False),
        (while_handling(NameError(BUG), KeyError("rows")), False),  # a bug in a handler
        (ExceptionGroup("jobs", [BUG, NameError(BUG)]), True),
        (ExceptionGroup("jobs", [BUG, KeyError("rows")]), False),
    ],
)
def test_every_error_behind_the_failure_has_to_be_a_proof(error, is_ended):
    assert (actions(default_ladder(), [error]) == "fail") == is_ended


@on_34
def test_a_blip_ends_within_a_minute_and_uses_no_retry():
    *_, last = simulate(default_ladder(), [REFUSED]).tries
    assert (last.action, last.number) == ("success", 1)
    assert timedelta(seconds=30) <= last.start <= timedelta(seconds=38)


@on_34
@pytest.mark.parametrize(
    ("error", "is_early"),
    [(asking_to_wait(20), True), (asking_to_wait(100), False), (THROTTLED, False), (READ_TIMEOUT, False)],
)
def test_no_early_try_comes_sooner_than_a_server_allows_or_after_a_timeout(error, is_early):
    assert actions(default_ladder(), [error]).startswith("reschedule") == is_early


@on_34
def test_nor_after_a_refusal_that_followed_a_timeout():
    error = while_handling(ConnectionRefusedError(111, "Connection refused"), READ_TIMEOUT)
    assert actions(default_ladder(), [error]) == "retry success"


@on_34
def test_a_count_of_retries_leaves_the_early_try_out():
    assert delays(at_most(default_ladder(), 1), REFUSED) == [300]


@on_34
def test_backoff_does_not_move_it():
    assert delays(with_backoff(default_ladder()), REFUSED) == delays(default_ladder(), REFUSED)


@on_34
@pytest.mark.parametrize("ladder", [default_ladder(), shadow(default_ladder())])
@pytest.mark.parametrize("is_sensor", [True, False])
def test_a_sensors_pokes_and_a_shadow_shorten_no_delay(ladder, is_sensor):
    context = {**task_context(1, 3, reschedule=is_sensor), "task_reschedule_count": 1}
    with patch("retry_ladder._task_failure.utc_now", return_value=START):
        delay = ladder.evaluate(KeyError("rows"), 1, 3, context).retry_delay
    assert (delay is None) == (is_sensor or ladder != default_ladder())


@on_34
@pytest.mark.parametrize(("waited", "delay"), [(45, timedelta(seconds=255)), (61, None)])
def test_the_delay_counts_from_the_first_failure_unless_airflow_itself_rescheduled(waited, delay):
    context = {
        **task_context(1, 3, first_ended=START - timedelta(seconds=waited)),
        "task_reschedule_count": 1,
    }
    with patch("retry_ladder._task_failure.utc_now", return_value=START):
        assert default_ladder().evaluate(READ_TIMEOUT, 1, 3, context).retry_delay == delay


@on_34
def test_a_servers_wait_is_capped_after_an_early_try_too():
    assert delays(default_ladder(), [REFUSED, asking_to_wait(10**6)], max_retry_delay=300) == [30, 300]


@on_34
def test_an_early_try_that_did_real_work_is_followed_by_the_whole_delay():
    context = {**task_context(1, 3), "task_reschedule_count": 1}
    with patch("retry_ladder._task_failure.utc_now", return_value=START + timedelta(minutes=4)):
        assert default_ladder().evaluate(READ_TIMEOUT, 1, 3, context).retry_delay is None
