"""Sound policies pass, and each kind of planted bug is caught with a message that points at it."""

import itertools
import random
import re
import socket
import threading
from datetime import timedelta
from functools import partial

import pytest
import requests
from airflow.providers.common.compat.sdk import ChainRetryPolicy
from airflow.sdk import ExceptionRetryPolicy, RetryDecision, RetryPolicy, RetryRule
from support import crash

from retry_ladder import (
    ClassifierRetryPolicy,
    Decision,
    ErrorCategory,
    LLMRetryPolicy,
    always,
    classifier,
    confidence_gate,
    default_ladder,
    fail_on,
    gated_by,
    lift,
    llm,
    redactor,
    retry_on,
    signals,
    truncator,
    when,
    with_timeout,
)
from retry_ladder.testing import check_policy, failures


class Plain(RetryPolicy):
    def __init__(self, decide, **state):
        self.decide, self.state = decide, state

    def evaluate(self, exception, try_number, max_tries, context=None):
        return self.decide(exception)


class QuotaError(Exception):
    pass


def hide_emails(text):
    return re.sub(r"\S+@\S+", "<email>", text)


def by_status(failure):
    if isinstance(failure.exception, requests.HTTPError) and failure.exception.response.status_code == 418:
        return Decision.retry(failure.context["ti"].try_number)
    return None


def maintenance(failure):
    if "maintenance window" in failure.message:
        return Decision.retry(int(failure.message.split()[-1]))
    return None


def own_class(failure):
    return Decision.retry(failure.exception.wait) if isinstance(failure.exception, QuotaError) else None


def unsure_llm(decision):
    return decision if decision.confidence > 0.5 else None


LATE = {"late": ErrorCategory("Late.", delay=timedelta(days=2)), "other": ErrorCategory("Other.")}
HIDDEN = lift(crash) | signals()


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it opened a connection"))


@pytest.mark.parametrize(
    "policy",
    [
        default_ladder("gpt"),
        fail_on(PermissionError)
        | by_status
        | gated_by(classifier("decider"), confidence_gate(0.8, fail=0.95))
        | with_timeout(redactor() >> truncator(2000) >> llm("gpt", include_traceback=True), 3600)
        | retry_on(ConnectionError, delay=10),
        ClassifierRetryPolicy("decider", min_confidence=0.6, fallback_policy=LLMRetryPolicy("gpt")),
        LLMRetryPolicy("gpt", redact_exception=False),
        ChainRetryPolicy([LLMRetryPolicy("gpt"), ExceptionRetryPolicy([RetryRule(OSError)])]),
    ],
)
def test_sound_policies_pass(policy):
    assert check_policy(policy, examples=30) is None


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lift(crash) | always(Decision.retry()), r"lift\(crash\) crashed with RuntimeError at support.py"),
        (lift(maintenance), r"(?s)ValueError.*RuntimeError\('maintenance window'\)"),
        (lift(own_class), r"(?s)no attribute 'wait'.*QuotaError"),
        (when(lambda f: f.causes[0], signals()), "IndexError"),
        (gated_by(llm("gpt"), unsure_llm), r"(?s)TypeError.*llm\('gpt'\) answers\("),
        (redactor(lambda text: text[0]) >> llm("gpt"), "IndexError"),
        (lift(lambda failure: HIDDEN(failure)), r"lift\(crash\) crashed"),
        (ChainRetryPolicy([HIDDEN]), r"lift\(crash\) crashed"),
        (Plain(lambda error: 1 / 0), "Plain crashed with ZeroDivisionError"),
        (Plain(lambda error: RetryDecision(retry_delay=30)), "retry_delay must be a timedelta"),
        (
            lift(lambda failure: Decision.retry(random.uniform(1, 60))),
            "Equal inputs gave different decisions",
        ),
        (lift(lambda failure, n=itertools.count(): Decision.retry(next(n))), "Equal inputs"),  # noqa: B008
        (lift(lambda failure: Decision.retry(60 * 2**failure.try_number)), "exceeds the bound of 1 day"),
        (lift(lambda f: f.retry_after and Decision.retry(f.retry_after)), "asks for a wait"),
        (classifier("decider", categories=LATE), r"(?s)A delay of 2 days.*answers\('late'"),
        (
            LLMRetryPolicy("gpt", redactor=hide_emails),
            r"secret reached the prompt of llm\('gpt'\).*hide_emails",
        ),
        (lift(lambda failure: Decision.retry(reason=failure.message[:12])), "secret reached the reason"),
        (Plain(lambda error: RetryDecision.fail(str(error))), "secret reached the reason"),
        (Plain(lambda error: RetryDecision(), lock=threading.Lock()), "does not survive a deep copy"),
    ],
)
def test_planted_bugs_are_caught(policy, message):
    with pytest.raises(AssertionError, match=message):
        check_policy(policy)


