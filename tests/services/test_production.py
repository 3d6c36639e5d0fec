"""Limits, callbacks and the roll-out page's recipes, in one full Airflow."""

import json
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from deployment import deployed
from processes import wait_for
from recipes import recipe
from typer.testing import CliRunner
from web_server import web_server

from retry_ladder import Decision, TaskFailure, always, spot_check
from retry_ladder._cli import app
from retry_ladder._runtime import EVENT

pytestmark = pytest.mark.services


def run_id(prefix, spot_checked):
    """Of a run of `switched` in which just these tasks are spot checks."""

    def chosen(run):
        failure = replace(TaskFailure.of(NameError()), dag_id="switched", run_id=run)
        tasks = [replace(failure, task_id="mistyped", map_index=0), replace(failure, task_id="mid_deploy")]
        return [one.task_id for one in tasks if not spot_check(always(Decision.fail()))(one)]

    return next(run for run in (f"{prefix}_{n}" for n in count()) if chosen(run) == spot_checked)


UNSET, LIVE, BACK = run_id("unset", []), run_id("live", ["mid_deploy"]), run_id("back", [])


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home, messages, lookups = tmp_path_factory.mktemp("production"), [], count()
    (home / "config").mkdir()
    (home / "config" / "chat.py").write_text(recipe("rollout.md", "def tell_chat"))

    def chat(path, body):
        messages.append(json.loads(body)["text"])
        return 200, "ok"

    def vault(path, body):
        if path != "/connections/warehouse":
            return 404, ""
        return (200, "postgres://etl:dummy-password@db") if next(lookups) >= 2 else (503, "sealed")

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("AIRFLOW_VAR_CHAT_WEBHOOK_SECRET", stack.enter_context(web_server(chat)))
        settings = {
            "CORE__DAGS_FOLDER": str(Path(__file__).with_name("dags") / "production"),
            "CORE__PARALLELISM": "3",
            "RETRY_LADDER__EVERY_TASK": "retry_ladder:default_ladder",
            "WORKERS__SECRETS_BACKEND": "vault_backend.Vault",
            "WORKERS__SECRETS_BACKEND_KWARGS": json.dumps({"url": stack.enter_context(web_server(vault))}),
        }
        airflow = stack.enter_context(deployed(home, {}, triggerer=True, **settings))
        airflow.messages = messages
        wait_for(lambda: len(airflow.query("SELECT 1 FROM serialized_dag")) == 4, "the DAGs", home)
        run_switched(airflow, UNSET)
        airflow.post("variables", {"key": "retry_ladder", "value": "live"})
        run_switched(airflow, LIVE)
        airflow.post("variables/retry_ladder", {"key": "retry_ladder", "value": "shadow"}, "PATCH")
        run_switched(airflow, BACK)
        airflow.wait_for_runs(6)
        (limited,) = airflow.query("SELECT run_id FROM dag_run WHERE dag_id = 'limited'")
        airflow.post("dags/limited/clearTaskInstances", {"dry_run": False, "dag_run_id": limited.run_id})
        airflow.wait_for_runs(6)
        yield airflow


def run_switched(airflow, run):
    airflow.post("dags/switched/dagRuns", {"logical_date": None, "dag_run_id": run})
    ended = "SELECT 1 FROM dag_run WHERE run_id = :run AND state IN ('success', 'failed')"
    wait_for(lambda: airflow.query(ended, run=run), run, airflow.home)


def states(airflow, *task):
    return [row.state for row in airflow.tries(*task)]


def lines(airflow, task_id, run="*", try_number=1):
    (path,) = airflow.home.glob(f"logs/*/run_id={run}/task_id={task_id}/**/attempt={try_number}.log")
    return [json.loads(line)["event"] for line in path.read_text().splitlines()]


def event(airflow, *log):
    (line,) = (line for line in lines(airflow, *log) if line.startswith(EVENT))
    return json.loads(line.removeprefix(EVENT))


def seen(airflow, moment, task_id, try_number, map_index=-1):
    """What `decision_of` gave that callback. It may run after the task's state is set."""
    path = airflow.home / f"{task_id}.{map_index}.{try_number}.{moment}.json"
    return json.loads(wait_for(path.read_text, path.name, airflow.home))


def test_a_quick_first_retry_is_made_up_for_by_the_last(airflow):
    first, second, last = airflow.tries("throttled", "careful")
    assert first.retry_delay_override < 2
    assert first.retry_delay_override + second.retry_delay_override >= 30
    assert (last.start_date - first.end_date).total_seconds() >= 30
    assert last.state == "success"


