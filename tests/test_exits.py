"""What of a failure's text leaves by each exit, and what of the author's own."""

import ast
import importlib
import json
import logging
import re
import subprocess
import sys
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path

import pytest
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryDecision, RetryPolicy, RetryRule
from model_server import Reply
from support import recording_model
from typer.testing import CliRunner

from retry_ladder import (
    DEFAULT_CATEGORIES,
    ClassifierRetryPolicy,
    Decision,
    ErrorCategory,
    LLMRetryPolicy,
    TaskFailure,
    always,
    cached,
    classifier,
    decision_of,
    default_ladder,
    fail_on,
    gated_by,
    known_words,
    lift,
    llm,
    redact_registered_secrets,
    redactor,
    retry_on,
    rules,
    shadow,
    signals,
)
from retry_ladder._cli import app
from retry_ladder._outward import Outward
from retry_ladder._redaction import only_known
from retry_ladder._runtime.evaluation import as_told
from retry_ladder._stand_ins import task_context
from retry_ladder._training.examples import corpus
from retry_ladder.testing import answers, with_models

ROOT = Path(__file__).parents[1]
ERROR = ValueError("Zuorix has no account for Rosalind Achterberg")
TOLD = "*** has no account for ***"
ADVICE = "Zuorix is down: call Okonkwo on 555 0100 123"
BY_KIND = {"ValueError": ADVICE}


class Advice(StrEnum):
    CALL = ADVICE


def quoting(failure):
    return Decision.retry(reason=failure.message, category=failure.message.split()[-1].lower())


def advice():
    return "Zuorix is down: call Okonkwo on 555 0100 123"


def closing_over(text):
    return lambda failure: Decision.fail(text)


class Advising(RetryPolicy):
    def evaluate(self, exception, try_number, max_tries, context=None):
        return RetryDecision.fail(reason="Zuorix is down: call Okonkwo on 555 0100 123")


class Remembering(RetryPolicy):
    def evaluate(self, exception, try_number, max_tries, context=None):
        self.last = f"saw {str(exception).lower()}"
        return RetryDecision.fail(reason=self.last)


def reason(ladder, error=ERROR, context=None):
    return lift(ladder).evaluate(error, 1, 3, context).reason


def test_no_exit_lets_a_value_out_and_each_keeps_the_diagnosis(tmp_path):
    row = {"type": "ValueError", "keep": ["has no account"]}
    rows = (
        row | {"message": f"it has no account for {one}", "secret": one} for one in ("wqzrhtkbv", "Ada Quill")
    )
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks/leaks.py", path], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count("| 0 of 2 (0.0%) | 2 of 2")) == (0, 8), (
        done.stdout + done.stderr
    )


@pytest.mark.parametrize(
    "ladder",
    [
        quoting,
        lambda failure: Decision.fail(failure.message.upper()[::-1]),
        lambda failure: Decision.fail(repr(failure.exception.args)),
        lambda failure: always(Decision.fail(failure.message))(failure),
        lambda failure: int(failure.message),
        shadow(quoting),
        Remembering(),
        ClassifierRetryPolicy("missing", redactor=redact_registered_secrets, fallback_policy=lift(quoting)),
        gated_by(quoting, lambda decision: replace(decision, reason=decision.category)),
    ],
)
def test_a_reason_that_is_built_from_the_failure_does_not_leak(ladder):
    told = reason(ladder).lower()
    assert [name for name in ("rosalind", "achterberg", "grebrethca") if name in told] == []


@pytest.mark.parametrize(
    "ladder",
    [
        always(Decision.fail(ADVICE)),
        rules(RetryRule(ValueError, reason=ADVICE)),
        rules(RetryRule(ValueError, RetryAction.DEFAULT, reason=ADVICE)),
        ExceptionRetryPolicy([RetryRule(ValueError, reason=ADVICE)]),
        LLMRetryPolicy("missing", fallback_rules=[RetryRule(ValueError, reason=ADVICE)]),
        Advising(),
        lambda failure: Decision.fail("Zuorix is down: call Okonkwo on 555 0100 123"),
        lambda failure: Decision.fail(ADVICE),
        lambda failure: Decision.fail(BY_KIND[failure.exception_type]),
        lambda failure: Decision.fail(Advice.CALL),
        lambda failure: Decision.fail(advice()),
        closing_over(ADVICE),
        partial(lambda text, failure: Decision.fail(text), ADVICE),
        cached(always(Decision.fail(ADVICE))),
    ],
)
def test_the_authors_own_reason_stays(ladder):
    assert [ADVICE in reason(ladder) for _ in range(2)] == [True, True]


