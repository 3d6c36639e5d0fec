"""Two rungs share a cache, breaker or budget only if they are surely configured alike."""

import gc
import re
import threading
import weakref
from collections import deque, namedtuple
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from types import ModuleType

import pytest
from airflow.sdk import ExceptionRetryPolicy, RetryRule
from patience import IN_A_CHILD
from pydantic_ai.models.test import TestModel as Model
from support import FAILURE, crash, decided, python

from retry_ladder import (
    Decision,
    TaskFailure,
    abstain,
    cached,
    fail_on,
    lift,
    llm,
    redactor,
    rules,
    when,
    with_breaker,
    with_budget,
    with_timeout,
)
from retry_ladder._stores.keys import identity


def shares(first, other):
    with_budget(first, 1, 3600)(FAILURE)
    return with_budget(other, 1, 3600).explain(FAILURE).why.endswith("is spent")


def holding(setting):
    return lambda failure: setting and None


def with_defaults(positional=0, named=0):
    return lambda failure, positional=positional, *, named=named: None


def takes(setting, failure, named=None):
    return None


class Configured:
    def __init__(self, setting):
        self.setting = setting

    def __call__(self, failure):
        return None


class Slotted:
    __slots__ = ("setting", "unset")
    __init__, __call__ = Configured.__init__, Configured.__call__


@dataclass(frozen=True)
class Settings:
    limit: int


@dataclass(frozen=True, kw_only=True)
class Either:
    fail: int | None = None
    retry: int | None = None
    note: int = field(default=0, compare=False)


def with_attribute(setting):
    (rung := holding(0)).setting = setting
    return rung


def nested(layer):
    for _ in range(8):
        layer = with_timeout(layer, 60)
    return layer


Low, High = namedtuple("Low", "limit"), namedtuple("High", "limit")
VARIATIONS = {
    "a pattern": lambda n: fail_on(matching=f"code {n}"),
    "a pattern's flags": lambda n: fail_on(matching=re.compile("code", [re.I, re.S][n])),
    "a class": lambda n: fail_on([KeyError, OSError][n]),
    "a rule": lambda n: rules(RetryRule(KeyError, retry_delay=timedelta(n))),
    "a foreign policy": lambda n: ExceptionRetryPolicy([RetryRule(KeyError, retry_delay=timedelta(n))]),
    "a deep rung": lambda n: nested(fail_on(exit_code=n)),
    "a model's name": lambda n: when(holding(0), llm(model=Model(model_name=f"m{n}"))),
    "a model's settings": lambda n: when(holding(0), llm(model=Model(settings={"seed": n}))),
    "a function's code": lambda n: [lambda f: f.try_number > 9 or None, lambda f: f.try_number < 9 or None][
        n
    ],
    "a function's names": lambda n: [lambda f: f.dag_id, lambda f: f.task_id][n],
    "a default": lambda n: with_defaults(positional=n),
    "a keyword's default": lambda n: with_defaults(named=n),
    "a list": lambda n: holding([n]),
    "a set": lambda n: holding({n, 7}),
    "a frozen record": lambda n: holding(Settings(n)),
    "which field is set": lambda n: holding(Either(**{["fail", "retry"][n]: 1})),
    "a field that is not compared": lambda n: holding(Either(note=n)),
    "a named tuple's class": lambda n: holding([Low, High][n](1)),
    "generated code": lambda n: eval(compile(f"lambda f: f.try_number == {n + 7} or None", __file__, "eval")),
    "a function's attribute": with_attribute,
    "a pattern's method": lambda n: holding(re.compile(f"code {n}").search),
    "which method": lambda n: holding(["a".startswith, "a".endswith][n]),
    "a partial's argument": lambda n: partial(takes, n),
    "a partial's keyword": lambda n: partial(takes, 0, named=n),
    "a partial's function": lambda n: partial([holding(1), holding(2)][n]),
    "an object": Configured,
    "an object with slots": Slotted,
    "a method": lambda n: Configured(n).__call__,
}


@pytest.mark.parametrize("build", VARIATIONS.values(), ids=VARIATIONS)
def test_each_setting_counts_and_nothing_else_does(build):
    assert not shares(build(0), build(1))
    assert shares(abstain | build(0), build(0))


def counting():
    calls = 0

    def rung(failure):
        nonlocal calls
        calls += 1

    return rung


def noting():
    seen = {}

    def rung(failure):
        seen[failure.message] = True

    return rung


class Tallying:
    def __init__(self):
        self.calls = 0

    def __call__(self, failure):
        self.calls += 1


@pytest.mark.parametrize("build", [counting, noting, Tallying])
def test_what_a_rung_changes_as_it_runs_does_not_count(build):
    ladder = with_budget(build(), 1, 3600)
    assert [ladder.explain(FAILURE).outcome for _ in range(2)] == ["no match", "skipped"]
    assert with_budget(build(), 1, 3600).explain(FAILURE).outcome == "skipped"  # as in the next task


