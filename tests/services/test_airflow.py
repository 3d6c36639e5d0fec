"""A full Airflow: api-server, scheduler and dag-processor, with connections in its database."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from deployment import deployed
from model_server import ModelServer, Reply
from printed import check_logs_read_the_same, check_output

pytestmark = pytest.mark.services

PASSWORD = "s3cr3t/p@ss"


def install_dags(folder):
    folder.mkdir()
    for path in Path(__file__).with_name("dags").glob("*.py"):  # each subfolder is another test's
        shutil.copy(path, folder)
    source = (folder / "written_for_the_peer.py").read_text()
    moved = source.replace("airflow.providers.common.ai.policies.retry", "retry_ladder.policies")
    assert moved != source
    (folder / "moved.py").write_text(moved)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home = tmp_path_factory.mktemp("airflow")
    install_dags(home / "dags")
    with ExitStack() as stack:
        model = stack.enter_context(ModelServer(Reply(delay=2)))
        leaky = stack.enter_context(ModelServer(Reply(delay=2, reasoning=f"saw\x00{PASSWORD}")))
        hanging = stack.enter_context(ModelServer(Reply(fault="hang")))
        connections = {
            "llm": json.loads(model.connection("chat")),
            "leaky": json.loads(leaky.connection("anthropic")),
            "decider": json.loads(model.connection("typesafe")),
            "hanging": json.loads(hanging.connection("chat")),
            "warehouse": {"conn_type": "postgres", "host": "db", "login": "etl", "password": PASSWORD},
        }
        deployment = stack.enter_context(deployed(home, connections, triggerer=True, CORE__PARALLELISM="2"))
        deployment.models = [model, leaky]
        deployment.wait_for_runs(4)
        yield deployment


def retried_once(tries):
    """The first try, after checking that the second succeeded and waited for the stored delay."""
    first, second = tries
    assert second.state == "success"
    waited = second.start_date - first.end_date
    assert waited.total_seconds() >= (first.retry_delay_override or 1)
    return first


@pytest.mark.parametrize("prefix", ["", "group."])
def test_rules_retry_or_fail_fast_on_a_task_and_in_a_group(airflow, prefix):
    first = retried_once(airflow.tries(f"{prefix}ruled"))
    assert (first.retry_delay_override, first.retry_reason) == (
        3,
        "retry_on(ConnectionError, delay=3): matched ConnectionResetError "
        "(after fail_on(PermissionError): no match)",
    )
    assert [(row.try_number, row.state) for row in airflow.tries(f"{prefix}denied")] == [(1, "failed")]


def test_a_model_decides_and_no_secret_leaves(airflow):
    first = retried_once(airflow.tries("modelled"))
    assert first.retry_delay_override == 2
    assert first.retry_reason.startswith("llm('leaky'): network: saw *** (after ")
    assert "classifier('decider'): vetoed, confidence 0.9 is under the bar of 0.95" in first.retry_reason
    sent = b"".join(request.body for model in airflow.models for request in model.requests)
    assert sent.count(b"postgres://etl:***@db") == 2
    assert b"s3cr3t" not in sent


def test_the_trace_is_in_the_task_log(airflow):
    assert "├─ fail_on(PermissionError): no match\n" in airflow.log("modelled")
    assert "s3cr3t" not in airflow.log("modelled")


def test_a_hung_model_falls_through_to_the_floor(airflow):
    assert "timed out, no answer within 10s" in retried_once(airflow.tries("hung")).retry_reason


def test_what_nobody_decides_keeps_the_tasks_own_settings(airflow):
    first = retried_once(airflow.tries("undecided"))
    assert (first.retry_delay_override, first.retry_reason) == (None, None)


def test_a_bash_exit_code_is_retried_until_the_retries_run_out(airflow):
    first, last = airflow.tries("bash")
    assert (first.retry_delay_override, last.state) == (2, "failed")


def test_each_mapped_instance_gets_its_own_decision(airflow):
    delays = {retried_once(airflow.tries("mapped", map_index=index)).retry_delay_override for index in (0, 1)}
    assert delays == {2}
    assert [row.state for row in airflow.tries("mapped", map_index=2)] == ["failed"]


@pytest.mark.parametrize(
    ("group", "reason"),
    [
        ("llm", "network: scripted"),
        ("classifier", "category=network confidence=0.90 threshold=0.60 action=retry delay=2s"),
        ("escalated", "escalated (below_threshold); network: scripted"),
        ("rules", None),
    ],
)
def test_a_dag_written_for_the_peer_runs_with_its_import_changed(airflow, group, reason):
    theirs, ours = (airflow.tries(f"{group}.load", dag_id) for dag_id in ("written_for_the_peer", "moved"))
    assert [row[:4] for row in ours] == [row[:4] for row in theirs]
    assert ours[0].retry_reason == reason
    assert [row.state for row in ours] == (["failed", "success"] if reason else ["failed"])


def test_the_policy_gets_the_output_of_its_own_try(airflow):
    check_output(airflow.home)


def test_a_log_read_afterwards_gives_what_the_policy_got(airflow):
    check_logs_read_the_same(airflow.home)
