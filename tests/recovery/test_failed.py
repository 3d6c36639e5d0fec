"""`retry-ladder failed` against a scripted Airflow."""

import json

import pytest
from processes import free_port
from scripted_airflow import DOWN, event, scripted_airflow
from typer.testing import CliRunner

from retry_ladder._cli import app


@pytest.fixture(params=["3.3", "3.4"])
def airflow(request):
    with scripted_airflow(is_next=request.param == "3.4") as airflow:
        yield airflow


def failed(url, *options):
    return CliRunner().invoke(app, ["failed", url, *options], catch_exceptions=False)


def names(airflow, *options, key="tasks"):
    causes = json.loads(failed(airflow.url, "--json", *options).stdout)["causes"]
    return [[task["task_id"] for task in cause[key]] for cause in causes]


def test_causes_come_largest_first_with_those_still_retrying_beside_them(airflow):
    airflow.add("bug", error=lambda: "KeyError: 'id'")
    for number in range(9):
        airflow.add(f"load_{number}", dag_id=f"dag_{number % 3}", run_id="odd run?#%+&é")
    airflow.add("slow", delay=3600)
    airflow.add("blocked", after=["bug"])
    airflow.add("fine", error=lambda: None)
    airflow.settle()
    assert [len(tasks) for tasks in names(airflow)] == [9, 1]
    assert names(airflow, key="retrying") == [["slow"], []]
    shown = failed(airflow.url).stdout
    for words in (
        "9 failed, 1 still retrying",
        "orders.internal:8080",
        "team-dag_0 (3)",
        "9 ran out of retries",
    ):
        assert words in shown


def test_since_goes_by_the_failure_and_dag_narrows(airflow):
    airflow.add("old")
    airflow.settle(600)
    airflow.add("new")
    airflow.add("elsewhere", dag_id="other")
    airflow.settle()
    assert names(airflow, "--since", "2026-11-01T03:05:00", "--dag", "shop") == [["new"]]


@pytest.mark.parametrize(("other_hosts", "sizes"), [([], [2]), (["billing.internal"], [1, 1, 1])])
def test_an_error_with_no_host_joins_an_outage_only_if_there_is_no_doubt(airflow, other_hosts, sizes):
    airflow.add("named")
    airflow.add("bare", error=lambda: "HTTPError: HTTP Error 503: Service Unavailable")
    for host in other_hosts:
        airflow.add("other", error=lambda host=host: DOWN.replace("orders.internal", host))
    airflow.settle()
    assert [len(tasks) for tasks in names(airflow)] == sizes


def test_tasks_with_no_error_in_their_log_still_show(airflow):
    killed, marked = airflow.add("killed"), airflow.add("marked")
    airflow.settle()
    killed.logs[3], marked.logs = [event("Process terminated by signal", signal=-9)], {}
    assert sorted(names(airflow)) == [["killed"], ["marked"]]
    airflow.status = lambda _, path: 403 if "/logs/" in path else None
    assert "this token may not read it" in failed(airflow.url).stdout


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_secrets_are_masked_and_markup_stays_text(airflow, options):
    url = "postgresql://etl:Zq81xWm4Lp@db.internal:5432/dw?api_key=Vb73kQ9sTn2Rj5Hx"
    airflow.add("load", error=lambda: f"OSError: [bold red]no[/] \x1b[2J answer from {url}")
    airflow.settle()
    shown = failed(airflow.url.replace("//", "//ann:Kd84nVx7@"), *options).stdout
    assert all(words in shown for words in ("db.internal:5432", "[bold red]no[/]"))
    assert not any(
        words in shown for words in ("Zq81xWm4Lp", "Vb73kQ9sTn2Rj5Hx", "Kd84nVx7", "\x1b", "u001b")
    )


def test_nothing_is_failed(airflow):
    assert (names(airflow), failed(airflow.url).stdout) == ([], "No task is failed or retrying.\n")


@pytest.mark.parametrize(
    ("status", "words"), [(401, "401; set AIRFLOW"), (403, "403; set"), (404, "HTTP 404")]
)
def test_a_refusal_is_told_plainly(airflow, status, words):
    airflow.status = lambda *_: status
    result = failed(airflow.url)
    assert (result.exit_code, words in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["logs/"], "Airflow's address"),
        (["http://127.0.0.1:port"], "Airflow's address"),
        ([f"http://127.0.0.1:{free_port()}", "--token", "dummy\ntoken"], "no token has"),
    ],
    ids=["a folder", "a bad port", "a broken token"],
)
def test_bad_arguments_are_named(arguments, words):
    result = failed(*arguments)
    assert (result.exit_code, words in result.stderr, "dummy" in result.output) == (2, True, False)
