"""The prebuilt classes beside the AI provider's, through real SDK clients: same action, delay and reason."""

import copy
import dataclasses
import inspect
import pickle
from datetime import timedelta

import pytest
from airflow.providers.common.ai.policies import retry as peer
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryDecision, RetryPolicy, RetryRule
from airflow.sdk.log import mask_secret
from model_server import MODELS, ModelServer, Reply
from support import caused, outcome, public_names, raised

import retry_ladder
from retry_ladder import Layer, TaskFailure, fail_on, retry_on
from retry_ladder import policies as ours

CLASSES = ["LLMRetryPolicy", "ClassifierRetryPolicy"]
ERROR = raised(caused(ConnectionError("login with hunter22 was reset by the other side"), OSError("inner")))
RETRY_RULE = RetryRule(ConnectionError, retry_delay=timedelta(seconds=7))
RULE_LISTS = {
    "none": None,
    "empty": [],
    "retry": [RETRY_RULE],
    "fail": [RetryRule(KeyError), RetryRule("builtins.OSError", RetryAction.FAIL, reason="by rule")],
    "default": [RetryRule(OSError, RetryAction.DEFAULT), RETRY_RULE],
    "unmatched": [RetryRule(OSError, match_subclasses=False)],
}


@pytest.fixture
def same(server):
    """Run both libraries on one script, assert that they agree, and return the outcome."""

    def compare(build, *replies):
        outcomes = []
        for library in (peer, ours):
            server.script(*replies)
            outcomes.append(outcome(build(library).evaluate(exception=ERROR, try_number=2, max_tries=4)))
        assert outcomes[1] == outcomes[0]
        return outcomes[1]

    return compare


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic"])
@pytest.mark.parametrize(
    "reply",
    [
        Reply("rate_limit", delay=60, reasoning="Throttled; wait a minute."),
        Reply("auth", should_retry=False, delay=30),
        Reply("made_up", delay=0, reasoning=""),
        Reply(delay=-5, reasoning="trop de requêtes 🐌"),
    ],
)
def test_llm_answers(same, connect, protocol, reply):
    def build(lib):
        as_theirs = {} if reply.reasoning.isascii() else {"redactor": lib.redact_registered_secrets}
        return lib.LLMRetryPolicy(connect(protocol), fallback_rules=[RETRY_RULE], **as_theirs)

    action, _, _ = same(build, reply)
    assert action == ("retry" if reply.should_retry else "fail")


@pytest.mark.parametrize(
    ("protocol", "category"),
    [*(("typesafe", name) for name in ours.DEFAULT_CATEGORIES), *((name, "network") for name in MODELS)],
)
def test_classifier_answers(same, connect, protocol, category):
    _, _, reason = same(lambda lib: lib.ClassifierRetryPolicy(connect(protocol)), Reply(category))
    assert reason.startswith(f"category={category} ")


@pytest.mark.parametrize("category", ["lax", "strict", "plain"])
@pytest.mark.parametrize(
    ("protocol", "confidence"), [*(("typesafe", value) for value in (0, 0.3, 0.599, 0.6, 1)), ("chat", 1)]
)
def test_bars(same, connect, protocol, confidence, category):
    def build(lib):
        categories = {
            "lax": lib.ErrorCategory("Passes.", delay=timedelta(seconds=1.5), min_confidence=0.3),
            "strict": lib.ErrorCategory("Stays.", retry=False, min_confidence=0.9),
            "plain": lib.ErrorCategory("Other."),
        }
        return lib.ClassifierRetryPolicy(connect(protocol), categories=categories, min_confidence=0.6)

    action, _, _ = same(build, Reply(category, confidence=confidence))
    passes = protocol == "typesafe" and confidence >= {"lax": 0.3, "strict": 0.9, "plain": 0.6}[category]
    assert (action != "default") == passes


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize("fault", ["401", "500", "429", "garbage", "reset"])
def test_faults(same, connect, monkeypatch, name, protocol, fault):
    for sdk in ("openai", "anthropic"):  # they still retry, but without the wait
        monkeypatch.setattr(f"{sdk}._base_client.INITIAL_RETRY_DELAY", 0.001)
    reply = Reply(fault=fault, retry_after=0.01)
    _, delay, _ = same(lambda lib: getattr(lib, name)(connect(protocol), fallback_rules=[RETRY_RULE]), reply)
    assert delay == RETRY_RULE.retry_delay


@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize("first", [Reply(fault="429", retry_after=0.01), Reply(fault="unknown_category")])
@pytest.mark.parametrize("recovers", [True, False])
def test_a_bad_first_answer(same, connect, protocol, first, recovers):
    replies = (first, Reply("auth")) if recovers else (first,)
    action, _, _ = same(lambda lib: lib.ClassifierRetryPolicy(connect(protocol)), *replies)
    assert action == "default" or recovers


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("kind", RULE_LISTS)
def test_fallback_rules(same, connect, name, kind):
    action, _, _ = same(
        lambda lib: getattr(lib, name)(connect(), None, None, RULE_LISTS[kind]), Reply(fault="401")
    )
    assert action == (kind if kind in ("retry", "fail") else "default")


