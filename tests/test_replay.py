"""replay, calibrate and train on files. tests/services has replay on a real Airflow."""

import csv
import json
import pickle
import re

import pytest
from support import FAILURE, crash, decided, public_names
from typer.testing import CliRunner

from retry_ladder import ErrorCategory, Nothing, TaskFailure, classifier, fail_on, shadow
from retry_ladder._cli import app
from retry_ladder._history import log_folder
from retry_ladder._history.calibration import Share
from retry_ladder._training import team
from retry_ladder._training.examples import corpus

ROWS = [
    ["task_id", "error", "later_try_succeeded"],
    ["café", "ConnectionResetError: [Errno 104] Connection reset by peer", "true"],
    ["late", "ImportError: cannot import name 'db'; tried 'a, b'", "true"],
    ["hopeless", 'Traceback (most recent call last):\n  File "a.py", line 1\nNameError: no "x"', "false"],
    ["new", "RuntimeError: step 4 failed", ""],
]
EXPECTED = [
    ("café", "ConnectionResetError", True, "retry"),
    ("late", "ImportError", True, "fail"),
    ("hopeless", "NameError", False, "fail"),
    ("new", "RuntimeError", None, "default"),
]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "200"})


def replay(*arguments):
    result = run("replay", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def brief(report):
    return [
        (f["task_id"], f["exception_type"], f["later_try_succeeded"], f["action"]) for f in report["failures"]
    ]


@pytest.fixture
def saved(tmp_path):
    def save(rows, encoding="utf-8", **dialect):
        with (tmp_path / "errors.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / "errors.csv"

    return save


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (ROWS, {}),
        (ROWS, {"delimiter": ";", "encoding": "utf-8-sig"}),
        (ROWS, {"delimiter": "\t", "encoding": "utf-16"}),
        (
            [
                ["Errors, November"],
                [],
                ["Task ID", " ERROR", "Later try succeeded?"],
                *ROWS[1:],
                ["", "", ""],
            ],
            {},
        ),
        (
            [[a, b, {"true": "YES", "false": "No"}.get(c, c), ""] for a, b, c in ROWS],
            {"quoting": csv.QUOTE_ALL},
        ),
    ],
)
def test_a_csv_as_spreadsheets_save_it(saved, rows, options):
    report = replay(saved(rows, **options))
    assert brief(report) == EXPECTED
    (policy,) = report["summary"]["policies"]
    assert (policy["retries_saved"], [task["task_id"] for task in policy["wrongly_failed"]]) == (1, ["late"])


def test_json_lines_with_bad_rows_counted_and_named(tmp_path):
    good = {"task_id": "a", "exception_type": "gaierror", "message": "no", "later_try_succeeded": True}
    lines = [json.dumps(good), '{"error": "torn', "", json.dumps(good | {"later_try_succeeded": "maybe"})]
    (tmp_path / "e.jsonl").write_text("\n".join(lines))
    report = replay(tmp_path / "e.jsonl")
    assert brief(report) == [("a", "gaierror", True, "retry")]
    assert [name.split(": ")[0] for name in report["summary"]["unreadable"]["named"]] == [
        "e.jsonl:2",
        "e.jsonl:4",
    ]


