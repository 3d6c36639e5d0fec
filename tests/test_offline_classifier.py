import copy
import json
import pickle
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GUESSING, RUNGS, caused, decided, while_handling

from retry_ladder import DEFAULT_CATEGORIES, ErrorCategory, TaskFailure, classifier, default_ladder
from retry_ladder._knowledge.model import BUILT_IN, Weights
from retry_ladder._training.examples import corpus, read
from retry_ladder._training.fit import by_library
from retry_ladder.testing import simulate

HELD_OUT = Path(__file__).parents[1] / "benchmarks" / "errors"
BUSY = "the reporting server is overloaded, try again shortly"
BUG = "unsupported operand type(s) for +: 'int' and 'str'"


def answer(text, layer=classifier()):  # noqa: B008
    return layer(TaskFailure.from_text(text)).value_or(None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("VendorError: you are sending requests too quickly, slow down", "rate_limit"),
        ("VendorError: the API key was revoked", "auth"),
        ("VendorError: the link to the gateway dropped mid-transfer", "network"),
        ("VendorError: row 12 has 7 fields, expected 9", "data"),
        ("VendorError: bucket acme-exports does not exist", "resource"),
        (f"VendorError: {BUSY}", "transient"),
        ("TypeError: connect() got an unexpected keyword argument 'timeout'", "permanent"),
        ("ValueError: missing required column connection_id", "data"),
    ],
)
def test_it_names_each_category(text, expected):
    decision, entry = answer(text), DEFAULT_CATEGORIES[expected]
    assert (decision.category, decision.should_retry, decision.delay) == (expected, entry.retry, entry.delay)
    assert decision.confidence > 0.85


@pytest.mark.parametrize(
    "text",
    [
        "exit code 1",
        "AirflowException: Bash command failed. The command returned a non-zero exit code 2.",
        "Exception",
        "RuntimeError",
        "ValueError",
        "OSError",
        "Exception: it broke",
        "RuntimeError: Die Verbindung zum Lager wurde unterbrochen",
        "ValueError: Le fournisseur ne répond plus depuis ce matin",
        "ValueError: 服务器繁忙",
        "Ошибка: сервер недоступен",
        "RuntimeError: qzx vlorp 7731",
        "MemoryError",
    ],
)
def test_text_that_says_nothing_is_left_to_the_task(text):
    assert getattr(answer(text), "confidence", 0) < 0.7
    assert answer(text, default_ladder()) is None


@pytest.mark.parametrize(
    ("error", "retry"),
    [
        (caused(RuntimeError("load failed"), TypeError(BUG)), False),
        (caused(RuntimeError("load failed"), RuntimeError(BUSY)), True),
        (ExceptionGroup("two", [TypeError(BUG), TypeError(BUG)]), False),
        (ExceptionGroup("two", [TypeError(BUG), RuntimeError(BUSY)]), True),
        (ExceptionGroup("two", [TypeError(BUG), RuntimeError("exit code 1")]), None),
        (ExceptionGroup("many", [*(TypeError(BUG) for _ in range(60)), RuntimeError(BUSY)]), None),
        (while_handling(TypeError(BUG), RuntimeError(BUSY)), None),
        (while_handling(RuntimeError("failed"), TypeError(BUG)), None),
    ],
)
def test_chains_and_groups(error, retry):
    assert getattr(decided(RUNGS, error), "should_retry", None) == retry


def test_a_wrapper_that_expects_a_retry_prevents_a_fail():
    decision = decided(default_ladder(), caused(RuntimeError(BUSY), TypeError(BUG)))
    assert decision is None or decision.should_retry


@given(st.text(st.characters(), max_size=300))
def test_any_text_gets_an_answer_or_an_abstention(text):
    assert classifier().explain(TaskFailure.of(RuntimeError(text))).outcome in ("decided", "no match")


def test_categories_change_actions_delays_and_thresholds():
    wait = ErrorCategory("It may be late.", delay=timedelta(minutes=20))
    layer = classifier(categories={"resource": wait})
    assert answer("VendorError: bucket acme-exports does not exist", layer).delay == wait.delay
    assert not answer(f"TypeError: {BUG}", layer).should_retry
    assert layer == classifier(categories={**DEFAULT_CATEGORIES, "resource": wait}) != classifier()
    assert layer == pickle.loads(pickle.dumps(layer)) == copy.deepcopy(layer)
    assert repr(layer) == f"classifier(categories={{'resource': {wait!r}}})"

    strict = classifier(categories={"data": replace(DEFAULT_CATEGORIES["data"], min_confidence=1)})
    assert strict.explain(TaskFailure.from_text("VendorError: row 12 has 7 fields")).outcome == "vetoed"


@pytest.mark.parametrize("retry", [True, False])
def test_a_table_with_one_action(retry):
    layer = classifier(categories=dict.fromkeys(DEFAULT_CATEGORIES, ErrorCategory("Any.", retry=retry)))
    assert {answer(text, layer).should_retry for text in (BUSY, f"TypeError: {BUG}")} == {retry}


def test_what_only_a_remote_model_can_do_is_refused():
    with pytest.raises(ValueError, match=r"'late', use a remote model.*trained yourself"):
        classifier(categories={**DEFAULT_CATEGORIES, "late": ErrorCategory("Not landed yet.")})
    with pytest.raises(TypeError, match="are for a remote model"):
        classifier(instructions="Be brief.")


def test_damaged_or_newer_weights_are_refused():
    data = BUILT_IN.read_bytes()
    assert Weights.from_bytes(data).to_bytes() == data
    assert json.loads(data.partition(b"\n")[0])["version"] == 1
    for bad, why in [
        (data[:-1], "cut short"),
        (data.replace(b'"version": 1', b'"version": 2', 1), "upgrade"),
        (pickle.dumps({}), "not a retry-ladder classifier"),
    ]:
        with pytest.raises(ValueError, match=why):
            Weights.from_bytes(bad)


def test_held_out_errors_are_held_out():
    for seen, unseen in by_library(corpus()):
        assert unseen
        assert not {example.library for example in seen} & {example.library for example in unseen}


def test_the_rungs_meet_their_targets_on_the_tuning_set():
    outcomes = {True: [], False: []}  # by whether a retry is right
    for example in read(HELD_OUT / "tuning.tsv"):
        if example.label in DEFAULT_CATEGORIES and example.kind != "late":
            tries = simulate(GUESSING, [example.failure] * 2).tries[:2]
            outcomes[DEFAULT_CATEGORIES[example.label].retry].append([made.action for made in tries])
    first, last = (
        {retry: [actions[at] for actions in runs] for retry, runs in outcomes.items()} for at in (0, -1)
    )
    decided = [action for action in last[True] + last[False] if action != "default"]
    assert len(decided) >= 0.88 * len(last[True] + last[False])
    assert last[True].count("retry") + last[False].count("fail") >= 0.97 * len(decided)
    assert first[True].count("fail") <= 0.01 * len(first[True])
    assert first[False].count("fail") >= 0.4 * len(first[False])


def test_the_shipped_weights_meet_their_targets_on_errors_that_were_not_tuned_on():
    outcomes = [
        (DEFAULT_CATEGORIES[example.label].retry, RUNGS(example.failure).value_or(None))
        for example in read(HELD_OUT / "sealed.tsv")
        if example.label in DEFAULT_CATEGORIES and example.kind != "late"
    ]
    is_right = [decision.should_retry == wanted for wanted, decision in outcomes if decision]
    assert len(is_right) >= 0.88 * len(outcomes)
    assert sum(is_right) >= 0.97 * len(is_right)
