"""Each file here was written by an earlier release, and is never written again."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from support import decided

from retry_ladder import (
    LocalStore,
    TaskFailure,
    cached,
    classifier,
    fail_on_repeat,
    llm,
    redactor,
    truncator,
    with_breaker,
    with_budget,
    with_timeout,
)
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
