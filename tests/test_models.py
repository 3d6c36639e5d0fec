"""The model layers, through the real SDK clients."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from importlib.metadata import metadata

import pytest
from airflow.sdk.log import mask_secret
from model_server import MODELS, ModelServer, Reply
from patience import AGES, GROWING_LIMITS, IN_A_CHILD
from pydantic_ai.models import infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai import OpenAIProvider
from support import FAILURE, context, crash, decided, python

from retry_ladder import (
    DEFAULT_CATEGORIES,
    Decision,
    classifier,
    confidence_gate,
    llm,
    with_budget,
    with_timeout,
)
from retry_ladder.layers._models.connections import EXTRAS

TEXT_PROTOCOLS = ["chat", "responses", "anthropic"]
SCRIPTED = Decision.retry(10, "network: scripted", category="network")


def model_object(server, protocol):
    def provider(name):
        return infer_provider_class(name)(api_key="dummy-key", base_url=server.url(protocol))

    return infer_model(MODELS[protocol], provider_factory=provider)


@pytest.mark.parametrize("protocol", TEXT_PROTOCOLS)
def test_an_llm_decides_from_a_connection(server, connect, protocol):
    assert llm(connect(protocol))(FAILURE).unwrap() == SCRIPTED
    (request,) = server.requests
    assert "dummy-key" in request.headers.get("authorization", request.headers.get("x-api-key"))
    assert b"attempt 1 of 4" in request.body
    assert b"RuntimeError: boom" in request.body


@pytest.mark.parametrize("protocol", MODELS)
def test_only_a_decision_model_reports_confidence(server, connect, protocol):
    server.script(Reply(category="auth", confidence=0.83))
    decision = classifier(connect(protocol))(FAILURE).unwrap()
    assert (decision.should_retry, decision.category) == (False, "auth")
    assert decision.confidence == (0.83 if protocol == "typesafe" else None)


def test_a_classifier_applies_a_categorys_own_bar(server, connect):
    strict = {**DEFAULT_CATEGORIES, "auth": replace(DEFAULT_CATEGORIES["auth"], min_confidence=0.9)}
    server.script(Reply("auth", confidence=0.8), Reply("auth", confidence=0.9), Reply("data", confidence=0.2))
    layer = classifier(connect("typesafe"), categories=strict)
    assert [layer.explain(FAILURE).outcome for _ in range(3)] == ["vetoed", "decided", "decided"]


def test_a_category_that_holds_a_secret_keeps_its_bar(server, connect):
    mask_secret("network")
    gate = confidence_gate(0.5, per_category={"network": 0.99})
    assert classifier(connect("typesafe")).gated_by(gate).explain(FAILURE).outcome == "vetoed"
    assert llm(connect())(FAILURE).unwrap().category == "***"  # there it is the model's own text


def test_a_timeout_keeps_the_steps_that_led_to_it(server, connect, monkeypatch):
    monkeypatch.setattr("retry_ladder.combinators._with_timeout._GRACE_SECONDS", AGES)
    assert llm(connect())(FAILURE)  # loads the SDK
    server.script(Reply(fault="hang"))
    for limit in GROWING_LIMITS:
        reason = with_timeout(crash | llm("model"), limit).evaluate(KeyError(), 1, 3).reason
        if server.requests:
            break
    assert "lift(crash): crashed" in reason
    assert reason.endswith(f"llm('model'): timed out, no answer within {limit}s)")


def test_a_model_can_be_named_and_take_its_key_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("chat"))
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    assert llm(model=MODELS["chat"])(FAILURE).unwrap() == SCRIPTED


@pytest.mark.parametrize("protocol", MODELS)
def test_one_model_object_serves_many_calls_and_threads(server, protocol):
    layer = classifier(model=model_object(server, protocol))
    with ThreadPoolExecutor(4) as threads:
        traces = [layer.explain(FAILURE), *threads.map(layer.explain, [FAILURE] * 12)]
    assert [trace.outcome for trace in traces] == ["decided"] * 13
    assert len(server.requests) == 13


def test_a_model_object_keeps_its_headers_and_hides_them(server):
    provider = OpenAIProvider(base_url=server.url("chat"), api_key="dummy-key")
    model = OpenAIChatModel("small", provider=provider, settings={"extra_headers": {"x-token": "private"}})
    layer = llm(model=FallbackModel(model, model))
    assert layer(FAILURE).unwrap() == SCRIPTED
    assert server.requests[0].headers["x-token"] == "private"
    assert repr(llm(model=model)) == "llm(model=OpenAIChatModel('small'))"


def test_a_model_is_asked_inside_a_running_event_loop(connect):
    async def main():
        return llm(connect())(FAILURE)

    assert asyncio.run(main()).unwrap() == SCRIPTED


@pytest.mark.parametrize("refuses", [("tools",), ("tools", "json_schema")])
def test_a_model_without_tool_calling_is_asked_another_way(server, connect, refuses):
    server.script(Reply(refuses=refuses))
    assert llm(connect())(FAILURE).unwrap() == SCRIPTED
    assert len(server.requests) == len(refuses) + 1


@pytest.mark.parametrize("protocol", MODELS)
def test_the_deadline_cancels_the_request(server, connect, protocol):
    layer = classifier(connect(protocol))
    server.script(Reply(), Reply(fault="hang"))
    assert layer(FAILURE)  # loads the SDK
    for limit in GROWING_LIMITS:
        assert with_timeout(layer, limit).explain(FAILURE).outcome == "timed out"
        if len(server.requests) > 1:
            break
    assert server.hung_up.wait(AGES)


def test_a_model_has_a_deadline_of_its_own_unless_one_stands_above(server, connect, monkeypatch):
    monkeypatch.setattr("retry_ladder.layers._models.rung.DEFAULT_TIMEOUT", timedelta(seconds=0.2))
    server.script(Reply(fault="drip", drip_seconds=0.6))
    assert with_timeout(llm(connect()), AGES)(FAILURE).unwrap() == SCRIPTED
    assert llm(connect()).explain(FAILURE).why == "no answer within 0.2s"


@pytest.mark.parametrize(
    ("delay", "task", "expected"),
    [
        (10**30, None, timedelta(hours=24)),
        (10**400, context(), timedelta(hours=24)),
        (900, context(timedelta(minutes=5)), timedelta(minutes=5)),
        (10**12, context(timedelta(days=2)), timedelta(days=2)),
        (-(10**400), None, None),
    ],
)
def test_a_models_delay_is_capped(server, connect, delay, task, expected):
    server.script(Reply(delay=delay))
    assert decided(llm(connect()), KeyError(), 1, 3, task).delay == expected


def test_the_connections_own_key_is_kept_out_of_the_prompt(server, connect):
    decided(llm(connect()), OSError("key dummy-key was refused"))
    assert b"key *** was refused" in server.requests[0].body


def test_a_chain_moves_on_after_an_outage_and_reports_every_link(server, connect):
    with ModelServer(Reply(fault="401")) as first:
        connect("anthropic", "spare")
        layer = llm(connect("chat", "first", to=first, fallback_conn_ids=["spare", " "]))
        assert layer(FAILURE).unwrap() == SCRIPTED
        server.script(Reply(fault="401"))
        assert (
            layer.explain(FAILURE).why == "gpt-4o-mini answered HTTP 401; claude-haiku-4-5 answered HTTP 401"
        )


def test_the_host_reaches_a_provider_that_has_another_name_for_it(connect):
    assert llm(connect(model="litellm:small"))(FAILURE).unwrap() == SCRIPTED


def test_a_vendor_connection_goes_through_its_hook(server, monkeypatch):
    assert llm(azure(server, monkeypatch, model=None), model_id="gpt-4o-mini")(FAILURE).unwrap() == SCRIPTED
    assert server.requests[0].path.startswith("/openai/")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"conn_type": "pydanticai_other"}, "no hook for it is installed"),
        ({"extra": {}}, "names no model"),
        ({"extra": {"model": "gpt-4o-mini"}}, "Unknown model"),
        ({"extra": {"model": "opnai:gpt-4o-mini"}}, "opnai"),
        ({"extra": {"model": "groq:llama"}}, "install the extra retry-ladder[groq]"),
        ({"extra": {"model": "openai-codex:small"}}, "does not suit the provider"),
        ({"extra": {"model": MODELS["chat"], "fallback_conn_ids": "spare"}}, "must be a list"),
        ({"extra": {"model": MODELS["chat"], "fallback_conn_ids": ["odd"]}}, "repeat a connection"),
        ({"extra": {"model": MODELS["chat"], "fallback_conn_ids": ["absent"]}}, "'absent' was not found"),
    ],
)
def test_a_setup_problem_is_named_in_the_reason(server, monkeypatch, changes, cause):
    monkeypatch.setattr("pydantic_ai.models.ALLOW_MODEL_REQUESTS", False)  # even if a guard is broken
    monkeypatch.setenv("AIRFLOW_CONN_ODD", json.dumps(json.loads(server.connection("chat")) | changes))
    answer = llm("odd").evaluate(KeyError(), 1, 3)
    assert answer.action.value == "default"
    assert cause in answer.reason


def test_every_extra_that_a_reason_can_name_exists():
    assert set(metadata("retry-ladder").get_all("Provides-Extra")) >= EXTRAS


def test_a_connection_works_without_the_ai_providers_code(connect):
    code = f"""
