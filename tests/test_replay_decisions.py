"""What replay makes of the decisions that ladders logged, and of a task's real facts and times."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from retry_ladder import default_ladder, fail_on, shadow, spot_check
from retry_ladder._cli import app

START = datetime(2026, 3, 1, tzinfo=UTC)
STRICT = fail_on(KeyError)
BUG, REFUSED = KeyError("id"), ConnectionRefusedError(111, "Connection refused")
RELEASED = Path(__file__).with_name("released")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "200"})
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def history(tmp_path, caplog):
    """Writes a task's logs as Airflow 3.3 does, with the lines that the ladder itself logs. None succeeds."""

    def lines_of(ladder, error, number, retries, minutes):
        task = SimpleNamespace(
            task_type="BashOperator", retries=retries, retry_delay=timedelta(minutes=minutes)
        )
        context = {"task": task, "dag": SimpleNamespace(tags={"finance"})}
        caplog.clear()
        with caplog.at_level("INFO", "retry_ladder"):
            ladder.evaluate(error, number, retries, context)
        *told, sentence = caplog.messages
        return [*told, "::endgroup::", sentence, "::group::Post Execute"]

    def write(task_id, ladder, *errors, retries=2, minutes=30):
        (folder := tmp_path / f"logs/dag_id=d/run_id=r/task_id={task_id}").mkdir(parents=True)
        for number, error in enumerate(errors, 1):
            events = [{"event": "::group::Pre Execute"}, {"event": "::group::Post Execute"}]
            if error:
                detail = [{"exc_type": type(error).__name__, "exc_value": str(error)}]
                events.insert(1, {"event": "Task failed with exception", "error_detail": detail})
                told = lines_of(ladder, error, number, retries, minutes) if ladder else []
                events += [{"event": line, "logger": "retry_ladder"} for line in told]
            at = START + (number - 1) * timedelta(minutes=minutes, seconds=5)
            shared = {"logger": "task", "timestamp": at.isoformat()}
            (folder / f"attempt={number}.log").write_text(
                "\n".join(json.dumps(shared | event) for event in events)
            )
        return folder

    return write


@pytest.fixture
def policy(tmp_path):
    def saved(expression):
        (tmp_path / "p.py").write_text(
            f"from datetime import *\nfrom retry_ladder import *\nladder = {expression}"
        )
        return "--policy", f"{tmp_path}/p.py:ladder"

    return saved


@pytest.fixture
def replay(tmp_path):
    return lambda *options: json.loads(run("replay", tmp_path / "logs", "--json", *options).stdout)


@pytest.mark.parametrize(
    ("ladder", "errors", "outcome"),
    [
        (STRICT, [BUG], (None, None)),
        (STRICT, [BUG, None], ("clear", True)),
        (STRICT, [BUG, BUG], ("clear", False)),
        (spot_check(STRICT, 1), [BUG, BUG, None], ("spot_check", True)),
        (spot_check(STRICT, 1), [BUG, BUG, BUG], ("spot_check", False)),
        (spot_check(STRICT, 1), [BUG, BUG], (None, None)),
        (spot_check(STRICT, 1), [BUG, BUG, BUG, None], ("spot_check", False)),
        (shadow(STRICT), [BUG, None], ("shadow", True)),
        (STRICT, [REFUSED, REFUSED, BUG, None], None),
    ],
    ids=[
        "no later try",
        "cleared",
        "cleared in vain",
        "a retry helped",
        "no retry helped",
        "a retry is still to come",
        "only a person's fix helped",
        "in shadow",
        "no retry was left to skip",
    ],
)
def test_how_a_logged_fail_turned_out(history, replay, ladder, errors, outcome):
    history("t", ladder, *errors)
    found = [
        tuple(failure["fail_outcome"].values()) for failure in replay()["failures"] if failure["fail_outcome"]
    ]
    assert found == ([outcome] if outcome else [])


def test_the_rate_leaves_out_what_is_unknown_and_every_view_names_the_wrong_fail(history, replay, tmp_path):
    from scipy.stats import binomtest

    wrong = history("<b>wrong", spot_check(STRICT, 1), BUG, None) / "attempt=1.log"
    for number in range(3):
        history(f"right{number}", spot_check(STRICT, 1), BUG, BUG, BUG)
        history(f"unknown{number}", STRICT, BUG)
    report = replay()
    decided = report["summary"]["decided"]
    interval = pytest.approx(list(binomtest(1, 4).proportion_ci(0.95, "wilson")), abs=1e-4)
    assert decided["wrong_fail_rate"] == {"wrong": 1, "checked": 4, "rate": 0.25, "interval": interval}
    assert (decided["fails"], decided["fails_with_unknown_outcome"]) == (7, 3)
    assert [failure["link"] for failure in decided["wrong_fails"]] == [str(wrong)]
    assert {"logged": "fail", "now": "default", "count": 13} in report["summary"]["policies"][0][
        "against_logged"
    ]
    (group,) = report["summary"]["by_operator"]
    assert (group["operator"], group["failed_tries"], group["wrong_fails"]) == ("BashOperator", 13, 1)
    assert report["failures"][group["tries"][0]]["task_id"] == "<b>wrong"

    text = run("replay", tmp_path / "logs", "--html", tmp_path / "r.html").stdout
    page = (tmp_path / "r.html").read_text()
    assert str(wrong) in text
    assert f'<a href="{wrong.as_uri()}">d / r / &lt;b&gt;wrong, try 1</a>' in page
    assert "4.6% to 69.9%" in text
    assert "4.6% to 69.9%" in page


