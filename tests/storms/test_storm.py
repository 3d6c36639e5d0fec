"""200 look-alike failures from 4 processes, against a real SDK client."""

import json
import subprocess
import sys

import pytest
from model_server import Reply
from patience import IN_A_CHILD
from support import python

WORKER = """
{patience}
import json, sys, uuid
from retry_ladder import *
store = {store!r}
ladder = {ladder}
errors = (RuntimeError(f"step {{uuid.uuid4()}} failed on w{{n}}.lan, part {{n}}") for n in range({count}))
decided = sum(bool(ladder(TaskFailure.of(error))) for error in errors)
print(json.dumps([decided, "pydantic_ai" in sys.modules]))
"""
DEFAULT = "default_ladder('model', store=store)"
HURRIED = "cached(with_breaker(with_timeout(llm('model'), 6), 3, 3600, store), store=store)"


def storm(store, ladder):
    code = WORKER.format(patience=IN_A_CHILD, store=store, ladder=ladder, count=50)
    workers = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in range(4)]
    decided = sum(json.loads(worker.communicate()[0].splitlines()[-1])[0] for worker in workers)
    late = WORKER.format(patience=IN_A_CHILD, store=store, ladder=ladder, count=1)
    latecomer = json.loads(python(late).splitlines()[-1])
    return decided, latecomer[1]


def test_a_storm_costs_one_call_and_a_hit_loads_no_model_library(store, server, connect):
    connect()
    assert storm(store, DEFAULT) == (200, False)
    assert 1 <= len(server.requests) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "ladder"), [("500", DEFAULT), ("garbage", DEFAULT), ("hang", HURRIED)])
def test_a_model_that_is_down_is_soon_left_alone(store, server, connect, fault, ladder):
    server.script(Reply(fault=fault))
    connect()
    assert storm(store, ladder) == (0, False)
    assert len(server.requests) <= 8