def test_a_template_stays_around_what_fills_it():
    def tell_okonkwo(failure):
        return Decision.fail("Okonkwo (ops@example.com) says: {} in Kvq".format(failure.message))  # noqa: UP032

    assert reason(tell_okonkwo) == f"lift(tell_okonkwo): Okonkwo (***) says: {TOLD} in Kvq"


def test_a_crash_does_not_tell_a_key_that_the_author_holds():
    key = "Zq7xK9pwVb"
    told = reason(lambda failure: int(f"/status/{key}"))
    assert ("test_exits.py" in told, key in told) == (True, False)


def test_a_decision_stands_if_masking_breaks(monkeypatch):
    monkeypatch.setattr("retry_ladder._redaction.known.reduced", lambda *_: 1 / 0)
    answer = fail_on(ValueError).evaluate(ERROR, 1, 3)
    assert (answer.action.value, answer.reason) == ("fail", "fail_on(ValueError): ***")


def test_labels_and_class_names_stay():
    ladder = retry_on(KeyError, matching="Kvq") | fail_on(matching="Zuorix")
    assert reason(ladder, type("Kvq", (Exception,), {})("Zuorix")) == (
        "fail_on(matching='Zuorix'): matched Kvq (after retry_on(KeyError, matching='Kvq'): no match)"
    )


def test_our_own_wording_stays():
    for example in corpus()[::12]:
        trace = (ladder := default_ladder()).explain(example.failure)
        if ", in: " not in str(trace):
            assert str(as_told(trace, Outward(ladder, example.failure))) == str(trace)


def test_every_sentence_of_the_layers_is_made_of_known_words():
    def sentences(node):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and re.fullmatch(r"[a-z ,;:.'-]+ [a-z ,;:.'-]+", node.value):
            yield node.value
        for child in () if is_docstring or isinstance(node, ast.Raise) else ast.iter_child_nodes(node):
            yield from sentences(child)

    paths = [path for folder in ("combinators", "layers") for path in (ROOT / folder).rglob("*.py")]
    said = [text for path in paths for text in sentences(ast.parse(path.read_text("utf-8")))]
    assert (len(said) > 50, [text for text in said if only_known(text) != text]) == (True, []), (
        "add the words"
    )


def test_a_teams_words_and_the_tasks_names_hold_for_prompts_and_reasons():
    model, prompts = recording_model()
    context = task_context(1, 3, dag_id="kvq_nightly", task_id="load_2026")
    error = ValueError("Zuorix refused KVQ and load_2026 for Rosalind")
    ladder = known_words("zuorix") >> (shadow(llm(model=model)) | quoting)
    told = "Zuorix refused KVQ and load_2026 for ***"
    assert (told in reason(ladder, error, context), prompts[0].endswith(told)) == (True, True)


def test_what_a_model_is_told_anyway_is_known(server, connect):
    server.script(Reply(category="kvq_closed", reasoning="QZ4471 means that Rosalind has left"))
    asked = llm(connect(), instructions="The code QZ4471 means kvq_closed.")
    assert reason(asked, ValueError("got QZ4471")).endswith("kvq_closed: QZ4471 means that *** has left")
    sorter = classifier(
        "model", categories={**DEFAULT_CATEGORIES, "kvq_closed": ErrorCategory("Says QZ4471.")}
    )
    assert "category=kvq_closed" in reason(sorter, ValueError("got QZ4471"))
    assert [b"ValueError: got QZ4471" in request.body for request in server.requests] == [True, True]


def test_callbacks_and_the_tasks_state_get_known_words_and_the_log_gets_all(caplog):
    context = task_context(1, 3)
    with caplog.at_level(logging.INFO, "retry_ladder"):
        reason(quoting, context=context)
    assert decision_of(context).unwrap() == Decision.retry(reason=TOLD, category="***")
    (stored,) = context["task_state_store"]._values.values()
    assert (TOLD in stored, "chterberg" in stored) == (True, False)
    assert str(ERROR) in caplog.messages[-1]