class Says(RetryPolicy):
    def __init__(self, answer):
        self.answer = answer

    def evaluate(self, exception, try_number, max_tries, context=None):
        return self.answer or 1 / 0


def always_fail(self, exception, try_number, max_tries, context=None):
    return RetryDecision.fail("overridden")


ESCALATIONS = {
    "llm": lambda lib: lib.LLMRetryPolicy("spare"),
    "classifier": lambda lib: lib.ClassifierRetryPolicy("spare"),
    "unsure classifier": lambda lib: lib.ClassifierRetryPolicy(
        "spare", None, None, [RETRY_RULE], min_confidence=1
    ),
    "rules": lambda lib: ExceptionRetryPolicy(RULE_LISTS["fail"]),
    "subclass": lambda lib: type("Own", (lib.LLMRetryPolicy,), {"evaluate": always_fail})("spare"),
    "no reason": lambda lib: Says(RetryDecision.fail()),
    "default": lambda lib: Says(RetryDecision(reason="not mine")),
    "crash": lambda lib: Says(None),
    "layer": lambda lib: retry_on(OSError),
    "ladder": lambda lib: fail_on(KeyError) | retry_on(OSError, delay=3) | fail_on(Exception),
}


@pytest.mark.parametrize("escalation", ESCALATIONS)
@pytest.mark.parametrize(
    ("why", "protocol", "reply", "rules"),
    [
        ("below_threshold", "typesafe", Reply(confidence=0.2), "retry"),
        ("missing_confidence", "chat", Reply(), "none"),
        ("model_error", "typesafe", Reply(fault="401"), "default"),
    ],
)
def test_escalation(same, connect, escalation, why, protocol, reply, rules):
    connect("chat", "spare")

    def build(lib):
        options = {"fallback_policy": ESCALATIONS[escalation](lib), "fallback_rules": RULE_LISTS[rules]}
        return lib.ClassifierRetryPolicy(connect(protocol), min_confidence=0.6, **options)

    _, _, reason = same(build, reply, Reply("transient"))
    undecided = escalation in ("default", "crash")
    assert reason.startswith(
        f"classifier answer not applied ({why}); " if undecided else f"escalated ({why})"
    )


@pytest.mark.parametrize("conn_type", ["generic", "http"])
def test_another_connection_type_is_read_as_a_plain_one(same, server, monkeypatch, conn_type):
    monkeypatch.setenv("AIRFLOW_CONN_OTHER", server.connection("chat").replace("pydanticai", conn_type))
    assert same(lambda lib: lib.LLMRetryPolicy("other"), Reply())[0] == "retry"


@pytest.mark.parametrize("name", CLASSES)
def test_a_chain_of_connections(same, connect, name):
    with ModelServer(refuse=True) as down:
        connect("anthropic", "spare")
        connect("chat", "first", to=down, fallback_conn_ids=["spare"])
        assert same(lambda lib: getattr(lib, name)("first"), Reply())[0] == "retry"


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"redactor": str.upper},
        {"redact_exception": False},
        {"max_exception_length": 14},
        {"include_traceback": True},
        {"include_traceback": True, "max_exception_length": 45},
        {"model_id": "openai-chat:other", "instructions": "Our own."},
    ],
)
def test_the_model_is_shown_the_same_error(server, connect, name, options):
    mask_secret("hunter22")
    as_theirs = {"redactor": ours.redact_registered_secrets} if options.get("redact_exception", True) else {}
    getattr(peer, name)(connect(), **options).evaluate(ERROR, 2, 4)
    getattr(ours, name)(connect(), **as_theirs | options).evaluate(ERROR, 2, 4)
    theirs, mine = (request.json for request in server.requests)
    (lead, error), (_, their_error) = (
        body["messages"][-1]["content"].split("\n\n", 1) for body in (mine, theirs)
    )
    assert "attempt 2 of 5" in lead
    assert (error, mine["model"]) == (their_error, theirs["model"])
    assert mine["messages"][0]["content"] == getattr(ours, name)("c", **options).instructions
    assert [tool["function"]["name"] for tool in mine["tools"]] == ["final_result"]


def test_categories_travel_in_the_authors_order_and_are_copied(server, connect):
    categories = {"network": ours.ErrorCategory("Zulu."), "bug": ours.ErrorCategory("Alpha.", retry=False)}
    policy = ours.ClassifierRetryPolicy(connect("typesafe"), categories=categories)
    categories.clear()
    policy.evaluate(ERROR, 1, 3)
    criteria = server.requests[0].json["questions"]["response"]["criteria"]
    assert list(criteria.items()) == [("network", "Zulu."), ("bug", "Alpha.")]
    assert list(policy.categories) == ["network", "bug"]


