"""with_models, the assertions, check_laws and simulate."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from airflow.providers.common.compat.sdk import ChainRetryPolicy
from airflow.sdk import RetryRule
from airflow.sdk import exceptions as airflows
from support import FAILURE, crash, outcome, recording_model

from retry_ladder import (
    ClassifierRetryPolicy,
    Decision,
    LLMRetryPolicy,
    Nothing,
    TaskFailure,
    abstain,
    always,
    default_ladder,
    fail_on,
    lift,
    llm,
    or_else,
    retry_on,
    signals,
    with_backoff,
    with_timeout,
)
from retry_ladder.testing import (
    answers,
    assert_abstains,
    assert_fails,
    assert_retries,
    check_laws,
    errs,
    hangs,
    ladders,
    simulate,
    with_models,
)

FLOOR = always(Decision.retry(7))
HOUR = 3600


def test_a_scripted_model_is_sent_and_decides_what_a_real_one_would(server, connect):
    policy, error = LLMRetryPolicy(connect()), RuntimeError("boom")
    scripted = with_models(policy, answers("network"))
    real, rehearsed = policy.evaluate(error, 2, 3), scripted.evaluate(error, 2, 3)
    assert (real.action, real.reason) == (rehearsed.action, rehearsed.reason)
    assert len(server.requests) == len(scripted.prompts) == 1
    assert scripted.prompts == [server.requests[0].json["messages"][-1]["content"]]


def test_it_reaches_inside_the_prebuilt_classes():
    policy = ClassifierRetryPolicy(
        "decider",
        min_confidence=0.8,
        fallback_policy=LLMRetryPolicy("gpt"),
        fallback_rules=[RetryRule(OSError)],
    )

    def reason(*in_order, **by_connection):
        return with_models(policy, *in_order, **by_connection).evaluate(OSError(), 1, 3).reason

    assert reason(answers("auth", confidence=0.9)).startswith("category=auth confidence=0.90")
    assert (
        reason(answers("auth", confidence=0.5), answers("data"))
        == "escalated (below_threshold); data: scripted"
    )
    assert reason(gpt=answers("data"), decider=answers("typo")) == "escalated (model_error); data: scripted"
    assert reason(hangs()).startswith("classifier answer not applied (model_error); Matched rule")


@pytest.mark.parametrize("hide", [lambda inner: ChainRetryPolicy([inner]), lambda inner: lambda f: inner(f)])
def test_it_reaches_through_foreign_policies_and_functions(hide):
    scripted = with_models(
        hide(llm("gpt")), lambda prompt: answers("auth" if "boom" in prompt else "network")
    )
    assert outcome(scripted.evaluate(RuntimeError("boom"), 1, 3))[0] == "fail"
    assert len(scripted.prompts) == 1


@pytest.mark.parametrize(
    ("ladder", "reaches_the_floor"),
    [
        (llm("gpt") | FLOOR, True),
        (with_timeout(llm("gpt"), HOUR) | FLOOR, True),
        (with_timeout(llm("gpt") | FLOOR, HOUR), False),
        (with_timeout(with_timeout(llm("a"), HOUR) | FLOOR, 1.5 * HOUR), True),
        (
            with_timeout(with_timeout(llm("a"), HOUR) | with_timeout(llm("b"), HOUR) | FLOOR, 1.5 * HOUR),
            False,
        ),
    ],
)
def test_a_hang_uses_up_each_deadline_around_it(ladder, reaches_the_floor):
    assert bool(with_models(ladder, hangs())(FAILURE)) == reaches_the_floor


def test_a_script_that_fits_no_model_is_refused():
    with pytest.raises(ValueError, match="no model uses the connection 'gtp'"):
        with_models(llm("gpt"), gtp=errs())
    with pytest.raises(ValueError, match="2 behaviours"):
        with_models(llm("gpt"), errs(), errs())
    with pytest.raises(TypeError, match="expected answers"):
        with_models(llm("gpt"), "auth")


def test_assertions_that_hold():
    assert assert_retries(
        signals(), "HTTPError: 429 Too Many Requests", delay=60, category="rate_limit"
    ).should_retry
    assert assert_fails(with_models(llm("gpt"), answers("auth")), FAILURE).category == "auth"
    assert_abstains(default_ladder("gpt"), RuntimeError("boom"))
    assert_retries(llm(model=recording_model()[0]), FAILURE)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (
            lambda: assert_retries(fail_on(OSError), OSError()),
            r"to retry, but it chose to fail(?s:.*)fail_on\(OSError\): dec",
        ),
        (lambda: assert_retries(FLOOR, FAILURE, delay=8), "retry in 8s, but it chose to retry in 7s"),
        (lambda: assert_retries(FLOOR, FAILURE, category="network"), "category 'network', but it was None"),
        (lambda: assert_fails(llm("gpt"), FAILURE), r"chose to abstain(?s:.*)not scripted; see with_models"),
        (lambda: assert_abstains(FLOOR, FAILURE), "to abstain, but"),
        (lambda: assert_abstains(crash, FAILURE), r"lift\(crash\) crashed"),
    ],
)
def test_assertions_that_do_not(check, message):
    with pytest.raises(AssertionError, match=message):
        check()


def halved(layer):
    return lambda failure: layer(failure).map(lambda d: replace(d, delay=d.delay and d.delay / 2))


def rebuilt(layer):
    return lambda failure: layer(TaskFailure.of(failure.exception))


def careless(layer):
    return lambda failure: layer(failure).map(lambda d: replace(d, delay=d.delay / 2))


def annotating(failure):
    failure.exception.add_note("seen")
    return Nothing


@pytest.mark.parametrize(
    "subject",
    [default_ladder("gpt"), with_backoff, halved, ladders(), lambda f: Decision.retry(f.try_number)],
)
def test_lawful_layers_and_combinators(subject):
    assert check_laws(subject, examples=20) is None


@pytest.mark.parametrize(
    ("subject", "law"),
    [
        (crash, "does not crash"),
        (careless, "does not crash"),
        (rebuilt, "passes its failure on"),
        (annotating, "leaves the failure as it was"),
        (lambda failure, n=itertools.count(): Decision.retry(next(n)), "equal failures give equal"),  # noqa: B008
        (type("Loud", (type(FLOOR),), {"__call__": lambda *_: Nothing})(Decision.fail()), r"a.explain\(f\)"),
        (type("Rude", (type(FLOOR),), {"__or__": lambda *_: or_else()})(Decision.fail()), r"a \| abstain"),
    ],
)
def test_broken_laws_are_named(subject, law):
    with pytest.raises(AssertionError, match=law):
        check_laws(subject)


def seconds(timeline):
    return [delay.total_seconds() for delay in timeline.delays]


def test_a_timeline():
    ladder = with_backoff(retry_on(OSError, delay=10), jitter=0) | fail_on(KeyError)
    recovered = simulate(ladder, [OSError(), "OSError: again", ValueError()], retries=5, retry_delay=100)
    assert [(t.start.seconds, t.action) for t in recovered.tries] == [
        (0, "retry"),
        (10, "retry"),
        (30, "default"),
        (130, "success"),
    ]
    assert recovered.succeeded
    exhausted = simulate(ladder, OSError(), retries=3, max_retry_delay=25)
    assert (seconds(exhausted), exhausted.succeeded) == ([10, 20, 25], False)
    assert str(exhausted).endswith("fail, with no retries left")
    assert [t.action for t in simulate(ladder, [KeyError(), None]).tries] == ["fail"]


def test_a_hang_takes_time_on_the_timeline():
    timeline = simulate(with_models(with_timeout(llm("gpt"), HOUR) | FLOOR, hangs()), [FAILURE])
    assert round(timeline.tries[1].start.total_seconds() / 10) == 361


@pytest.mark.parametrize("factor", [0, 2, 1.5])
@pytest.mark.parametrize("cap", [None, timedelta(seconds=200)])
def test_the_tasks_own_delay_is_airflows_before_its_jitter(factor, cap):
    from airflow.models.taskinstance import TaskInstance

    settings = {
        "retry_delay": timedelta(seconds=300),
        "retry_exponential_backoff": factor,
        "max_retry_delay": cap,
    }
    end = datetime(2026, 1, 1, tzinfo=UTC)
    same = {"dag_id": "d", "task_id": "t", "logical_date": end, "end_date": end, "retry_delay_override": None}
    for number, ours in enumerate(simulate(abstain, FAILURE, 12, **settings).delays, 1):
        instance = SimpleNamespace(**same, task=SimpleNamespace(**settings), try_number=number)
        theirs = TaskInstance.next_retry_datetime(instance) - end
        assert ours <= theirs < 2 * ours if factor and not cap else ours == theirs


def test_notebook_displays_escape_users_text():
    ladder = retry_on(matching="<b>") | lift(lambda failure: Decision.retry(reason=failure.message))
    error = RuntimeError("<script>alert(1)</script>")
    for shown in (ladder, ladder.explain(TaskFailure.of(error)), simulate(ladder, error)):
        html = shown._repr_html_()
        assert "&lt;" in html
        assert "<b>" not in html
        assert "<script>" not in html


def test_hidden_and_repeated_models_take_their_behaviours_in_order():
    for ladder in (
        ChainRetryPolicy([llm("a"), llm("b")]),
        with_timeout(llm("a"), HOUR) | with_timeout(llm("a"), 2 * HOUR),
    ):
        scripted = with_models(ladder, errs(), answers("auth"))
        assert_fails(scripted, FAILURE)
        assert len(scripted.prompts) == 2


def test_a_timeline_shows_a_crash():
    assert "(a rung crashed)" in str(simulate(crash, FAILURE))


@pytest.mark.parametrize(
    ("cls", "action"),
    [
        (airflows.AirflowFailException, "fail"),
        (airflows.AirflowInactiveAssetInInletOrOutletException, "fail"),
        (airflows.AirflowSensorTimeout, "fail"),
        (airflows.AirflowTaskTerminated, "fail"),
        (airflows.AirflowSkipException, "skip"),
    ],
)
def test_a_timeline_ends_at_what_airflow_shows_to_no_policy(cls, action):
    subclass = type("Own", (cls,), {"__init__": BaseException.__init__, "__str__": BaseException.__str__})
    for error in (f"{cls.__name__}: stop", subclass("stop")):
        assert [(one.action, one.trace) for one in simulate(FLOOR, error).tries] == [(action, None)]
