"""`retry-ladder check`."""

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app

PRELUDE = "from airflow.sdk import *\nfrom retry_ladder import *\ndef hide(text): return text\n"
FALLBACK = "retry_on(OSError)"


@pytest.fixture
def check(tmp_path, real_waits):
    def run(expression):
        (tmp_path / "dag.py").write_text(f"{PRELUDE}ladder = {expression}")
        result = CliRunner().invoke(app, ["check", f"{tmp_path}/dag.py:ladder"])
        return result.exit_code, result.output

    return run


@pytest.mark.parametrize(
    ("ladder", "wait"),
    [
        ("default_ladder()", "15 s"),
        ("default_ladder('gpt')", "50 s"),
        (f"with_timeout(llm('a') | llm('b'), 5) | llm('c') | {FALLBACK}", "35 s"),
        (f"with_timeout(with_timeout(llm('a'), 5) | {FALLBACK}, 8)", "5 s"),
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
        ("fail_on(OSError) | retry_on(TimeoutError)", "0 s"),  # it gets those that were being handled
        ("rules(RetryRule(OSError)) | fail_on(TimeoutError)", "0 s"),  # and this one, the causes
        ("rules(RetryRule(OSError, match_subclasses=False), RetryRule(TimeoutError))", "0 s"),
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
        ("with_backoff(signals() | always(Decision.retry(5)) | llm('a'))", "llm('a') can never be reached"),
        ("fail_on(Exception) | retry_on(OSError)", "retry_on(OSError) can never be reached"),
        ("fail_on(OSError) | fail_on(TimeoutError, matching='x')", "matching='x') can never be reached"),
        ("retry_on(OSError) | rules(RetryRule(TimeoutError))", "rules(TimeoutError) can never be reached"),
        ("retry_on(Exception) | llm('a')", "llm('a') can never be reached"),
        ("retry_on(OSError) | fail_on('builtins.PermissionError')", "PermissionError') can never be reached"),
        ("signals() | llm('a') | signals()", "the same rung stands above it"),
        ("rules(RetryRule(OSError), RetryRule(PermissionError))", "PermissionError) can never be reached"),
        ("rules(RetryRule(Exception)) | signals()", "signals() can never be"),
        ("rules(RetryRule(OSError)) | rules(RetryRule(PermissionError))", "rules(PermissionError) can never"),
        ("retry_on(exit_code=75) | fail_on(exit_code=75)", "fail_on(exit_code=75) can never"),
        ("signals() | with_backoff(retry_on(OSError) | retry_on(TimeoutError))", "(TimeoutError) can never"),
        ("with_timeout(llm('a') | ExceptionRetryPolicy([]), 5)", "is inside with_timeout"),
        ("gated_by(ExceptionRetryPolicy([]), confidence_gate(0.8))", "reports no confidence"),
        ("redactor(hide) >> llm('a') | llm('b')", "redactor(hide) does not cover llm('b')"),
        (
            "ClassifierRetryPolicy('a', redactor=hide, fallback_policy=LLMRetryPolicy('b'))",
            "not cover llm('b')",
        ),
        (f"with_breaker(llm('a') | {FALLBACK})", f"{FALLBACK} is inside with_breaker(...), so it is skipped"),
        (f"with_budget(llm('a') | {FALLBACK}, 5, 60)", "so it is skipped too"),
        ("with_budget(lambda f, held=object(): None, 5, 60)", "shares nothing between tasks"),
        ("cached(signals() | fail_on_repeat())", "is for one try alone"),
        ("gated_by(llm('a'), confidence_gate(0.8))", "llm('a') reports no confidence"),
        ("gated_by(signals() | classifier(), confidence_gate(0.8))", "signals() reports no confidence"),
        (f"with_timeout(llm('a') | {FALLBACK}, 5)", f"{FALLBACK} is inside with_timeout(..., 5)"),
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
        (FALLBACK, "the task's own"),
        ("ExceptionRetryPolicy([])", "unknown"),
    ],
)
def test_the_longest_delay(check, ladder, delay):
    assert f"Longest retry delay: {delay}" in check(ladder)[1]


def test_a_ladder_that_does_not_load_has_its_own_exit_code(check):
    assert check("42")[0] == 2


MISTYPED = "requests.exceptions.ConectionError"


@pytest.mark.parametrize(
    "ladder",
    [
        "retry_on({!r})",
        "signals() | at_most(with_backoff(fail_on(KeyError, {!r})), 2)",
        "rules(RetryRule([KeyError, {!r}]))",
        "LLMRetryPolicy('a', fallback_rules=[RetryRule({!r})])",
        "ExceptionRetryPolicy([RetryRule({!r})])",
        "lift(lambda failure, inner=retry_on({!r}): inner(failure))",
    ],
)
def test_a_mistyped_class_is_named_wherever_it_stands(check, ladder):
    code, out = check(ladder.format(MISTYPED))
    assert (code, out.count("Warning: ")) == (1, 1)
    assert f"{MISTYPED!r} can never match" in out
    assert "Did you mean requests.exceptions.ConnectionError?" in out


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("requests.exeptions.Timeout", "requests has no exeptions. Did you mean requests.exceptions?"),
        ("builtins.Zzz", "builtins has no Zzz.\n"),
        ("xml.dom.minidom.Zzz", "xml.dom.minidom has no Zzz"),
        ("requests.Session", "it is not an exception class"),
        ("requests.get", "it is not an exception class"),
        ("requests.exceptions", "it is not an exception class"),
    ],
)
def test_what_else_is_no_exception_class(check, name, warning):
    code, out = check(f"retry_on({name!r})")
    assert (code, warning in out) == (1, True), out


@pytest.mark.parametrize(
    "name",
    [
        "requests.ConnectionError",
        "xml.parsers.expat.ExpatError",
        "not_installed_here.errors.Refused",
        "airflow.providers.not_installed_here.exceptions.Refused",
        "botocore.errorfactory.NoSuchKey",
    ],
)
def test_a_class_that_exists_or_may_exist_on_a_worker_passes(check, name):
    assert check(f"retry_on({name!r})")[0] == 0


@pytest.mark.parametrize("statement", ["1 / 0", "raise SystemExit(3)", "import not_installed_here"])
def test_a_module_that_fails_to_import_is_passed_over(check, tmp_path, statement):
    (package := tmp_path / f"acme_{tmp_path.name}").mkdir()
    (package / "__init__.py").touch()
    (package / "errors.py").write_text(statement)
    name = f"{package.name}.errors.Refused"
    code, out = check(f"retry_on({name!r}) | fail_on(KeyError) | retry_on({name!r}, OSError)")
    assert (code, out.splitlines()[-1]) == (0, "No mistakes found.")