def recursive(limit):
    def rung(failure, depth=0):
        return rung(failure, depth + 1) if depth < limit else None

    return rung


def test_a_function_may_call_itself():
    assert (shares(recursive(1), recursive(2)), shares(recursive(1), recursive(1))) == (False, True)


def test_helpers_that_share_their_callees_are_each_read_once():
    """Read once for each path to it, the last of these would take hours."""
    level = (len,)
    for _ in range(7):
        level = tuple(holding(level) for _ in range(30))
    assert shares(level[0], level[1])


def failing_on(words):
    def rung(failure):
        (found := []).append(failure.message in words)
        return Decision.fail() if any(found) else None

    return rung


@pytest.mark.parametrize("kind", [list, set, tuple, frozenset, dict.fromkeys, deque])
def test_two_functions_from_one_factory_keep_their_own_answers(kind):
    assert decided(cached(failing_on(kind(["boom"]))), OSError("boom")) == Decision.fail()
    assert decided(cached(failing_on(kind(["other"]))), OSError("boom")) is None


def test_so_they_do_if_their_lists_were_once_equal():
    grown, other = cached(failing_on(words := [])), cached(failing_on([]))
    grown(FAILURE)
    words.append("later")
    assert [decided(ladder, OSError("later")) for ladder in (grown, other)] == [Decision.fail(), None]


def circle():
    (values := []).append(values)
    return values


@pytest.mark.parametrize(
    "build",
    [
        lambda: holding(threading.Lock()),
        lambda: holding(circle()),
        lambda: holding(list(range(10**6))),
        lambda: fail_on(type("E", (OSError,), {})),
    ],
    ids=["an opaque object", "a list that holds itself", "a vast list", "a class with no name to import"],
)
def test_what_is_unsure_shares_only_with_itself(build, caplog):
    assert not shares(build(), build())
    with_budget(build(), 1, 60).evaluate(OSError(), 1, 3)
    assert "shares nothing with other tasks" in caplog.text
    ladder = with_budget(build(), 1, 3600)
    assert [ladder.explain(FAILURE).outcome for _ in range(2)] == ["no match", "skipped"]


DAG = """
import sys, structlog
from dataclasses import dataclass, replace
from os import environ
from retry_ladder import *

WORDS, log = tuple(sys.argv[1:]), structlog.get_logger()
environ["AIRFLOW_CTX_TASK_ID"] = str(id(log))

def at_once(layer):
    return lambda failure: layer(failure).map(lambda d: replace(d, delay=0))

class Delays:
    usual = 9

@dataclass(frozen=True)
class Doubling:
    factor: int

    def __call__(self, seconds):
        return self.apply(seconds)

    def apply(self, seconds):
        return seconds * self.factor

def rung(failure, longer=Doubling(2)):
    if failure.dag_id in {"orders", "billing", "ledger"}:
        return Nothing
    log.warning("asked", task=environ["AIRFLOW_CTX_TASK_ID"])
    return Decision.retry(longer(Delays.usual)) if any(word in failure.message for word in WORDS) else Nothing

cached(at_once(lift(rung)), store=LocalStore("store"))(TaskFailure.of(OSError("boom")))
"""


def test_processes_share_a_plain_function_until_its_code_or_its_settings_change(tmp_path):
    def is_asked(source, word):
        (tmp_path / "dag.py").write_text(source)
        code = f"import sys; sys.argv[1:] = [{word!r}]; sys.dont_write_bytecode = True; import dag"
        return "asked" in python(f"{IN_A_CHILD}; {code}", cwd=tmp_path)

    assert [is_asked(source, "boom") for source in (DAG, f"# A comment.\n{DAG}")] == [True, False]
    assert is_asked(DAG, "other")
    for before, after in [("any(", "all("), ("usual = 9", "usual = 8"), ("seconds *", "seconds +")]:
        assert is_asked(DAG.replace(before, after), "boom"), after


def test_a_cached_answer_goes_by_what_a_function_reads_from_the_authors_module():
    def reading(delay):
        (settings := ModuleType("settings")).DELAY = delay
        return cached(lambda failure: Decision.retry(settings.DELAY))

    assert [decided(reading(delay), OSError()).delay.seconds for delay in (10, 600)] == [10, 600]
    assert reading(10).explain(TaskFailure.of(OSError())).steps == ()


def test_a_breaker_holds_across_tasks_around_a_redactor_with_a_table():
    def ladder():
        table = {"ada": "<name>"}
        hide = redactor(lambda text: table.get(text, text))
        return with_breaker(hide >> crash, failures=1, cooldown=3600)

    assert [ladder().explain(FAILURE).outcome for _ in range(2)] == ["crashed", "skipped"]


def test_a_layer_that_was_read_is_not_kept_alive():
    rung = Configured([1])
    alive = weakref.ref(rung)
    identity(lift(rung), exact=False), identity(lift(rung), exact=True)
    del rung
    gc.collect()
    assert alive() is None