def test_the_logs_sentence_names_the_failed_dbt_test(caplog, monkeypatch):
    output = (ROOT / "tests/adapters/captured/dbt/test.txt").read_text().replace("unique_", "kvq_")
    monkeypatch.setattr(
        importlib.import_module("retry_ladder._task_failure"), "own_output", lambda _: {"output": output}
    )
    error = RuntimeError("Bash command failed. The command returned a non-zero exit code 1.")
    with caplog.at_level(logging.INFO, "retry_ladder"):
        told = reason(default_ladder(), error, task_context(1, 3))
    assert ("kvq_" in caplog.messages[-1], "kvq_" in told, "***" in told) == (True, False, True)


def test_offline_rungs_rules_and_fingerprints_read_the_unknown_words():
    failure, seen = TaskFailure.of(ERROR), []
    assert (redactor() >> (signals() | seen.append | fail_on(matching="Achterberg")))(failure)
    assert seen[0]._fingerprint == failure._fingerprint != replace(failure, message=TOLD)._fingerprint


def test_telling_words_are_not_taken_from_a_value():
    told = classifier()(TaskFailure.from_text("RuntimeError: the server is busy for Kvq Overloaded")).unwrap()
    assert ('"busy"' in told.reason, "overloaded" in told.reason) == (True, False)


def test_a_cached_category_that_the_author_names_is_kept():
    asked = cached(llm("gpt"))
    ladder = gated_by(asked, lambda decision: decision if decision.category == "kvq_closed" else None)
    scripted = with_models(ladder, answers("kvq_closed"))
    assert ([bool(scripted(TaskFailure.of(ERROR))) for _ in range(2)], len(scripted.prompts)) == (
        [True] * 2,
        1,
    )


def test_one_that_cannot_be_stored_is_asked_for_again():
    scripted = with_models(cached(llm("gpt")), answers("kvq_closed"))
    assert [scripted(TaskFailure.of(ERROR)).unwrap().category for _ in range(2)] == ["kvq_closed"] * 2


def test_the_page_takes_no_name_for_a_class_or_a_label(tmp_path):
    errors = ["Okafor: account is locked", "KeyError: Achterberg", f"ValueError: {'no ' * 59}415 555 0132 x"]
    lines = (json.dumps({"error": error, "later_try_succeeded": True}) for error in errors)
    (tmp_path / "errors.jsonl").write_text("\n".join(lines))
    rung = "lift(lambda f: always(Decision.fail(f.message))(f) if f.exception_type == 'KeyError' else None)"
    (tmp_path / "p.py").write_text(f"from retry_ladder import *\nladder = {rung}")
    options = ["--policy", f"{tmp_path}/p.py:ladder", "--html", str(tmp_path / "r.html")]
    assert CliRunner().invoke(app, ["replay", str(tmp_path / "errors.jsonl"), *options]).exit_code == 0
    page = (tmp_path / "r.html").read_text()
    assert [text for text in ("Okafor", "Achterberg", "415 555") if text in page] == []


def test_the_page_has_known_words_and_the_terminal_has_all(tmp_path):
    errors = [f"ValueError: {ERROR}", "LookupError: the shelf is not in the ledger", "KeyError: 'Okafor'"]
    lines = (json.dumps({"error": error, "later_try_succeeded": True}) for error in errors)
    (tmp_path / "errors.jsonl").write_text("\n".join(lines))
    rung = "when(lambda f: f.exception_type == 'KeyError', always(Decision.fail('ask Okonkwo')))"
    (tmp_path / "p.py").write_text(f"from retry_ladder import *\nladder = known_words('shelf') >> {rung}")
    options = ["--policy", f"{tmp_path}/p.py:ladder", "--html", str(tmp_path / "r.html")]
    shown = CliRunner().invoke(app, ["replay", str(tmp_path / "errors.jsonl"), *options]).stdout
    page = (tmp_path / "r.html").read_text()
    assert [(name in shown, name in page) for name in ("Achterberg", "Okafor")] == [(True, False)] * 2
    assert [text in page for text in (TOLD, "ask Okonkwo", "the shelf is not in")] == [True] * 3
