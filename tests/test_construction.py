"""Mistakes raise when the DAG is parsed, and the message says how to mend them."""

import re
from datetime import timedelta

import pytest
from airflow.sdk import ExceptionRetryPolicy, RetryRule

import retry_ladder

NAMES = {name: getattr(retry_ladder, name) for name in retry_ladder.__all__} | {
    "ExceptionRetryPolicy": ExceptionRetryPolicy,
    "RetryRule": RetryRule,
    "foreign": ExceptionRetryPolicy([]),
    "timedelta": timedelta,
}


@pytest.mark.parametrize(
    ("expression", "error", "advice"),
    [
        ("Decision.retry(-1)", ValueError, "delay must be finite and at least 0"),
        ("Decision.retry(float('nan'))", ValueError, "finite"),
        ("Decision.retry(1e30)", ValueError, "too long"),
        ("Decision.retry(10**400)", ValueError, "delay"),
        ("Decision.retry(True)", TypeError, "not bool"),
        ("Decision.retry('10s')", TypeError, "seconds or a timedelta"),
        ("Decision('retry')", TypeError, "True or False"),
        ("Decision.fail(category=404)", TypeError, "category must be a string, not int"),
        ("Decision.retry(timedelta(seconds=-1))", ValueError, "at least 0"),
        ("with_backoff(abstain, factor=float('inf'))", ValueError, "finite"),
        ("redactor(builtin='no')", TypeError, "True or False"),
        ("abstain | ExceptionRetryPolicy", TypeError, "did you mean ExceptionRetryPolicy(...)?"),
        ("Decision.fail(404)", TypeError, "reason must be a string"),
        ("Decision.fail(confidence=1.5)", ValueError, "from 0 to 1"),
        ("Decision(False, timedelta(1))", ValueError, "takes no delay"),
        ("TaskFailure.of('KeyError: k')", TypeError, "from_text"),
        ("signals()(KeyError())", TypeError, "TaskFailure.of"),
        ("signals() | KeyError", TypeError, "retry_on(KeyError)"),
        ("KeyError | signals()", TypeError, "retry_on(KeyError)"),
        ("signals | abstain", TypeError, "did you mean signals()?"),
        ("llm | abstain", TypeError, "did you mean llm(...)?"),
        ("abstain | default_ladder", TypeError, "did you mean default_ladder(...)?"),
        ("signals() | RetryRule(KeyError)", TypeError, "rules(...)"),
        ("signals() | Decision.fail()", TypeError, "always(...)"),
        ("signals() | None", TypeError, "not NoneType"),
        ("redactor() | signals()", TypeError, "redactor() >> layer"),
        ("signals() | confidence_gate(0.5)", TypeError, "gated_by(layer, confidence_gate(0.5))"),
        ("lift(lambda exception, try_number, max_tries: None)", TypeError, "function of the failure alone"),
        ("always('retry')", TypeError, "Decision.retry"),
        ("gated_by(abstain, 0.8)", TypeError, "function of the decision"),
        ("gated_by(abstain, confidence_gate)", TypeError, "did you mean confidence_gate(...)?"),
        ("gated_by(confidence_gate(0.8), abstain)", TypeError, "gated_by(layer, confidence_gate"),
        ("when(KeyError, abstain)", TypeError, "when(lambda failure"),
        ("with_timeout(abstain, 0)", ValueError, "more than 0"),
        ("with_backoff(abstain, factor=0.5)", ValueError, "factor"),
        ("with_backoff(abstain, jitter=2)", ValueError, "jitter"),
        ("cached(abstain, 0)", ValueError, "ttl must be more than 0"),
        ("cached(abstain, store='redis_default')", TypeError, "RedisStore('conn_id'), not str"),
        ("with_breaker(abstain, 0)", ValueError, "failures must be positive"),
        ("with_breaker(abstain, cooldown='1m')", TypeError, "cooldown must be seconds"),
        ("with_budget(abstain, 1.5, 60)", TypeError, "calls must be a whole number, not float"),
        ("with_budget(abstain, True, 60)", TypeError, "calls must be a whole number, not bool"),
        ("with_budget(abstain, 5, 0)", ValueError, "per must be more than 0"),
        *(
            (f"LocalStore({path!r})", TypeError, "must name a file")
            for path in (7, "", ":memory:", "redis://db")
        ),
        *((f"RedisStore({name!r})", TypeError, "connection ID") for name in (None, " ", "redis://db")),
        ("TaskFailure.from_text(KeyError())", TypeError, "not KeyError; for an exception"),
        ("confidence_gate(80)", ValueError, "from 0 to 1"),
        ("confidence_gate(0.5, per_category={'auth': 2})", ValueError, "per_category['auth']"),
        ("retry_on()", TypeError, "always(...)"),
        ("retry_on(KeyError, 10)", TypeError, "exception classes or dotted names"),
        ("retry_on(KeyError())", TypeError, "exception classes or dotted names"),
        ("retry_on('HTTPError')", ValueError, "not a dotted name"),
        ("fail_on(KeyError, matching='(')", ValueError, "re.escape"),
        ("fail_on(exit_code='1')", TypeError, "whole number"),
        ("rules([RetryRule(KeyError)])", TypeError, "unpack it with *"),
        ("rules(RetryRule(KeyError, 'fail'))", TypeError, "RetryAction"),
        ("rules(RetryRule((KeyError, OSError)))", TypeError, "exception classes"),
        ("llm('c') >> redactor()", TypeError, "the left of >> must be"),
        ("redactor >> llm('c')", TypeError, "the left of >> must be"),
        ("llm(model='')", TypeError, "pydantic-ai model"),
        ("LLMRetryPolicy(None)", TypeError, "llm_conn_id"),
        ("known_words(['acme'])", TypeError, "unpack it with *"),
        ("known_words('acme') | signals()", TypeError, "known_words('acme') >> layer"),
        ("truncator(0)", ValueError, "positive"),
        ("redactor('password')", TypeError, "function of the text"),
        ("truncator() >> redactor()", ValueError, "cut a secret in half"),
        ("redactor() >> truncator() >> redactor(str.upper)", ValueError, "cut a secret in half"),
        ("truncator() >> (signals() | with_timeout(redactor() >> llm('c'), 1))", ValueError, "in half"),
        ("truncator() >> LLMRetryPolicy('c')", ValueError, "max_exception_length"),
        ("redactor() >> foreign", TypeError, "raw exception"),
        ("redactor() >> truncator() >> with_timeout(abstain | foreign, 1)", TypeError, "raw exception"),
        ("redactor() >> ClassifierRetryPolicy('c', fallback_policy=foreign)", TypeError, "raw exception"),
        ("llm()", TypeError, "connection ID or model="),
        ("llm('c', model='test')", TypeError, "connection ID or model="),
        ("llm(model='test', model_id='x')", TypeError, "does not go with model="),
        ("llm(model=print)", TypeError, "pydantic-ai model"),
        ("llm('')", TypeError, "non-empty"),
        ("classifier('c', categories=['a', 'b'])", TypeError, "ErrorCategory"),
    ],
)
def test_a_mistake_is_refused_with_advice(expression, error, advice):
    with pytest.raises(error, match=re.escape(advice)):
        eval(expression, NAMES)


def test_an_async_function_is_refused():
    async def rung(failure): ...

    with pytest.raises(TypeError, match="async"):
        retry_ladder.lift(rung)
