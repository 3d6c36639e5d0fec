"""`retry-ladder check`."""

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app

PRELUDE = "from airflow.sdk import *\nfrom retry_ladder import *\ndef hide(text): return text\n"
FLOOR = "retry_on(OSError)"


@pytest.fixture
def check(tmp_path):
    def run(expression):
        (tmp_path / "dag.py").write_text(f"{PRELUDE}ladder = {expression}")
        result = CliRunner().invoke(app, ["check", f"{tmp_path}/dag.py:ladder"])
        return result.exit_code, result.output

    return run


@pytest.mark.parametrize(
    ("ladder", "wait"),
    [
        ("default_ladder()", "0 s"),
        ("default_ladder('gpt')", "35 s"),
        (f"with_timeout(llm('a') | llm('b'), 5) | llm('c') | {FLOOR}", "35 s"),
        (f"with_timeout(with_timeout(llm('a'), 5) | {FLOOR}, 8)", "5 s"),
        ("redactor(hide) >> (llm('a') | llm('b')) | classifier()", "45 s"),
        (
            "ClassifierRetryPolicy('a', timeout=2, min_confidence=0.5, fallback_policy=LLMRetryPolicy('b'))",
            "32 s",
        ),
        (
            "fail_on(PermissionError) | retry_on(OSError) | (lambda failure: None)",
            "0 s, plus lift(<lambda>), within 45 s in all",
        ),
        ("retry_on(OSError, matching='x') | fail_on(PermissionError)", "0 s"),
        ("when(lambda f: f.try_number == 1, always(Decision.retry())) | signals()", "0 s"),
        ("retry_on(Exception) | fail_on(SystemExit)", "0 s"),
        ("cached(when(lambda f: f.dag_id == 'orders', llm('a')))", "45 s"),
        ("redactor() >> fail_on_repeat()", "5 s"),
        ("rules(RetryRule(OSError, RetryAction.DEFAULT), RetryRule(Exception)) | signals()", "0 s"),
    ],
)
def test_sound_ladders(check, ladder, wait):
    code, out = check(ladder)
    assert (code, out.splitlines()[-1]) == (0, "No mistakes found.")
    assert f"Worst-case wait for a decision: {wait}\n" in out


@pytest.mark.parametrize(
    ("ladder", "warning"),
    [
        ("always(Decision.retry()) | signals()", "signals() can never be reached"),
        ("with_backoff(signals() | always(Decision.retry(5))) | llm('a')", "llm('a') can never be reached"),
        ("retry_on(Exception) | llm('a')", "llm('a') can never be reached"),
        ("retry_on(OSError) | fail_on('builtins.PermissionError')", "PermissionError') can never be reached"),
        ("signals() | llm('a') | signals()", "the same rung stands above it"),
        ("rules(RetryRule(OSError), RetryRule(PermissionError))", "PermissionError) can never be reached"),
        ("LLMRetryPolicy('a', fallback_rules=[RetryRule(Exception)]) | signals()", "signals() can never be"),
        ("rules(RetryRule(OSError)) | rules(RetryRule(PermissionError))", "rules(PermissionError) can never"),
        ("retry_on(exit_code=75) | fail_on(exit_code=75)", "fail_on(exit_code=75) can never"),
        ("retry_on(OSError) | with_backoff(retry_on(TimeoutError) | signals())", "(TimeoutError) can never"),
        ("with_timeout(llm('a') | ExceptionRetryPolicy([]), 5)", "is inside with_timeout"),
        ("gated_by(ExceptionRetryPolicy([]), confidence_gate(0.8))", "reports no confidence"),
        ("redactor(hide) >> llm('a') | llm('b')", "redactor(hide) does not cover llm('b')"),
        (
            "ClassifierRetryPolicy('a', redactor=hide, fallback_policy=LLMRetryPolicy('b'))",
            "not cover llm('b')",
        ),
        (f"with_breaker(llm('a') | {FLOOR})", f"{FLOOR} is inside with_breaker(...), so it is skipped"),
        (f"with_budget(llm('a') | {FLOOR}, 5, 60)", "so it is skipped too"),
        ("with_budget(lambda f, held=object(): None, 5, 60)", "shares nothing between tasks"),
        ("cached(signals() | fail_on_repeat())", "is for one try alone"),
        ("gated_by(llm('a'), confidence_gate(0.8))", "llm('a') reports no confidence"),
        ("gated_by(signals() | classifier(), confidence_gate(0.8))", "signals() reports no confidence"),
        (f"with_timeout(llm('a') | {FLOOR}, 5)", f"{FLOOR} is inside with_timeout(..., 5)"),
        (
            "with_timeout(LLMRetryPolicy('a', fallback_rules=[RetryRule(OSError)]), 5)",
            "rules(OSError) is inside",
        ),
    ],
)
def test_each_mistake_gets_one_warning(check, ladder, warning):
    code, out = check(ladder)
    assert (code, out.count("Warning: ")) == (1, 1)
    assert warning in out


@pytest.mark.parametrize(
    ("ladder", "delay"),
    [
        ("retry_on(OSError, delay=90) | classifier()", "90 s"),
        ("signals()", "86400 s"),
        ("default_ladder()", "86400 s"),
        (FLOOR, "the task's own"),
        ("ExceptionRetryPolicy([])", "unknown"),
    ],
)
def test_the_longest_delay(check, ladder, delay):
    assert f"Longest retry delay: {delay}" in check(ladder)[1]


def test_a_ladder_that_does_not_load_has_its_own_exit_code(check):
    assert check("42")[0] == 2
