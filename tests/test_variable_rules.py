"""The rules in the Variable retry_ladder_rules."""

import json
import logging
import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
from airflow.sdk import Variable
from airflow.sdk.execution_time import task_runner
from hypothesis import given
from hypothesis import strategies as st
from recipes import recipe
from typer.testing import CliRunner

from retry_ladder import (
    TaskFailure,
    abstain,
    default_ladder,
    fail_on,
    redactor,
    spot_check,
    with_variable_rules,
)
from retry_ladder._cli import app
from retry_ladder._runtime import EVENT
from retry_ladder._stand_ins import task_context
from retry_ladder.layers._variable_rules import trying_rules
from retry_ladder.layers._variable_rules.parsing import Rule, parse_rules
from retry_ladder.testing import simulate

BUG = NameError("name 'rows' is not defined")
FAIL_503 = {"action": "fail", "matching": "503"}
OUTAGE = requests.HTTPError("503 Server Error: Service Unavailable")


@pytest.fixture
def set_rules(monkeypatch):
    def set_to(*rules, text=None):
        monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER_RULES", json.dumps(rules) if text is None else text)

    return set_to


def answer(error, ladder=None):
    return (ladder or default_ladder()).evaluate(error, 1, 3, task_context(1, 3))


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def test_a_rule_changes_the_next_failure_of_a_ladder_that_is_already_built(set_rules):
    ladder = default_ladder()
    assert answer(BUG, ladder).action.value == "fail"
    set_rules({"action": "retry", "types": "NameError", "delay": 90})
    retry = answer(BUG, ladder)
    assert (retry.action.value, retry.retry_delay) == ("retry", timedelta(seconds=90))
    assert "rule 1 in the Variable retry_ladder_rules matched NameError" in retry.reason


def test_leave_stops_the_default_and_later_rules_but_not_the_authors(set_rules):
    set_rules({"action": "leave", "types": ["builtins.NameError"]}, {"action": "fail", "matching": "rows"})
    assert answer(BUG).action.value == "default"
    assert answer(BUG, default_ladder() | fail_on(NameError)).action.value == "fail"
    assert answer(BUG, fail_on(NameError) | default_ladder()).action.value == "fail"


def test_a_rules_fail_is_no_guess_to_spot_check(set_rules):
    set_rules(FAIL_503)
    assert answer(OUTAGE, spot_check(default_ladder(), 1)).action.value == "fail"


def test_a_list_of_delays_has_one_for_each_retry(set_rules):
    set_rules({"action": "retry", "types": "NameError", "delay": [10, 60]})
    assert [delay.seconds for delay in simulate(default_ladder(), BUG, 3).delays] == [10, 60, 60]


BASH = replace(
    TaskFailure.from_text(
        "AirflowException: Bash command failed. The command returned a non-zero exit code 75."
    ),
    output="starting\nERROR STALE freshness",
    operator="BashOperator",
    dag_id="finance_daily",
    task_id="group.load",
    failed_at=datetime(2027, 1, 31, 12, tzinfo=UTC),
    context={"dag": SimpleNamespace(tags={"money", "daily"})},
)


@pytest.mark.parametrize(
    ("key", "fits", "does_not"),
    [
        ("types", "AirflowException", "KeyError"),
        ("types", ["KeyError", "Exception"], ["KeyError", "builtins.OSError"]),
        ("matching", "(?i)BASH command (?=failed)", "^command"),
        ("matching", r"\d{2}\N{FULL STOP}", "command failed{e}"),
        ("exit_code", [1, 75], 1),
        ("output", "^ERROR STALE", "^STALE"),
        ("operator", "airflow.providers.standard.operators.bash.BashOperator", "SSHOperator"),
        ("dag_id", "finance_daily", "finance"),
        ("dag_id", ["sales", "finance_*"], "sales_*"),
        ("task_id", "group.load", "load"),
        ("tag", ["money", "other"], "mon"),
        ("expires", "2027-02-01", "2027-01-31"),
        ("expires", "2027-01-31T12:01Z", "2027-01-31 13:00+02:00"),
    ],
)
@pytest.mark.parametrize("prepare", [lambda ladder: ladder, lambda ladder: redactor() >> ladder])
def test_each_key_narrows_a_rule(set_rules, prepare, key, fits, does_not):
    for value, is_decided in ((fits, True), (does_not, False)):
        set_rules({"action": "retry", key: value})
        assert bool(prepare(with_variable_rules(abstain))(BASH)) == is_decided