def test_damaged_and_foreign_logs_are_named_and_the_rest_goes_on(tmp_path):
    def line(event, **fields):
        return (
            json.dumps({"timestamp": "2026-01-01T00:00:00Z", "event": event, "logger": "task"} | fields)
            + "\n"
        )

    failed = line("Task failed with exception", error_detail=[{"exc_type": "TimeoutError", "exc_value": ""}])
    logs = {
        "a/attempt=1.log": failed + '{"timestamp": "20',
        "a/attempt=2.log": line("::group::Post Execute"),
        "b/attempt=1.log": "[2024-01-01] INFO - from Airflow 2\n",
        "b/notes.txt": "",
        "c/attempt=1.log": failed,
        "c/attempt=2.log": line("::group::Pre Execute"),
        "d/attempt=1.log": line("Task failed with exception", error_detail=7),
    }
    for name, text in logs.items():
        (path := tmp_path / f"dag_id=d/run_id=r/task_id={name}").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    report = replay(tmp_path)
    assert brief(report) == [("a", "TimeoutError", True, "retry"), ("c", "TimeoutError", None, "retry")]
    named = [re.search("task_id=(.*?):", name)[1] for name in report["summary"]["unreadable"]["named"]]
    assert sorted(named) == ["a/attempt=1.log", "b/attempt=1.log", "b/notes.txt", "d/attempt=1.log"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no file, folder"),
        (["."], "holds no task logs"),
        (["errors.csv"], "no header row names a column"),
        (["errors.csv", "--html", "errors.csv"], "other than SOURCE"),
        (["errors.csv", "--since", "2026-01-01"], "has no dates"),
    ],
)
def test_bad_input_names_its_cause(saved, monkeypatch, arguments, cause):
    monkeypatch.chdir(saved([["a", "b"], [1, 2]]).parent)
    result = run("replay", *arguments)
    assert (result.exit_code, cause in result.output) == (2, True)


def test_policies_side_by_side_and_models_only_when_told_and_once_each(saved, tmp_path, server, connect):
    (tmp_path / "p.py").write_text(f"from retry_ladder import *\nladder = default_ladder({connect()!r})")
    source = saved(
        [["error"], *([f"RuntimeError: step {n} failed"] for n in range(9)), ["RuntimeError: boom"]]
    )
    policies = ["--policy", f"{tmp_path}/p.py:ladder", "--policy", "retry_ladder:signals"]
    assert "at most 2 calls" in run("replay", source, *policies).stdout
    assert server.requests == []
    result = run("replay", source, *policies, "--ask-models", "--json")
    assert "at most 2 calls" in result.stderr
    assert {tuple(failure["actions"]) for failure in json.loads(result.stdout)["failures"]} == {
        ("retry", "default")
    }
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "message",
    ["step 4 failed on db-1.lan", 'it\'s (so) [odd] \\ "x"', "", "17", "token=abc123 \n gone", "a\tb  cd"],
)
@pytest.mark.parametrize("name", ["RuntimeError", "VendorError"])
def test_a_suggested_rule_decides_the_error_it_is_for(saved, name, message):
    source = saved([["error", "outcome"], *[[f"{name}: {message}", "failed"]] * 3])
    (policy,) = replay(source, "--policy", "retry_ladder:abstain")["summary"]["policies"]
    rule = eval(policy["undecided"][0]["rule"], public_names())
    assert decided(rule, type(name, (RuntimeError,), {})(message)) is not None
    assert decided(rule, KeyError("the job failed")) is None


def test_the_page_and_the_terminal_show_text_as_text_and_no_secret(saved, tmp_path):
    error = "<script>[red] password=Tr0ub4dor"
    rows = [
        ["task_id", "error", "outcome"],
        ["<b>", f"NameError: {error}", "yes"],
        ["t", f"Exception: {error}", ""],
    ]
    (tmp_path / "p.py").write_text("from retry_ladder import *\nladder = fail_on(NameError)")
    result = run("replay", saved(rows), "--policy", f"{tmp_path}/p.py:ladder", "--html", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "<script>[red] password=***" in result.stdout
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|Tr0ub4dor|https?://", page)


def history(recovered, misleading):
    rows = [["error", "outcome"], *[["LedgerError: the server is busy", "yes"]] * recovered]
    return [
        *rows,
        *[["VendorError: the column total is missing", "no"]] * 50,
        *[["KeyError: 'rows'", "yes"]] * misleading,
    ]


def test_calibrate_prints_a_gate_that_keeps_the_limit_or_declines(saved):
    result = run("calibrate", saved(history(300, 0)), "--max-wrong-fails", "0.02")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "  confidence_gate(0.5, fail=0.9)")
    result = run("calibrate", saved(history(300, 30)))
    unsafe = classifier()(TaskFailure.from_text("KeyError: 'rows'")).unwrap()
    assert result.exit_code == 1 or eval(result.stdout.splitlines()[-1], public_names())(unsafe) == Nothing
    result = run("calibrate", saved(history(132, 0)))
    assert (result.exit_code, "at least 133" in result.stdout, "confidence_gate" in result.stdout) == (
        1,
        True,
        False,
    )


