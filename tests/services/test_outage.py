"""An outage from end to end in a full Airflow, with one setting and no change to any DAG."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from deployment import deployed
from processes import wait_for
from web_server import web_server

pytestmark = pytest.mark.services

BIN = Path(sys.executable).parent
THREE = ("orders", "stock", "prices")
FAILED_PROBES = 2


@pytest.fixture(scope="module")
def service():
    """It is down for `refusals` more calls. `ruled` never comes back, and `pages` only when it is told to."""
    service = SimpleNamespace(calls=[], refusals=float("inf"), stays_down={"ruled", "pages"})

    def answer(path, _):
        if path.split("/")[1] in service.stays_down:
            return 502, ""
        service.refusals -= 1
        service.calls.append((path, status := 503 if service.refusals >= 0 else 200))
        return status, ""

    with web_server(answer) as service.url:
        yield service


@pytest.fixture(scope="module")
def airflow(tmp_path_factory, service):
    home = tmp_path_factory.mktemp("airflow")
    dags = shutil.copytree(Path(__file__).with_name("dags") / "outage", home / "dags")
    manual = (Path(__file__).parents[2] / "docs/outage.md").read_text()
    (dags / "unattended.py").write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    settings = {
        "RETRY_LADDER__EVERY_TASK": "retry_ladder:default_ladder",
        "CORE__PARALLELISM": "4",
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": "True",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OUTAGE_SERVICE", service.url)
        patch.setenv("PATH", str(BIN), prepend=os.pathsep)
        with deployed(home, {}, **settings) as deployment:
            patch.setenv("AIRFLOW_API_TOKEN", deployment.token())
            yield deployment


def start(airflow, dag_id):
    airflow.trigger(dag_id, "manual__2026-11-01T03:00:00+00:00")
    airflow.post(f"dags/{dag_id}", {"is_paused": False}, "PATCH")


def retry_ladder(airflow, command, *options):
    arguments = [BIN / "retry-ladder", command, airflow.url, "--since", "1h", *options]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=1200)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    return done.stdout


def causes(airflow, *options):
    return json.loads(retry_ladder(airflow, "failed", "--json", *options))["causes"]


def states(airflow):
    return dict(airflow.query("SELECT dag_id, state FROM dag_run ORDER BY id"))


@pytest.fixture(scope="module")
def outage(airflow, service):
    for dag_id in (*THREE, "billing"):
        start(airflow, dag_id)
    airflow.wait_for_runs(4)
    listed = causes(airflow)
    service.calls.clear()
    plan = retry_ladder(airflow, "rerun", "--cause", listed[0]["id"])
    clears = airflow.query("SELECT 1 FROM dag_run WHERE clear_number > 0")
    service.refusals = FAILED_PROBES
    told = retry_ladder(airflow, "rerun", "--cause", listed[0]["id"], "--yes", "--wait", "1s")
    return SimpleNamespace(causes=listed, plan=plan, clears=clears, told=told, states=states(airflow))


def test_failed_shows_one_cause(outage, service):
    (cause,) = outage.causes
    assert Counter(task["dag_id"] for task in cause["tasks"]) == dict.fromkeys(THREE, 10) | {"billing": 1}
    assert (cause["place"], cause["owners"]) == (service.url.removeprefix("http://"), ["airflow", "sales"])


def test_without_yes_nothing_is_cleared(outage):
    assert ("orders.publish" in outage.plan, outage.clears) == (True, [])


def test_each_probe_makes_one_call_and_each_task_succeeds_once(outage, service):
    assert outage.told.count("Probing with") == FAILED_PROBES + 1
    assert [status for _, status in service.calls[:32]] == [503] * FAILED_PROBES + [200] * 30
    assert len({path for path, _ in service.calls[FAILED_PROBES:32]}) == 30


def test_the_three_runs_are_green_and_the_payment_is_not_run_again(outage, airflow):
    assert outage.states == dict.fromkeys(THREE, "success") | {"billing": "failed"}
    assert len(airflow.tries("pay", "billing")) == 1
    assert re.search(r"billing\.pay .*retries=0", outage.told)


@pytest.fixture(scope="module")
def second_outage(outage, airflow):
    rules = [{"action": "fail", "matching": "502", "dag_id": "ruled"}]
    airflow.post("variables", {"key": "retry_ladder", "value": "live"})
    airflow.post("variables", {"key": "retry_ladder_rules", "value": json.dumps(rules)})
    for dag_id in ("ruled", "pages"):
        start(airflow, dag_id)
    airflow.wait_for_runs(6)
    return causes(airflow)[0]


def test_a_rule_in_the_variable_changes_the_next_failure(second_outage):
    endings = {(task["dag_id"], task["try_number"], task["ended_by"]) for task in second_outage["tasks"]}
    assert endings == {("ruled", 1, "variable_rule"), ("pages", 2, "retries")}


def test_the_manuals_dag_recovers_unattended(second_outage, airflow, service):
    """On Airflow 3.4 the tasks are in a loop."""
    login = {"conn_type": "http", "host": airflow.url, "login": "admin", "password": "dummy-password"}
    airflow.post("connections", {"connection_id": "airflow_api"} | login)
    service.stays_down.remove("pages")
    start(airflow, "recover_from_outages")
    ended = "SELECT state FROM dag_run WHERE dag_id = 'recover_from_outages' AND end_date IS NOT NULL"
    assert wait_for(lambda: airflow.query(ended), "the unattended rerun", airflow.home)[0] == ("success",)
    assert (states(airflow)["pages"], len(airflow.tries("fetch", "ruled"))) == ("success", 1)
