"""What reaches Airflow's stats. tests/services/test_history.py checks the same through a real StatsD port."""

from datetime import timedelta
from unittest.mock import Mock

import pytest
from airflow.sdk._shared.observability.metrics import stats
from support import FAILURE

from retry_ladder import abstain, fail_on, llm, shadow, signals
from retry_ladder.testing import answers, errs, hangs, with_models


@pytest.fixture
def backend(monkeypatch):
    monkeypatch.setattr(stats, "_backend", recorder := Mock())
    return recorder


def counters(ladder, backend):
    ladder.evaluate(FAILURE.exception, 1, 3)
    return [(call.args[0], call.kwargs.get("tags", {})) for call in backend.incr.mock_calls]


def test_a_decision_and_a_shadows_are_counted_and_timed(backend):
    (shadow(fail_on(OSError)) | signals()).evaluate(ConnectionError(), 1, 3)
    assert {call.args[0]: call.kwargs.get("tags") for call in backend.incr.mock_calls} == {
        "retry_ladder.decisions.retry": {"action": "retry", "rung": "signals", "category": "network"},
        "retry_ladder.rungs.signals.retry": None,
        "retry_ladder.categories.network": None,
        "retry_ladder.shadow.decisions.fail": {"action": "fail", "rung": "fail_on", "category": "none"},
        "retry_ladder.shadow.rungs.fail_on.fail": None,
        "retry_ladder.shadow.categories.none": None,
    }
    ((name, latency),) = (call.args for call in backend.timing.mock_calls)
    assert (name, type(latency)) == ("retry_ladder.latency", timedelta)


def test_a_backend_that_fails_costs_no_decision(backend):
    backend.timing.side_effect = OSError
    assert fail_on(KeyError).evaluate(KeyError(), 1, 3).action.value == "fail"


def test_free_text_makes_no_new_series_and_each_model_error_is_counted(backend):
    ladder = with_models(llm("a") | llm("b") | llm("c"), errs(), hangs(), answers("Free text!", retry=False))
    assert counters(ladder, backend) == [
        ("retry_ladder.decisions.fail", {"action": "fail", "rung": "llm", "category": "other"}),
        ("retry_ladder.rungs.llm.fail", {}),
        ("retry_ladder.categories.other", {}),
        ("retry_ladder.model_errors", {"rung": "llm", "outcome": "crashed"}),
        ("retry_ladder.model_errors", {"rung": "llm", "outcome": "timed_out"}),
    ]


def test_no_decision_is_counted_once(backend):
    tags = {"action": "default", "rung": "none", "category": "none"}
    assert counters(abstain, backend) == [("retry_ladder.decisions.default", tags)]
