"""Each file here was written by an earlier release, and is never written again."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryRule
from support import decided

from retry_ladder import (
    ClassifierRetryPolicy,
    LLMRetryPolicy,
    LocalStore,
    RedisStore,
    TaskFailure,
    cached,
    classifier,
    confidence_gate,
    fail_on,
    fail_on_repeat,
    gated_by,
    llm,
    redact_registered_secrets,
    redactor,
    rules,
    shadow,
    signals,
    truncator,
    when,
    with_backoff,
    with_breaker,
    with_budget,
    with_timeout,
)
from retry_ladder._default import retries_remain
from retry_ladder._stand_ins import TaskState

HERE = Path(__file__).parent
CENTURY = timedelta(days=36_500)
ERROR = RuntimeError("job 17 on db-3.example.com ended with code 9001")


def sharing(store):
    model = with_timeout(redactor() >> truncator() >> llm("model"), 30)
    return (
        cached(model, CENTURY, store),
        with_breaker(model, 1, CENTURY, store),
        with_budget(model, 1, CENTURY, store),
    )


def earlier_default():
    """What `default_ladder("model", store=RedisStore("fleet"))` was when ladder.pickle was written."""
    store = RedisStore("fleet")
    model = cached(with_breaker(with_timeout(llm("model"), 30), store=store), store=store)
    offline = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
    return with_backoff(offline | when(retries_remain, model))


# The default at the time, which the pickle spells out.
THEN = {"redactor": redact_registered_secrets}


def every_kind_of_layer(default=None):
    rule = RetryRule(KeyError, RetryAction.FAIL)
    return (
        fail_on(PermissionError, matching="denied")
        | rules(rule)
        | ExceptionRetryPolicy([rule])
        | shadow(fail_on_repeat())
        | (default or earlier_default())
        | sharing(LocalStore("store.sqlite"))[2]
        | ClassifierRetryPolicy(
            "model", min_confidence=0.5, fallback_policy=LLMRetryPolicy("model", **THEN), **THEN
        )
    )


def test_store_entries_in_format_1_still_hold(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "store.sqlite")) as database:
        database.executescript((HERE / "store_1.sql").read_text())
    answer, breaker, budget = (layer.explain(TaskFailure.of(ERROR)) for layer in sharing(LocalStore(path)))
    assert answer.why == "retry in 10s: network: scripted"
    assert breaker.why.startswith("the breaker is open")
    assert budget.why.endswith("is spent")


def test_a_count_of_repeats_in_format_1_goes_on():
    state = TaskState()
    state.set(*json.loads((HERE / "repeats_1.json").read_text()))
    decision = decided(fail_on_repeat(), ERROR, 3, 5, {"task_state_store": state})
    assert decision.reason == "the same RuntimeError, 3 tries in a row"


def test_a_trained_model_in_format_1_gives_the_answers_that_it_gave():
    model = classifier(model=HERE / "classifier_1.bin")
    for text, expected in json.loads((HERE / "classifier_1.json").read_text()).items():
        decision = model(TaskFailure.from_text(text)).unwrap()
        assert [decision.category, decision.should_retry, decision.confidence] == expected