import sys
sys.modules["airflow.providers.common.ai.hooks"] = sys.modules["airflow.providers.common.ai.policies"] = None
from retry_ladder import LLMRetryPolicy
{IN_A_CHILD}
print(LLMRetryPolicy({connect()!r}, timeout={AGES}).evaluate(KeyError(), 1, 3).reason)
"""
    assert python(code).endswith("network: scripted\n")


@pytest.mark.parametrize("protocol", MODELS)
def test_beneath_a_budget_a_failed_call_is_one_request(server, connect, protocol):
    server.script(Reply(fault="500"))
    assert with_budget(classifier(connect(protocol)), 9, 60).explain(FAILURE).outcome == "crashed"
    assert len(server.requests) == 1


def azure(server, monkeypatch, **extra):
    extra = {"model": "gpt-4o-mini", "api_version": "2024-10-21", **extra}
    fields = {"conn_type": "pydanticai_azure", "host": server.url("anthropic"), "password": "dummy-key"}
    monkeypatch.setenv("AIRFLOW_CONN_AZURE", json.dumps({**fields, "extra": extra}))
    return "azure"


@pytest.mark.parametrize("through_a_hook", [False, True])
def test_a_throttled_connection_does_not_hold_up_its_fallback(connect, monkeypatch, through_a_hook):
    with ModelServer(Reply(fault="429", retry_after=50)) as first:
        chain = {"fallback_conn_ids": [connect("anthropic", "spare")]}
        name = azure(first, monkeypatch, **chain) if through_a_hook else connect("chat", to=first, **chain)
        assert llm(name)(FAILURE).unwrap() == SCRIPTED
        assert len(first.requests) == 1


def test_keys_that_only_a_hook_reads_are_kept_out_of_the_prompt(server, monkeypatch):
    spare = json.loads(server.connection("chat")) | {"password": "ZebraQuartzMango"}
    monkeypatch.setenv("AIRFLOW_CONN_SPARE", json.dumps(spare))
    name = azure(server, monkeypatch, fallback_conn_ids=["spare"], client_secret="OtterPlumViolet")
    decided(llm(name), OSError("refused ZebraQuartzMango, then OtterPlumViolet"))
    assert b"refused ***, then ***" in server.requests[0].body


def test_openai_is_asked_not_to_keep_the_prompt(server, connect):
    for protocol in ("responses", "chat"):  # chat keeps nothing, and its imitators may refuse the field
        llm(connect(protocol))(FAILURE)
    assert [request.json.get("store") for request in server.requests] == [False, None]


def test_a_stuck_dns_lookup_does_not_hold_the_process_open(server):
    """The lookup never returns, so with a thread that is joined at exit this would not end."""
    code = f"""
{IN_A_CHILD}
import os, socket, threading
from retry_ladder import TaskFailure, llm
os.environ["AIRFLOW_CONN_MODEL"] = {server.connection("chat")!r}
failure = TaskFailure.of(OSError())
assert llm("model")(failure)  # loads the SDK
os.environ["AIRFLOW_CONN_MODEL"] = os.environ["AIRFLOW_CONN_MODEL"].replace("127.0.0.1", "localhost")
stuck = threading.Event()
socket.getaddrinfo = lambda *args, **options: (stuck.set(), threading.Event().wait())
for limit in {GROWING_LIMITS}:
    outcome = llm("model").with_timeout(limit).explain(failure).outcome
    if stuck.is_set():
        break
print(stuck.is_set(), outcome)
"""
    assert python(code).splitlines()[-1] == "True timed out"