def test_a_bare_class_name_covers_subclasses_and_causes(set_rules):
    set_rules({"action": "fail", "types": "OSError"})
    wrapper = RuntimeError("could not load")
    wrapper.__cause__ = OUTAGE
    assert answer(wrapper).action.value == "fail"


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"action": "stop", "matching": "503"}, "action should be 'retry', 'fail' or 'leave'"),
        ({"matching": "503"}, "action is missing"),
        ({"action": "leave", "dagid": "etl"}, "'dagid' is unknown, use dag_id"),
        ({"action": "leave", "matching": "(503"}, "matching is not a regular expression"),
        ({"action": "leave", "matching": ""}, "matching must have from 1"),
        ({"action": "leave", "matching": "((5{1000}){1000}){1000}"}, "repeats too often"),
        ({"action": "leave", "matching": "(?R)"}, "the syntax of Python's re"),
        ({"action": "leave", "matching": r"(?fi)\w{900}"}, "the syntax of Python's re"),
        ({"action": "leave", "dag_id": []}, "dag_id"),
        ({"action": "leave", "exit_code": True}, "exit_code should be a valid integer"),
        ({"action": "leave", "expires": "31/01/2027"}, "expires must be a date or a time"),
        ({"action": "leave", "expires": "2020-01-01"}, "expired at 2020-01-01 00:00 UTC"),
        ({"action": "retry", "delay": -1}, "delay should be greater than or equal to 0"),
        ({"action": "retry", "delay": 1e300}, "delay should be less than"),
        ({"action": "fail", "matching": "503", "delay": 5}, "only a retry takes a delay"),
        ({"action": "fail"}, "it would fail every task"),
        ("leave", "it is not a JSON object"),
    ],
)
def test_a_bad_rule_is_named_and_the_others_apply(set_rules, caplog, bad, named):
    set_rules(bad, FAIL_503)
    assert "rule 2 in the Variable" in answer(OUTAGE).reason
    assert [
        line for line in warnings(caplog) if "retry_ladder_rules: skipped, rule 1" in line and named in line
    ]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[{'action': 'leave'}]", "it is not JSON: Expecting property name"),
        ("[" * 50_000, "it is not JSON"),
        ('"leave"', "it is not a JSON list"),
        (json.dumps([{"action": "leave", "note": "x" * 70_000}]), "more than 65,536 characters"),
        (json.dumps([FAIL_503] * 100 + [{"action": "leave"}]), "rule 101 and those after it"),
    ],
    ids=["quotes", "nested", "string", "long", "many"],
)
def test_the_default_goes_on_past_a_bad_variable(set_rules, caplog, text, named):
    set_rules(text=text)
    assert answer(BUG).action.value == "fail"
    assert named in warnings(caplog)[0]


@pytest.mark.parametrize("key", ["matching", "output"])
def test_a_pattern_that_would_take_years_is_given_up(set_rules, key):
    set_rules({"action": "leave", key: r"^(a|aa|a{3})+\1$"}, {"action": "fail", "types": "ValueError"})
    text = "a" * 5000 + "!"
    trace = default_ladder().explain(replace(TaskFailure.of(ValueError(text)), output=text))
    assert "rule 1 has a pattern that took over 0.5 s" in str(trace)
    assert not trace.decision.unwrap().should_retry