def test_links_to_airflow_leave_out_a_login(history, replay):
    history("a b", STRICT, BUG)
    (failure,) = replay("--airflow-url", "https://me:pw@airflow.example.com/")["failures"]
    assert failure["link"] == "https://airflow.example.com/dags/d/runs/r/tasks/a%20b?try_number=1"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [('\\"version\\": 1', '\\"version\\": 2', "newer"), ('\\"mode\\":', "***", "damaged")],
)
def test_a_decision_that_cannot_be_read_is_named_and_its_failure_kept(history, replay, old, new, why):
    log = history("t", STRICT, BUG, None) / "attempt=1.log"
    log.write_text(log.read_text().replace(old, new))
    report = replay()
    assert [(failure["decided"], failure["later_try_succeeded"]) for failure in report["failures"]] == [
        (None, True)
    ]
    assert why in report["summary"]["unreadable"]["named"][0]


@pytest.mark.parametrize(
    ("expression", "ladder", "retries", "lost", "at_risk"),
    [
        ("retry_on(OSError, delay=10)", shadow(STRICT), 2, [True], 0),
        ("retry_on(OSError, delay=10)", None, 2, [False], 0),
        ("retry_on(OSError, delay=1200)", shadow(STRICT), 2, [], 1),
        ("retry_on(OSError, delay=1200)", shadow(STRICT), 4, [], 0),
        ("retry_on(OSError, delay=1800)", None, 2, [], 0),
        ("retry_on(OSError)", None, 2, [], 0),
        ("default_ladder()", shadow(STRICT), 2, [], 0),
        ("default_ladder()", None, 2, [], 0),
    ],
)
def test_what_a_shorter_delay_would_have_lost(
    history, replay, policy, expression, ladder, retries, lost, at_risk
):
    history("t", ladder, REFUSED, REFUSED, None, retries=retries)
    (found,) = replay(*policy(expression))["summary"]["policies"]
    assert [task["retries_known"] for task in found["lost_to_shorter_delay"]] == lost
    assert found["at_risk_from_shorter_delay"] == at_risk


READERS = {
    "operator": "fail_on(operator='BashOperator')",
    "dag.tags": "when(lambda f: 'finance' in f.context['dag'].tags, always(Decision.fail()))",
    "task.retry_delay": "when(lambda f: f.context['task'].retry_delay > timedelta(0), fail_on(KeyError))",
    "task.task_type": "when(lambda f: f.context['ti'].task.task_type.startswith('Bash'), fail_on(KeyError))",
}


@pytest.mark.parametrize("fact", READERS)
def test_a_rule_gets_a_real_fact_or_none_and_a_warning(history, replay, policy, fact):
    history("known", shadow(STRICT), BUG, None)
    history("unknown", None, BUG, None)
    report = replay(*policy(READERS[fact]))
    assert [failure["action"] for failure in report["failures"]] == ["fail", "default"]
    assert report["summary"]["policies"][0]["unknown_facts"] == {fact: 1}
    assert (report["summary"]["rung_crashes"], len(report["summary"]["warnings"])) == (0, 1)


@pytest.mark.parametrize("fact", READERS)
def test_explain_does_the_same(history, policy, fact):
    log = history("t", shadow(STRICT), BUG) / "attempt=1.log"
    known, unknown = (run("explain", text, *policy(READERS[fact])) for text in (log, "KeyError: 'id'"))
    assert ("FAIL" in known.stdout, known.stderr) == (True, "")
    assert ("DEFAULT" in unknown.stdout, "crashed" in unknown.output) == (True, False)
    assert "Warning: the policy reads" in unknown.stderr


def test_the_default_ladder_needs_no_warning(history, replay):
    history("t", None, REFUSED, BUG, None)
    assert (replay()["summary"]["warnings"], run("explain", "KeyError: 'id'").stderr) == ([], "")


def test_the_tasks_memory_and_real_times_carry_from_try_to_try(history, replay, policy, tmp_path):
    history("t", shadow(default_ladder()), BUG, BUG, BUG, retries=5)
    confirming = policy("confirmed(classifier())")
    assert [failure["action"] for failure in replay(*confirming)["failures"]] == ["retry", "fail", "fail"]
    timed = policy("until(retry_on(KeyError), timedelta(minutes=75))")
    assert [failure["action"] for failure in replay(*timed)["failures"]] == ["retry", "retry", "fail"]
    (tmp_path / "e.csv").write_text("error,outcome\nKeyError: 1,yes")
    assert "the time of the failure" in run("replay", tmp_path / "e.csv", *timed).stdout


def test_a_program_written_for_version_1_still_reads_the_json(policy):
    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    options = policy("fail_on(NameError) | retry_on(OSError)")
    new = json.loads(run("replay", RELEASED / "replay_1.csv", "--json", *options).stdout)
    new["summary"]["policies"][0]["policy"] = "p.py:ladder"
    assert holds(new, json.loads((RELEASED / "replay_1.json").read_text()))


def test_a_decision_event_in_format_1_is_read(history, replay):
    first_try = history("t", None, BUG, None) / "attempt=1.log"
    event = {"event": (RELEASED / "decision_event_1.txt").read_text().strip(), "logger": "retry_ladder"}
    first_try.write_text(f"{first_try.read_text()}\n{json.dumps(event)}")
    [failure] = replay()["failures"]
    assert tuple(failure["fail_outcome"].values()) == ("spot_check", True)