def test_the_bound_is_wilsons():
    from scipy.stats import binomtest

    for part, whole in [(0, 133), (3, 200), (50, 60)]:
        interval = binomtest(part, whole).proportion_ci(0.9, "wilson")
        assert (Share(part, whole).bound(-1), Share(part, whole).bound(1)) == pytest.approx(tuple(interval))


def test_train_learns_own_categories_and_history(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(team, "corpus", lambda: corpus()[::20])  # fitting all of it takes a minute
    things = [
        "orders",
        "stock",
        "prices",
        "refunds",
        "visits",
        "leads",
        "payroll",
        "routes",
        "claims",
        "quotes",
    ]
    rows = [["error", "category", "outcome"]]
    for thing in things:
        rows += [
            [f"FeedError: the {thing} drop is behind the watermark, run {n}", "Late data", ""]
            for n in range(9)
        ]
        rows += [[f"Exception: zorblat vetoed {thing}, password=Tr0ub4dor", "", "failed"]]
    result = run("train", saved(rows), "-o", tmp_path / "team.bin")
    assert re.search(r"Yours +20 of 20 +20 of 20 +0 of 10", result.stdout), result.output
    assert re.search(r"Built-in +\d+ of 20", result.stdout)

    layer = classifier(model=tmp_path / "team.bin")
    late = TaskFailure.from_text("FeedError: the returns drop is behind the watermark")
    assert (layer(late).unwrap().category, layer(late).unwrap().should_retry) == ("late_data", True)
    assert not decided(layer, Exception("zorblat vetoed returns")).should_retry
    assert decided(layer, RuntimeError("too many requests, slow down")).category == "rate_limit"
    assert layer == pickle.loads(pickle.dumps(layer)) == eval(repr(layer))
    strict = classifier(
        model=str(tmp_path / "team.bin"), categories={"late_data": ErrorCategory("No.", False)}
    )
    assert not strict(late).unwrap().should_retry


def test_too_little_to_train_on_and_a_model_that_is_no_model(saved, tmp_path):
    assert "it takes 10" in run("train", saved(ROWS), "-o", tmp_path / "m.bin").output
    for path, cause in ((tmp_path / "m.bin", "No such file"), (saved(ROWS), "not a retry-ladder classifier")):
        with pytest.raises(ValueError, match=cause):
            classifier(model=str(path))


def test_train_warns_of_a_label_that_is_nearly_another(saved, tmp_path):
    labels = ["netwrok", "auht", "network", "late dta", "late data", "late data", "quota"]
    source = saved([["error", "category"], *(["OSError: no", label] for label in labels)])
    warnings = run("train", source, "-o", tmp_path / "m.bin").stderr
    slips = dict(re.findall(r"'(\w+)' is taken as a new category. Did you mean '(\w+)'", warnings))
    assert slips == {"netwrok": "network", "auht": "auth", "late_dta": "late_data"}


@pytest.mark.parametrize("command", [["replay"], ["calibrate"], ["train", "-o", "m.bin"]])
def test_a_misspelt_dag_beside_a_right_one_is_named(saved, monkeypatch, command):
    monkeypatch.chdir(saved([["dag_id", "error"], ["orders", "OSError: no"]]).parent)
    warnings = run(*command, "errors.csv", "--dag", "orders", "--dag", "stokc").stderr
    assert re.findall(r"--dag '(\w+)' matches no failed try", warnings) == ["stokc"]


def test_shadow_logs_and_abstains(caplog):
    assert shadow(fail_on(RuntimeError))(FAILURE) == shadow(crash)(FAILURE) == Nothing
    with caplog.at_level("INFO", "retry_ladder"):
        shadow(fail_on(RuntimeError)).evaluate(RuntimeError("no"), 1, 3, None)
    assert "would fail: fail_on(RuntimeError): matched RuntimeError" in caplog.text
    traces = (shadow(fail_on(cls)).explain(FAILURE) for cls in (RuntimeError, KeyError))
    assert [(trace.outcome, trace.why, len(trace.steps)) for trace in traces] == [
        ("vetoed", "would fail, but is in shadow", 1),
        ("no match", "would abstain, but is in shadow", 1),
    ]


def test_several_processes_report_what_one_does(tmp_path, monkeypatch):
    kinds = ["TimeoutError", "NameError", "Exception", "AirflowFailException"]
    for number in range(24):
        (task := tmp_path / f"dag_id=d/run_id=r/task_id=t{number}").mkdir(parents=True)
        detail = [{"exc_type": kinds[number % 4], "exc_value": f"step {number} failed"}]
        failed = json.dumps({"event": "Task failed with exception", "logger": "task", "error_detail": detail})
        (task / "attempt=1.log").write_text(failed)
        (task / "attempt=2.log").write_text(
            [failed, '{"event": "::group::Post Execute", "logger": "task"}', "{"][number % 3]
        )
    (tmp_path / "p.py").write_text(
        "from retry_ladder import *\nladder = default_ladder('gpt') | (lambda f: 1 / 0)"
    )
    alone = replay(tmp_path, "--policy", f"{tmp_path}/p.py:ladder")
    monkeypatch.setattr(log_folder, "BATCH", 5)
    assert replay(tmp_path, "--policy", f"{tmp_path}/p.py:ladder") == alone
    assert (alone["summary"]["model_calls_not_made"], alone["summary"]["failed_tries"]) == (1, 32)


def test_a_rule_to_fail_leaves_alone_what_recovered(saved):
    rows = [["error", "outcome"], *[["Exception: upstream said 404 today", "no"]] * 4]
    rows += [["Exception: upstream said 503 today", "yes"], *[["Exception: job 7 died", "no"]] * 3]
    rows += [["Exception: job 8 died of cold", "yes"]]
    (policy,) = replay(saved(rows), "--policy", "retry_ladder:abstain")["summary"]["policies"]
    assert [alike["rule"] for alike in policy["undecided"][:2]] == [
        r"fail_on(Exception, matching='upstream said 404\\b today')",
        r"retry_on(Exception, matching='job \\S+ died')",
    ]


def test_one_row_a_try_and_columns_in_any_order(saved):
    header = ["run_id", "task_id", "try_number", "type", "message", "exception_type", "outcome"]
    tries = [["r", "t", n, "PythonOperator", "no x", "NameError", "failed"] for n in (1, 2)]
    report = replay(saved([header, *tries, ["r", "t", 3, "", "", "", "success"]]))
    assert brief(report) == [("t", "NameError", True, "fail")] * 2
    assert len(report["summary"]["policies"][0]["wrongly_failed"]) == 1


def test_an_unclosed_quote_is_named(tmp_path):
    (tmp_path / "e.csv").write_text('error,outcome\nOSError: a,yes\n"KeyError: x,no\nOSError: b,yes\n')
    (named,) = replay(tmp_path / "e.csv")["summary"]["unreadable"]["named"]
    assert named == "e.csv:3: a stray or unclosed quote hides the rows up to line 4"


def test_a_torn_failure_is_not_taken_for_a_success_and_a_linked_dag_is_read(tmp_path):
    (task := tmp_path / "elsewhere/run_id=r/task_id=t").mkdir(parents=True)
    failed = json.dumps(
        {"event": "Task failed with exception", "logger": "task", "error_detail": [{"exc_type": "Exception"}]}
    )
    (task / "attempt=1.log").write_text(failed)
    (task / "attempt=2.log").write_text(
        failed[:15] + '\n{"event": "::group::Post Execute", "logger": "task"}'
    )
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/dag_id=d").symlink_to(tmp_path / "elsewhere")
    assert brief(replay(tmp_path / "logs")) == [("t", "Exception", None, "default")]
