"""Replay on what a real Airflow wrote, checked against its database. every_task is set."""

import json
import socket
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest
import requests
from airflow.sdk.api.datamodels._generated import DagRunState
from deployment import deployed
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._history import client, rest_api
from retry_ladder._history.records import Filter, Problems

pytestmark = pytest.mark.services

KEY = ("dag_id", "run_id", "task_id", "map_index")


def replayed(source, *options):
    result = CliRunner().invoke(app, ["replay", str(source), "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def clear(airflow, dag_id, task_id):
    body = {"dry_run": False, "only_failed": False, "task_ids": [task_id]}
    airflow.post(f"dags/{dag_id}/clearTaskInstances", body)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home = tmp_path_factory.mktemp("history")
    connections = {
        "warehouse": {"conn_type": "postgres", "host": "db", "login": "etl", "password": "s3cr3t-pw"}
    }
    with socket.socket(type=socket.SOCK_DGRAM) as statsd:
        statsd.bind(("127.0.0.1", 0))
        settings = {
            "CORE__DAGS_FOLDER": str(Path(__file__).parent / "dags" / "history"),
            "CORE__PARALLELISM": "2",
            "RETRY_LADDER__EVERY_TASK": "retry_ladder:default_ladder",
            "METRICS__STATSD_ON": "True",
            "METRICS__STATSD_HOST": "127.0.0.1",
            "METRICS__STATSD_PORT": str(statsd.getsockname()[1]),
            "METRICS__METRICS_ALLOW_LIST": "retry_ladder",
        }
        with deployed(home, connections, triggerer=True, **settings) as deployment:
            deployment.wait_for_runs(4)
            clear(deployment, "history", "cleared")
            clear(deployment, "live", "mended")
            deployment.wait_for_runs(4)
            deployment.statsd = statsd
            yield deployment


@pytest.fixture(params=["logs", "api"])
def replay(request, airflow, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 4)
    monkeypatch.setenv("AIRFLOW_API_TOKEN", airflow.token())
    source = airflow.url if request.param == "api" else airflow.home / "logs"
    return partial(replayed, source)


def test_every_failed_try_and_its_outcome_match_the_database(airflow, replay):
    select = f"SELECT {', '.join(KEY)}, try_number, state FROM "
    states = defaultdict(dict)
    for *key, number, state in airflow.query(f"{select} task_instance_history UNION {select} task_instance"):
        states[tuple(key)][number] = state
    expected = {
        (*key, number): any(s == "success" for n, s in tries.items() if n > number)
        if number < max(tries)
        else None
        for key, tries in states.items()
        for number, state in tries.items()
        if state == "failed"
    }
    report = replay()
    found = {
        (*map(one.get, KEY), one["try_number"]): one["later_try_succeeded"] for one in report["failures"]
    }
    assert found == expected
    assert report["summary"]["failed_tries"] == len(expected) >= 26
    assert report["summary"]["unreadable"]["count"] == 0


def test_what_the_default_ladder_would_have_done(replay):
    report = replay("--dag", "history")
    first = {
        f["task_id"]: (f["exception_type"], f["action"]) for f in report["failures"] if f["try_number"] == 1
    }
    assert first == {
        "aborts": (None, "not_asked"),
        "bash": ("AirflowException", "retry"),
        "chained": ("LookupError", "retry"),
        "cleared": ("RuntimeError", "default"),
        "deferred": ("TimeoutError", "retry"),
        "exits": ("SystemExit", "default"),
        "gives_up": ("AirflowFailException", "not_asked"),
        "group.inner": ("ConnectionError", "retry"),
        "hopeless": ("ModuleNotFoundError", "fail"),
        "killed": (None, "not_asked"),
        "late_file": ("FileNotFoundError", "default"),
        "mapped": ("RuntimeError", "retry"),
        "marked": ("RuntimeError", "default"),
        "mistyped": ("NameError", "fail"),
        "several": ("ExceptionGroup", "retry"),
        "skipped": ("RuntimeError", "default"),
        "triggers": ("AirflowException", "default"),
        "vanishes": (None, "not_asked"),
        "waits": ("AirflowSensorTimeout", "not_asked"),
    }
    (policy,) = report["summary"]["policies"]
    assert [task["task_id"] for task in policy["wrongly_failed"]] == ["mistyped"]
    assert policy["retries_saved"] == 2
    assert policy["waiting_seconds_saved"] >= 2


def test_the_fails_that_were_wrong_are_named_and_an_unchecked_one_is_not_taken_for_right(replay):
    decided = replay("--dag", "live")["summary"]["decided"]
    wrong = {one["task_id"]: one["fail_outcome"]["checked_by"] for one in decided["wrong_fails"]}
    assert wrong == {"passes": "spot_check", "mended": "clear"}
    assert (decided["fails"], decided["fails_with_unknown_outcome"]) == (4, 1)
    assert (decided["wrong_fail_rate"]["wrong"], decided["wrong_fail_rate"]["checked"]) == (2, 3)


def test_replay_decides_what_the_shadow_did(replay):
    (policy,) = replay("--dag", "history")["summary"]["policies"]
    assert {(pair["logged"], pair["now"]) for pair in policy["against_logged"]} == {
        (action, action) for action in ("retry", "fail", "default")
    }


def test_a_rule_gets_the_real_tags_operator_and_delay(replay, tmp_path):
    (tmp_path / "p.py").write_text(
        "from retry_ladder import *\n"
        "ladder = when(lambda f: 'finance' in f.context['dag'].tags"
        " and f.context['task'].retry_delay.seconds == 1, fail_on(operator='BashOperator'))"
    )
    report = replay("--dag", "history", "--policy", f"{tmp_path}/p.py:ladder")
    assert {one["task_id"] for one in report["failures"] if one["action"] == "fail"} == {"bash"}
    assert report["summary"]["policies"][0]["unknown_facts"] == {}


def test_the_api_alone_tells_a_tasks_settings(airflow):
    stories = rest_api.read(airflow.url, airflow.token(), Filter(frozenset({"history"})), Problems())
    (killed,) = next(one for one in stories if one.instance.task_id == "killed").failures
    told = {name: killed.facts[name] for name in ("tags", "retries", "retry_delay", "operator")}
    assert told == {
        "tags": ["finance"],
        "retries": 1,
        "retry_delay": 1,
        "operator": "_PythonDecoratedOperator",
    }


def test_a_failed_triggered_run_is_read_as_the_policy_saw_it(airflow):
    only = Filter(frozenset({"history"}))
    stories = rest_api.read(airflow.url, airflow.token(), only, Problems())
    first, second = next(one for one in stories if one.instance.task_id == "triggers").failures
    assert first.failure.message == f"other failed with failed state {DagRunState.FAILED}"
    assert (second.failure, second.is_unread) == (None, False)


def test_dates(replay):
    assert replay("--until", "2025-01-01")["failures"] == []
    assert len(replay("--since", "2025-01-01")["failures"]) == len(replay()["failures"])


def test_a_bad_token_is_named(airflow):
    result = CliRunner().invoke(app, ["replay", airflow.url, "--token", "wrong"])
    assert result.exit_code == 2
    assert "AIRFLOW_API_TOKEN" in result.output


def test_the_cluster_policy_shadows_every_task_and_its_metrics_match_the_replay(airflow):
    assert "would retry" in airflow.log("mapped", "history")
    assert "would fail" in airflow.log("hopeless", "history")
    airflow.statsd.setblocking(False)
    sent = []
    with pytest.raises(BlockingIOError):  # noqa: PT012
        while True:
            sent.append(airflow.statsd.recv(4096).decode())
    actions = replayed(airflow.home / "logs", "--dag", "history", "--dag", "other")["summary"]["policies"][0][
        "actions"
    ]
    for action in ("retry", "fail", "default"):
        assert sent.count(f"airflow.retry_ladder.shadow.decisions.{action}:1|c") == actions[action]
    assert "airflow.retry_ladder.shadow.rungs.signals.fail:1|c" in sent
    assert any(line.startswith("airflow.retry_ladder.latency:") for line in sent)


def test_what_a_person_does_meanwhile_changes_no_past_try(airflow, monkeypatch):
    """Last, since it leaves the deployment changed."""
    monkeypatch.setattr(client, "PAGE", 2)
    token, only = airflow.token(), Filter(frozenset({"history"}))

    def outcomes(stories):
        return sorted(
            (one.instance, past.try_number, past.later_try_succeeded, past.is_shown_to_policies)
            for one in stories
            for past in one.failures
        )

    def patch(path, **change):
        headers = {"Authorization": f"Bearer {token}"}
        requests.patch(f"{airflow.url}/api/v2/{path}", json=change, headers=headers).raise_for_status()

    before = outcomes(rest_api.read(airflow.url, token, only, Problems()))
    patch("dags/history", is_paused=True)
    patch(f"dags/history/dagRuns/{before[0][0].run_id}/taskInstances/marked", new_state="success")
    clear(airflow, "history", "hopeless")
    clear(airflow, "history", "gives_up")
    reading = rest_api.read(airflow.url, token, only, Problems())
    first = next(reading)
    clear(airflow, "history", first.instance.task_id)  # which moves it to the last page
    assert outcomes([first, *reading]) == before
    assert [airflow.tries(name, "history")[-1].state for name in ("marked", "gives_up")] == ["success", None]
