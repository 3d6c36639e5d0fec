"""The Variable retry_ladder governs the default wherever it stands, and never an author's rules."""

import json
import logging

import pytest
from airflow.sdk import Variable
from airflow.sdk.execution_time import task_runner
from timelines import REFUSED, Task

from retry_ladder import at_most, default_ladder, fail_on, lift, redactor, retry_on, switchable, with_timeout
from retry_ladder._runtime import EVENT

BUG = NameError("name 'rows' is not defined")
DEFAULT = default_ladder()
PLACES = {
    "alone": DEFAULT,
    "behind a rule": retry_on(KeyError) | DEFAULT,
    "before a rule": DEFAULT | retry_on(KeyError),
    "nested": with_timeout(at_most(redactor() >> DEFAULT, 2), 600),
    "in a function": lift(lambda failure: DEFAULT(failure)),
    "with a model": default_ladder("absent"),
}


def action(ladder, error=BUG):
    return Task().fails(ladder, error).action.value


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, "fail"),
        ("", "fail"),
        (" LIVE", "fail"),
        ("shadow", "default"),
        ("off", "default"),
        ("0", "default"),
    ],
)
def test_it_governs_the_default(monkeypatch, place, value, expected):
    if value is not None:
        monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", value)
    assert action(PLACES[place]) == expected


@pytest.mark.parametrize("value", ["shadow", "off"])
def test_an_authors_rules_stay_and_the_variables_rules_go(monkeypatch, value):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", value)
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER_RULES", '[{"action": "fail", "types": "OSError"}]')
    ladder = fail_on(KeyError) | DEFAULT | retry_on(NameError)
    assert [action(ladder, error) for error in (KeyError("id"), BUG, REFUSED)] == ["fail", "retry", "default"]


@pytest.mark.parametrize(
    ("everyones", "teams", "expected"), [("off", "live", "fail"), ("live", "off", "default")]
)
def test_a_switchable_around_it_takes_over(monkeypatch, everyones, teams, expected):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", everyones)
    monkeypatch.setenv("AIRFLOW_VAR_FINANCE", teams)
    assert action(switchable(with_timeout(retry_on(KeyError) | DEFAULT, 600), "finance")) == expected


def test_a_switchable_beside_it_does_not(monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", "off")
    monkeypatch.setenv("AIRFLOW_VAR_FINANCE", "live")
    assert action(switchable(retry_on(KeyError), "finance") | DEFAULT) == "default"


def test_only_a_task_asks_airflow_and_with_no_answer_nothing_is_failed(monkeypatch):
    monkeypatch.setattr(Variable, "get", lambda name, default: 1 / 0 if name == "retry_ladder" else None)
    assert action(DEFAULT) == "fail"
    monkeypatch.setattr(task_runner, "SUPERVISOR_COMMS", object(), raising=False)
    assert action(DEFAULT) == "default"


@pytest.mark.parametrize(
    ("ladder", "error", "value", "decided_by"),
    [
        (retry_on(KeyError) | DEFAULT, BUG, "live", "default_ladder"),
        (switchable(DEFAULT), BUG, "shadow", "default_ladder"),
        (fail_on(NameError) | DEFAULT, BUG, "live", "author"),
        (DEFAULT | fail_on(NameError), BUG, "shadow", "author"),
        (at_most(DEFAULT, 0), REFUSED, "live", "author"),
        (DEFAULT, KeyError("id"), "live", None),
    ],
)
def test_the_event_says_whose_decision_it_was(monkeypatch, caplog, ladder, error, value, decided_by):
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", value)
    with caplog.at_level(logging.INFO, "retry_ladder"):
        action(ladder, error)
    assert json.loads(caplog.messages[-2].removeprefix(EVENT))["decided_by"] == decided_by