def test_a_doubtful_failure_is_failed_on_its_second_try(airflow):
    assert states(airflow, "doubtful", "careful") == ["failed", "failed"]


def test_the_default_outlasts_a_secrets_backend_that_is_down_for_two_tries(airflow):
    assert states(airflow, "looks_up_a_secret", "careful") == ["failed", "failed", "success"]


def test_the_default_fails_a_bug_under_bash_on_its_first_try(airflow):
    assert states(airflow, "bug", "proofs") == ["failed"]


@pytest.mark.parametrize(
    "task_id", ["stale_profile", "handled_import", "start_up_warning", "guard", "child_dags_name"]
)
def test_it_leaves_what_only_looks_like_one_to_the_tasks_own_schedule(airflow, task_id):
    assert states(airflow, task_id, "proofs") == ["failed", "failed", "success"]
    assert {row.retry_delay_override for row in airflow.tries(task_id, "proofs")} == {None}


@pytest.mark.parametrize("index", [0, 1], ids=["plain", "deferred"])
@pytest.mark.parametrize(
    ("task_id", "why"), [("counted", "limit of 1 retry is used up"), ("timed", "after the limit of 3")]
)
def test_a_limit_holds_for_each_mapped_task_and_starts_afresh_after_a_clear(airflow, task_id, why, index):
    assert states(airflow, task_id, "limited", index) == ["failed"] * 4
    for first in (1, 3):
        assert seen(airflow, "execute", task_id, first, index) is None
        retried = seen(airflow, "retry", task_id, first, index)
        assert retried == [True, "matched ConnectionRefusedError"]
        assert seen(airflow, "execute", task_id, first + 1, index) == retried
        should_retry, reason = seen(airflow, "failure", task_id, first + 1, index)
        assert not should_retry
        assert why in reason
    assert airflow.log(task_id, "limited").count("Pausing task as DEFERRED") == 1


def test_a_try_that_the_ladder_was_not_asked_about_has_no_decision(airflow):
    assert seen(airflow, "execute", "not_asked", 2) is not None
    assert seen(airflow, "failure", "not_asked", 2) is None
    assert seen(airflow, "success", "looks_up_a_secret", 3) is None


def test_the_chat_is_told_why_a_task_gave_up(airflow):
    wait_for(lambda: len(airflow.messages) == 3, "the messages", airflow.home)
    others = [text for text in airflow.messages if text.endswith("The ladder did not stop it")]
    (doubtful,) = set(airflow.messages) - set(others)
    assert doubtful.startswith("careful.doubtful gave up on try 2")
    assert doubtful.endswith("the same failure 2 times in a row")
    assert any(text.startswith("careful.not_asked gave up on try 2") for text in others)


def test_one_variable_goes_from_shadow_to_live_and_back(airflow):
    events = [event(airflow, "mistyped", run) for run in (UNSET, LIVE, BACK)]
    assert [(one["mode"], one["action"], one["applied"]) for one in events] == [
        ("shadow", "fail", "default"),
        ("live", "fail", "fail"),
        ("shadow", "fail", "default"),
    ]
    tries = "SELECT run_id, max(try_number) FROM task_instance WHERE task_id = 'mistyped' GROUP BY run_id"
    assert dict(airflow.query(tries)) == {UNSET: 2, LIVE: 1, BACK: 2}


def test_the_sentence_is_outside_every_group_of_the_log(airflow):
    depth, visible = 0, []
    for line in lines(airflow, "mistyped", LIVE):
        depth += line.startswith("::group::") - line.startswith("::endgroup::")
        visible += [line] * (depth == 0 and line.startswith("Retry ladder"))
    (sentence,) = visible
    assert sentence.startswith("Retry ladder failed this task and skipped 1 retry: a name in the code")


def test_a_spot_check_lets_a_wrong_fail_recover(airflow):
    held = event(airflow, "mid_deploy", LIVE)
    assert (held["mode"], held["action"], held["applied"]) == ("spot_check", "fail", "default")
    recovered = "SELECT run_id FROM task_instance WHERE task_id = 'mid_deploy' AND state = 'success'"
    assert (LIVE,) in airflow.query(recovered)


def test_replay_names_the_fail_that_was_wrong(airflow):
    report = CliRunner().invoke(app, ["replay", str(airflow.home / "logs"), "--json"]).stdout
    checked = [
        (one["run_id"], one["task_id"], one["fail_outcome"]["was_wrong"])
        for one in json.loads(report)["failures"]
        if (one["fail_outcome"] or {}).get("checked_by") == "spot_check"
    ]
    assert checked == [(LIVE, "mid_deploy", True)]