def test_no_problem_repeats_a_rules_values(set_rules, caplog):
    keys = "action", "types", "matching", "exit_code", "delay", "expires"
    set_rules(*({"action": "retry", key: "hunter2-Zq9 ("} for key in keys))
    assert "hunter2" not in answer(OUTAGE).reason + caplog.text


_JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12), st.lists)


@given(st.dictionaries(st.sampled_from(list(Rule.model_fields)), _JSON, max_size=3))
def test_any_rule_is_applied_or_named(entry):
    text = json.dumps([{"action": "retry"} | entry])
    rules = parse_rules(text)
    assert len(rules.numbered) + len(rules.problems) == 1
    assert "crashed" not in str(trying_rules(abstain, text).explain(BASH))


def test_where_the_rules_cannot_be_read_nothing_is_failed(monkeypatch, caplog):
    monkeypatch.setattr(task_runner, "SUPERVISOR_COMMS", object(), raising=False)
    monkeypatch.setattr(Variable, "get", lambda name, default: 1 / 0 if name.endswith("rules") else None)
    assert answer(BUG).action.value == "default"
    assert "the Variable retry_ladder_rules could not be read" in warnings(caplog)[0]


def test_the_event_says_that_a_rule_decided(set_rules, caplog):
    set_rules(FAIL_503)
    with caplog.at_level(logging.INFO, "retry_ladder"):
        answer(OUTAGE)
    event = json.loads(caplog.messages[-2].removeprefix(EVENT))
    assert (event["decided_by"], event["rung"]) == ("variable_rule", "retry_ladder_rules")


def test_rules_on_trial_stand_where_the_default_does():
    ladder = trying_rules(fail_on(KeyError) | default_ladder(), '[{"action": "leave"}]')
    ladder = pickle.loads(pickle.dumps(ladder))
    assert [bool(ladder(TaskFailure.of(error))) for error in (KeyError("id"), BUG)] == [True, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_check_passes_a_good_file_however_it_was_saved(tmp_path, encoding):
    text = json.dumps([FAIL_503 | {"note": "panne du réseau"}], indent=2, ensure_ascii=False)
    (path := tmp_path / "rules.json").write_text(text, encoding, newline="\r\n")
    result = CliRunner().invoke(app, ["check", str(path)])
    assert (result.exit_code, result.stdout) == (0, "Rules that apply: 1\n\nNo mistakes found.\n")


@pytest.mark.parametrize(("text", "code"), [("[]", 0), ("[]\n", 0), ("{", 1), ("", 1)])
def test_check_reads_the_shortest_files(tmp_path, text, code):
    (path := tmp_path / "rules.json").write_text(text)
    result = CliRunner().invoke(app, ["check", str(path)])
    assert (result.exit_code, result.stdout.splitlines()[0]) == (code, "Rules that apply: 0")


def test_check_names_each_mistake(tmp_path):
    rules = [
        {"action": "fail"},
        FAIL_503 | {"expires": "2020-01-01"},
        FAIL_503 | {"types": "builtins.KeyEror"},
    ]
    (path := tmp_path / "rules.json").write_text(json.dumps(rules))
    result = CliRunner().invoke(app, ["check", str(path)])
    assert result.exit_code == 1
    assert all(words in result.stdout for words in ("rule 1 is not", "rule 2 expired", "builtins.KeyError?"))
    assert "cannot be read" in CliRunner().invoke(app, ["check", "absent.json"]).output


def test_rules_of_format_1_open():
    rules = parse_rules((Path(__file__).parent / "released/rules_1.json").read_text())
    assert (len(rules.numbered), rules.problems) == (3, ())
    assert {key for rule in rules.numbered.values() for key in rule.model_fields_set} >= {"tag", "handled"}
    assert rules.numbered[2].delay == (60, 600)


def test_the_rules_in_the_docs_work(set_rules):
    set_rules(text=(text := recipe("rollout.md", '"action"')))
    assert parse_rules(text).problems == ()
    assert answer(RuntimeError("the invoice is closed")).action.value == "fail"