@pytest.mark.parametrize(
    "expression",
    [
        "LLMRetryPolicy('c', max_exception_length=0)",
        "LLMRetryPolicy('c', redactor=str.upper, redact_exception=False)",
        "ClassifierRetryPolicy('c', min_confidence=1.1)",
        "ClassifierRetryPolicy('c', min_confidence=float('nan'))",
        "ClassifierRetryPolicy('c', min_confidence=True)",
        "ClassifierRetryPolicy('c', min_confidence='high')",
        "ClassifierRetryPolicy('c', fallback_policy=print)",
        "ClassifierRetryPolicy('c', categories={})",
        "ClassifierRetryPolicy('c', categories=['a', 'b'])",
        "ClassifierRetryPolicy('c', categories={'a': ErrorCategory('A')})",
        "ClassifierRetryPolicy('c', categories={**DEFAULT_CATEGORIES, 'a': 'A'})",
        "ClassifierRetryPolicy('c', categories={**DEFAULT_CATEGORIES, ' ': ErrorCategory('A')})",
        "ClassifierRetryPolicy('c', categories=dict.fromkeys('ab', ErrorCategory('A', min_confidence=1)))",
        "ErrorCategory(' ')",
        "ErrorCategory('A', retry=1)",
        "ErrorCategory('A', delay=60)",
        "ErrorCategory('A', delay=-timedelta(1))",
        "ErrorCategory('A', retry=False, delay=timedelta(0))",
        "ErrorCategory('A', min_confidence=-0.1)",
    ],
)
def test_the_same_arguments_are_refused(expression):
    with pytest.raises((TypeError, ValueError)) as theirs:
        eval(expression, {**vars(peer), "timedelta": timedelta})
    with pytest.raises(theirs.type):
        eval(expression, {**vars(ours), "timedelta": timedelta})


@pytest.mark.parametrize(
    "name", [*CLASSES, "ErrorCategory", "ErrorClassification", "redact_registered_secrets"]
)
def test_the_signatures_match(name):
    def shape(library):
        parameters = inspect.signature(getattr(library, name)).parameters.values()
        return {
            p.name: (p.kind, p.default, p.kind is not p.KEYWORD_ONLY and i) for i, p in enumerate(parameters)
        }

    assert shape(ours) == shape(peer)


def test_the_names_and_the_default_table_match():
    assert sorted(ours.__all__) == sorted(peer.__all__)
    assert all(getattr(retry_ladder, name) is getattr(ours, name) for name in ours.__all__)
    mine, theirs = (
        [(n, c.retry, c.delay) for n, c in lib.DEFAULT_CATEGORIES.items()] for lib in (ours, peer)
    )
    assert mine == theirs
    assert all(name in ours.DEFAULT_INSTRUCTIONS for name in ours.DEFAULT_CATEGORIES)
    assert not any(name in ours.CLASSIFIER_INSTRUCTIONS for name in ours.DEFAULT_CATEGORIES)
    with pytest.raises(TypeError):
        ours.DEFAULT_CATEGORIES["auth"] = None


def test_every_argument_is_an_attribute_and_a_policy_is_plain_data():
    arguments = {
        "llm_conn_id": "c",
        "model_id": "openai:m",
        "instructions": "Ours.",
        "fallback_rules": [RETRY_RULE],
        "timeout": 5,
        "categories": {
            **ours.DEFAULT_CATEGORIES,
            "x": dataclasses.replace(ours.ErrorCategory("X"), retry=False),
        },
        "min_confidence": 0.5,
        "fallback_policy": ours.LLMRetryPolicy("d", redact_exception=False),
        "redactor": str.upper,
        "max_exception_length": 9,
        "include_traceback": True,
    }
    policy = ours.ClassifierRetryPolicy(**arguments)
    assert {name: getattr(policy, name) for name in arguments} == arguments
    names = {**public_names(), "RetryRule": RetryRule, "timedelta": timedelta, "upper": str.upper}
    assert policy == copy.deepcopy(policy) == pickle.loads(pickle.dumps(policy)) == eval(repr(policy), names)
    assert policy != dataclasses.replace(policy, fallback_policy=None)
    assert repr(ours.ClassifierRetryPolicy("c")) == "ClassifierRetryPolicy('c')"
    assert ours.LLMRetryPolicy("c").redactor == retry_ladder.redactor()


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("reply", [Reply(), Reply(fault="401")])
def test_a_policy_decides_as_its_ladder_does_and_composes(server, connect, name, reply):
    server.script(reply)
    policy, failure = getattr(ours, name)(connect(), fallback_rules=[RETRY_RULE]), TaskFailure.of(ERROR)
    assert isinstance(policy.ladder, Layer)
    assert (
        policy(failure).unwrap()
        == policy.ladder(failure).unwrap()
        == (fail_on(KeyError) | policy)(failure).unwrap()
    )
