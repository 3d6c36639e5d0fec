"""One test for each row of "What differs" in docs/models.md."""

import asyncio
from datetime import timedelta
from unittest.mock import MagicMock

import pytest
from airflow.sdk import Connection, RetryDecision, RetryRule
from airflow.sdk.log import mask_secret
from model_server import MODELS, Reply
from support import Unprintable, context, outcome, python

from retry_ladder import ClassifierRetryPolicy, LLMRetryPolicy, known_words, redact_registered_secrets

ANSWERED = ("retry", timedelta(seconds=10), "network: scripted")


def ask(policy, error=None, task=None):
    return outcome(policy.evaluate(error or KeyError(), 1, 3, task))


@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize(
    "slow", [Reply(fault="hang"), Reply(fault="drip"), Reply(fault="429", retry_after=5)]
)
def test_the_timeout_bounds_the_whole_call(server, connect, protocol, slow):
    """Waiting longer would bring an answer, from this connection or from the next."""
    connect("chat", "spare")
    chain = [] if slow.fault == "429" else ["spare"]  # after a refusal, the next one is asked at once
    policy = ClassifierRetryPolicy(
        connect(protocol, fallback_conn_ids=chain), fallback_rules=[RetryRule(KeyError)], timeout=0.5
    )
    assert ask(ClassifierRetryPolicy("model"))[0] == "retry"  # loads the SDKs
    server.script(slow, Reply())
    assert ask(policy)[2] == "classifier answer not applied (model_error); Matched rule for KeyError"
    assert len(server.requests) <= 1


@pytest.mark.parametrize("cls", [LLMRetryPolicy, ClassifierRetryPolicy])
@pytest.mark.parametrize(
    ("redactor", "sent"),
    [
        (None, "*** refused ***"),
        (known_words("zuorix"), "zuorix refused ***"),
        (redact_registered_secrets, "zuorix refused Rosalind"),
    ],
)
def test_the_model_gets_only_known_words(server, connect, cls, redactor, sent):
    assert ask(cls(connect(), redactor=redactor), OSError("zuorix refused Rosalind"))[0] == "retry"
    assert server.requests[0].json["messages"][-1]["content"].endswith(f"OSError: {sent}")


def test_a_huge_delay_is_capped(server, connect):
    server.script(Reply(delay=10**12))
    assert ask(LLMRetryPolicy(connect()))[1] == timedelta(hours=24)
    assert ask(LLMRetryPolicy(connect()), task=context(timedelta(minutes=5)))[1] == timedelta(minutes=5)


def test_the_models_reasoning_is_masked_and_cleaned(server, connect):
    mask_secret("hunter22")
    server.script(Reply(reasoning="saw\x00hunter22\nthen " + "x" * 600))
    assert ask(LLMRetryPolicy(connect()))[2] == "network: saw *** then ***"
    as_theirs = LLMRetryPolicy("model", redactor=redact_registered_secrets)
    assert ask(as_theirs)[2] == "network: saw *** then ".ljust(500, "x")


def test_an_encoded_secret_is_masked(server, connect):
    mask_secret("p@ss/word")
    uri = Connection(
        conn_id="db", conn_type="postgres", login="etl", password="p@ss/word", host="db"
    ).get_uri()
    ask(LLMRetryPolicy(connect()), OSError(uri))
    assert b"postgres://etl:***@db" in server.requests[0].body


@pytest.mark.parametrize("confidence", [1.5, -0.1])
def test_a_confidence_out_of_range_counts_as_not_reported(server, connect, confidence):
    server.script(Reply(confidence=confidence))
    assert "(missing_confidence)" in ask(ClassifierRetryPolicy(connect("typesafe"), min_confidence=0.6))[2]
    assert "confidence=n/a" in ask(ClassifierRetryPolicy(connect("typesafe")))[2]


def test_it_works_in_a_running_event_loop(connect):
    async def main():
        return ask(LLMRetryPolicy(connect()))

    assert asyncio.run(main()) == ANSWERED


def test_it_works_after_a_fork(connect):
    code = f"""
import os
from retry_ladder import LLMRetryPolicy
policy = LLMRetryPolicy({connect()!r})
print("parent", policy.evaluate(KeyError(), 1, 3).reason, flush=True)
if os.fork() == 0:
    print("child", policy.evaluate(KeyError(), 1, 3).reason, flush=True)
    os._exit(0)
os.wait()
"""
    assert {"parent network: scripted", "child network: scripted"} <= set(python(code).splitlines())


@pytest.mark.parametrize("include_traceback", [False, True])
@pytest.mark.parametrize("error", [OSError("bad \udcff name"), Unprintable()])
def test_odd_exceptions_are_still_classified(connect, error, include_traceback):
    assert ask(LLMRetryPolicy(connect(), include_traceback=include_traceback), error) == ANSWERED


def test_a_model_without_tool_calling_answers(server, connect):
    server.script(Reply(refuses=("tools",)))
    connect(model="ollama:small")
    assert ask(LLMRetryPolicy("model")) == ANSWERED
    assert ask(ClassifierRetryPolicy("model"))[:2] == ANSWERED[:2]
    assert server.requests[-1].json["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("cls", [LLMRetryPolicy, ClassifierRetryPolicy])
def test_a_mistyped_connection_is_named_and_a_bad_timeout_refused(cls):
    action, _, reason = ask(cls("mistyped"))
    assert action == "default"
    assert reason.endswith("connection 'mistyped' was not found")
    with pytest.raises(ValueError, match="timeout"):
        cls("c", timeout=-1)


def test_nothing_heavy_loads_until_a_model_is_asked():
    code = """
import sys
from retry_ladder import ClassifierRetryPolicy, LLMRetryPolicy, TaskFailure, default_ladder, retry_on
ladder = retry_on("airflow.exceptions.AirflowException") | default_ladder("c") | LLMRetryPolicy("c")
ladder |= ClassifierRetryPolicy("c", min_confidence=0.5)
print(bool(ladder(TaskFailure.of(TimeoutError()))), bool(repr(ladder)))
print({"airflow", "pydantic", "pydantic_ai", "rich", "typer"} & set(sys.modules))
from airflow.sdk import RetryPolicy
answer = ladder.evaluate(TimeoutError(), 1, 3)
print(isinstance(ladder, RetryPolicy), answer.action.value, "pydantic_ai" in sys.modules)
"""
    printed = python(code).splitlines()
    assert (printed[:2], printed[-1]) == (["True True", "set()"], "True retry False")


def test_a_model_sees_the_members_of_a_group(server, connect):
    mask_secret("hunter2-secret")
    members = [ConnectionResetError("reset by db, with hunter2-secret"), KeyError("id")]
    ask(LLMRetryPolicy(connect()), ExceptionGroup("two jobs", members))
    sent = server.requests[0].body.decode()
    assert "- ConnectionResetError: reset by db, with ***" in sent
    assert "- KeyError: 'id'" in sent


def test_a_mock_of_a_policy_is_a_fallback_policy():
    mock = MagicMock(spec=LLMRetryPolicy)
    mock.evaluate.return_value = RetryDecision.retry(timedelta(seconds=7), "mocked")
    answer = ask(ClassifierRetryPolicy("missing", fallback_policy=mock))
    assert answer == ("retry", timedelta(seconds=7), "escalated (model_error); mocked")