@pytest.mark.filterwarnings("error::hypothesis.errors.HypothesisWarning")
def test_a_generated_case_is_shrunk_and_shown_with_its_trace():
    def deep(failure):
        return Decision.retry(1 / (len(failure.causes) < 2))

    with pytest.raises(AssertionError) as caught:
        check_policy(retry_on(KeyboardInterrupt) | deep)
    case, trace = str(caught.value).split("\n\n")[1:]
    assert case.startswith("Failure, on try 1 of 4:")
    assert len(case.splitlines()) == 4
    assert "└─ lift(deep): crashed" in trace
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_your_own_secrets():
    options = {"secrets": ["master@ledger"], "examples": 20}  # of known words, so only that function hides it
    check_policy(redactor(hide_emails) >> (llm("first") | llm("second")), **options)
    with pytest.raises(AssertionError, match=r"llm\('second'\), beneath only the default redactor"):
        check_policy(redactor(hide_emails) >> llm("first") | llm("second"), **options)


def test_the_bound_and_the_failures_can_be_chosen():
    doubling = lift(lambda failure: Decision.retry(60 * 2**failure.try_number))
    check_policy(doubling, failures=failures(max_tries=3), max_delay=960, examples=50)
    with pytest.raises(AssertionError, match="try 4 of 4"):
        check_policy(doubling, failures=failures(max_tries=3), max_delay=959)


class Billing(Exception):
    def __init__(self, account, amount):
        super().__init__(f"{account} owes {amount}")


class ByHelper(RetryPolicy):
    WORDS = ("frozen ledger",)

    def evaluate(self, exception, try_number, max_tries, context=None):
        return self.helper(str(exception))

    def helper(self, text):
        return RetryDecision.retry(DAYS) if any(word in text for word in self.WORDS) else RetryDecision()


def slow_when(condition):
    return when(condition, always(Decision.retry(DAYS)))


DAYS = timedelta(days=3)


@pytest.mark.parametrize(
    "policy",
    [
        retry_on(exit_code=42, delay=DAYS),
        retry_on("acme.errors.QuotaError", delay=DAYS),
        retry_on(ValueError, matching="ledger", delay=DAYS),
        retry_on(matching=r"ORA-\d+", delay=DAYS),
        ExceptionRetryPolicy([RetryRule(Billing, retry_delay=DAYS)]),
        ByHelper(),
        slow_when(partial(lambda failure, word: word in failure.message, word="frozen")),
        slow_when(lambda failure: "ledger" in failure.message and "frozen" in failure.message),
        slow_when(lambda failure: failure.exception_type == "LedgerError"),
        slow_when(lambda failure: isinstance(failure.exception, BrokenPipeError)),
        slow_when(lambda failure: isinstance(failure.exception, requests.exceptions.TooManyRedirects)),
        default_ladder("gpt").with_timeout(3600).gated_by(lambda decision: None) | ByHelper(),
        slow_when(lambda failure: failure.http_status == 409),
        slow_when(lambda failure: failure.dag_id == "billing"),
        slow_when(lambda failure: failure.failed_at.weekday() == 5),
    ],
)
def test_rare_branches_are_reached(policy):
    with pytest.raises(AssertionError, match="A delay of 3 days"):
        check_policy(policy)


@pytest.mark.parametrize(
    "leaky",
    [lambda text: re.sub(r"acct-[\w-]+", "X", text, count=1), lambda text: re.sub(r"acct-", "", text)],
)
def test_a_redactor_that_does_half_its_work(leaky):
    with pytest.raises(AssertionError, match="secret reached the prompt"):
        check_policy(redactor(leaky) >> llm("gpt"), secrets=["acct-primary-billing-ledger-account"])


def test_the_context_and_the_retries_can_be_given():
    policy = lift(lambda failure: Decision.retry(failure.context["params"]["wait"] * 2**failure.try_number))
    with pytest.raises(AssertionError, match="pass context="):
        check_policy(policy)
    check_policy(policy, context={"params": {"wait": 60}}, retries=3, max_delay=960, examples=20)
