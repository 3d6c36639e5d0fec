"""Whether it paid, which rules would change that, and a file of rules on trial."""

import html
import json
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from retry_ladder import default_ladder, retry_on, shadow, spot_check
from retry_ladder._cli import app
from retry_ladder._history import log_folder, suggestions

COMMAND = sys.modules["retry_ladder._cli.replay"]  # the package has its function under that name
MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
LIVE, SHADOW = default_ladder(), shadow(default_ladder())
BUG, FROZEN = NameError("name 'totl' is not defined"), RuntimeError("the ledger is frozen")
MISSING, REFUSED = ModuleNotFoundError("No module named 'vendor_sdk'"), ConnectionRefusedError(111, "refused")
HTTPError = type("HTTPError", (OSError,), {})


def outage(task):
    return HTTPError(f"503 Server Error: Service Unavailable for url: https://api.example.com/{task}")


class History:
    """Airflow 3's logs, with the ladder's own lines. A try takes a minute, and a retry comes five later."""

    def __init__(self, folder, caplog):
        self.folder, self.caplog = folder, caplog

    def run(self, task, ladder, *errors, day=0, dag="d", owner="data", retries=3):
        """None succeeds."""
        (folder := self.folder / f"logs/dag_id={dag}/run_id=r{day}/task_id={task}").mkdir(parents=True)
        for number, error in enumerate(errors, 1):
            start = MONDAY + timedelta(days=day, minutes=6 * (number - 1))
            events = [{"event": "::group::Pre Execute", "timestamp": start.isoformat()}]
            if error:
                detail = [{"exc_type": type(error).__name__, "exc_value": str(error)}]
                events.append({"event": "Task failed with exception", "error_detail": detail})
                events += self._decision(ladder, error, number, owner, retries) if ladder else []
            shared = {"logger": "task", "timestamp": (start + timedelta(minutes=1)).isoformat()}
            lines = (json.dumps(shared | event) for event in (*events, {"event": "::group::Post Execute"}))
            (folder / f"attempt={number}.log").write_text("\n".join(lines))

    def _decision(self, ladder, error, number, owner, retries):
        task = SimpleNamespace(owner=owner, retries=retries, retry_delay=timedelta(minutes=5))
        self.caplog.clear()
        with self.caplog.at_level("INFO", "retry_ladder"):
            ladder.evaluate(error, number, retries, {"task": task})
        return [{"event": line, "logger": "retry_ladder"} for line in self.caplog.messages]

    def replay(self, *options):
        arguments = ["replay", str(self.folder / "logs"), *map(str, options)]
        return CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False)

    def summary(self, *options):
        return json.loads(self.replay("--json", *options).stdout)["summary"]

    def totals(self, *options):
        return {
            total["basis"]: {name: n for name, n in total.items() if n and not isinstance(n, str)}
            for total in self.summary(*options)["payoff"]["totals"]
        }

    def views(self, *options):
        """The terminal's text, and the page's."""
        shown = self.replay("--html", self.folder / "r.html", *options).stdout
        page = re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", (self.folder / "r.html").read_text())
        return [" ".join(text.split()) for text in (shown, html.unescape(page))]

    def rules(self, rules):
        (self.folder / "rules.json").write_text(rules if isinstance(rules, str) else json.dumps(rules))
        return "--rules", self.folder / "rules.json"

    def policy(self, expression):
        (self.folder / "p.py").write_text(f"from retry_ladder import *\nladder = {expression}")
        return "--policy", f"{self.folder}/p.py:ladder"


@pytest.fixture
def history(tmp_path, caplog):
    return History(tmp_path, caplog)


def saved(retries):
    return {
        "retries_saved": retries,
        "task_seconds_saved": 60 * retries,
        "waiting_seconds_saved": 300 * retries,
    }


def test_a_live_fail_saves_the_retries_that_it_skipped(history):
    history.run("t", LIVE, BUG)
    history.run("no_retries", LIVE, BUG, retries=0)
    assert history.totals() == {"live": saved(3)}
    for text in history.views():
        assert "Retries saved 3 Task time saved about 3 min" in text
        assert "an estimate" in text
        assert not re.search(r"saved 0\b", text)


def test_live_shadow_and_replayed_are_kept_apart_and_none_counts_twice(history):
    history.run("live", LIVE, BUG, retries=5)
    history.run("shadow", SHADOW, *[BUG] * 4)
    history.run("checked", spot_check(LIVE, 1), *[BUG] * 2, retries=1)
    history.run("plain", None, *[BUG] * 3, day=15)
    history.run("mailed", LIVE, FROZEN, owner="ana@example.com")
    assert history.totals() == {"live": saved(5), "shadow": saved(4), "replayed": saved(2)}
    payoff = history.summary()["payoff"]
    assert [(week["week"], *week["retries_saved"].values()) for week in payoff["weeks"]] == [
        ("2026-03-02", 5, 4, 0),
        ("2026-03-16", 0, 0, 2),
    ]
    assert [(team["owner"], team["dag_id"], team["tasks"]) for team in payoff["teams"]] == [
        ("data", None, 3),
        (None, "d", 2),
    ]
    shown, page = history.views()
    assert "2026-03-02 to 2026-03-17" in shown
    assert "Week of 2026-03-09. Failed tries: 0." in page


@pytest.mark.parametrize(
    ("ladder", "errors", "retries", "expected"),
    [
        (SHADOW, [BUG, None], 3, {"shadow": {"runs_lost": 1}}),
        (None, [BUG, None], 3, {"replayed": {"runs_lost": 1}}),
        (LIVE, [BUG, None], 3, {"live": saved(3) | {"runs_maybe_lost": 1}}),
        (SHADOW, [BUG, BUG, None], 1, {"shadow": saved(1)}),
        (retry_on(OSError, delay=900), [REFUSED] * 2, 1, {"live": {"waiting_seconds_added": 600}}),
        (
            shadow(retry_on(OSError, delay=900)),
            [REFUSED, None],
            3,
            {"shadow": {"waiting_seconds_added": 600}},
        ),
        (shadow(retry_on(OSError, delay=1)), [REFUSED, REFUSED, None], 2, {"shadow": {"runs_lost": 1}}),
    ],
    ids=["shadow", "no ladder", "cleared", "mended", "waited", "would wait", "too soon"],
)
def test_what_it_cost(history, ladder, errors, retries, expected):
    history.run("t", ladder, *errors, retries=retries)
    assert history.totals() == expected


def test_an_outage_is_a_top_cause_among_commoner_ones_and_gets_no_rule(history):
    for number in range(30):
        task = f"load_{chr(97 + number % 26)}{number}"
        history.run(task, LIVE, *[outage(task)] * 4, dag=f"d{number % 3}", day=number % 3)
    for word in ("read", "write", "open", "close", "send", "lock"):
        for day in range(31):
            history.run(word + "_it", None, TimeoutError(f"cannot {word}"), None, day=day)
    summary = history.summary()
    top = summary["payoff"]["causes"][0]
    assert (top["tasks"], top["failed_tasks"], top["failed_tries"]) == (30, 30, 120)
    assert summary["suggested_rules"] == history.summary(*history.policy("abstain"))["suggested_rules"] == []
    for text in history.views():
        assert "503 Server Error" in text.partition("Replayed on every try")[0]
        assert "skipped no retry, lost no run" in text


def test_zeros_and_what_does_not_differ_are_left_out(history):
    history.run("t", SHADOW, BUG, None)
    twins = "--policy", "retry_ladder:default_ladder", *history.policy("default_ladder()")
    for text in history.views():
        assert [title for title in ("Reschedule", "shorter delay", "where it differs") if title in text] == []
    for text in history.views(*twins):
        assert ("do not differ" in text, text.count("what each rung decided")) == (True, 1)


def test_a_history_with_no_failure_says_so(history):
    history.run("t", None, None)
    assert [text.split("No try failed")[1] for text in history.views()] == [
        ", so there was nothing to save or to lose."
    ] * 2


def test_an_owner_is_text_and_the_page_masks_a_cause(history):
    history.run("t", LIVE, RuntimeError("no row for Achterberg"), owner="<script>x</script>")
    shown, page = history.views()
    assert ("Achterberg" in shown, "Achterberg" in page, "<script>x</script>" in page) == (True, False, True)


def pasted(text):
    return re.search(r'\[ \{"action".*?\} \]', text)[0]


@pytest.mark.parametrize(
    ("ladder", "gain"), [(None, "runs_saved"), (SHADOW, "runs_saved"), (LIVE, "runs_maybe_saved")]
)
def test_the_rule_for_a_wrong_fail_comes_first_and_mends_it_when_pasted(history, ladder, gain):
    history.run("sync", ladder, MISSING, None)
    history.run("broken", None, *[MISSING] * 4)
    for day in range(3):
        history.run(f"post{day}", None, *[FROZEN] * 4, day=day)
    shown, page = history.views()
    assert pasted(shown) == pasted(page)
    assert [rule["action"] for rule in json.loads(pasted(page))] == ["retry", "fail"]
    summary = history.summary(*history.rules(pasted(page)))
    assert [len(policy["wrongly_failed"]) for policy in summary["policies"]] == [1, 0]
    (trial,) = summary["rules_trial"]
    assert (trial[gain], trial["retries_saved"]) == (1, 9 - 3 * (ladder is LIVE))
    assert summary["suggested_rules"] == []


@pytest.mark.parametrize("recovery", [FROZEN, RuntimeError("the ledger is frozen until noon")])
def test_no_rule_would_lose_a_run_that_recovered(history, recovery):
    for day in range(3):
        history.run(f"post{day}", None, *[FROZEN] * 4, day=day)
    assert len(history.summary()["suggested_rules"]) == 1
    history.run("post0", None, recovery, None, day=-9)
    assert history.summary()["suggested_rules"] == []


def test_no_rule_is_offered_that_would_change_nothing(history):
    history.run("undecided", None, FROZEN, None)
    history.run("mended", SHADOW, BUG, BUG, None, retries=1)
    assert history.summary()["suggested_rules"] == []
    history.run("sync", None, MISSING, None)
    in_front = history.policy("fail_on(ModuleNotFoundError) | default_ladder()")
    assert history.summary(*in_front)["suggested_rules"] == []


def test_a_rule_holds_no_secret_and_no_name(history):
    history.run("t", None, ImportError("cannot import name 'Achterberg' with password=hunter Okafor"), None)
    (suggestion,) = history.summary()["suggested_rules"]
    assert suggestion["runs_saved"] == 1
    assert not re.search("Achterberg|hunter|Okafor", json.dumps(suggestion["rule"]))


def test_a_number_that_varies_is_not_taken_for_a_status(history):
    for day in range(2):
        history.run("t", None, ImportError(f"cannot import name 'db' for job 51{day} today"), None, day=day)
    assert [suggestion["runs_saved"] for suggestion in history.summary()["suggested_rules"]] == [2]


def test_a_long_trial_is_cut_short_and_says_so(history, monkeypatch):
    for task in "abc":
        history.run(task, None, MISSING, None)
    monkeypatch.setattr(suggestions, "_RUNS_FOR_ONE", 2)
    for text in history.views():
        assert "keeps 2 runs that a retry saved. That is on a part of the history." in text


def test_several_processes_and_a_file_give_the_same_answer(history, monkeypatch):
    for day in range(3):
        history.run("sync", SHADOW, MISSING, None, day=7 * day)
        history.run(f"post{day}", None, *[FROZEN] * 4, day=day)
    alone = history.summary()
    monkeypatch.setattr(log_folder, "BATCH", 1)
    monkeypatch.setattr(COMMAND, "_ARCHIVE_IN_MEMORY", 1)
    assert (history.summary(), len(alone["suggested_rules"])) == (alone, 2)


def test_with_no_room_for_the_trial_the_report_stands(history, monkeypatch):
    history.run("sync", None, MISSING, None)
    monkeypatch.setattr(COMMAND, "_ARCHIVE_IN_MEMORY", 1)
    monkeypatch.setattr("tempfile.tempdir", str(history.folder / "gone"))
    summary = history.summary()
    assert (summary["suggested_rules"], summary["policies"][0]["runs_lost"]) == ([], 1)
    assert "temporary file" in summary["warnings"][0]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"action": "fail", "matching": "frozen"}, "it loses 1 run that a retry saved"),
        ({"action": "retry", "matching": "frozen", "delay": 900}, "it adds 10 min of waiting"),
        ({"action": "retry", "matching": "frozen"}, "They change no outcome"),
        ({"action": "fail", "matching": "thawed"}, "They change no action and no outcome"),
    ],
)
def test_a_trial_says_what_the_rules_change(history, rule, said):
    history.run("t", None, FROZEN, None)
    assert [said in text for text in history.views(*history.rules([rule]))] == [True, True]


def test_a_run_that_rules_keep_does_not_hide_one_that_they_lose(history):
    history.run("sync", None, MISSING, None)
    history.run("post", None, FROZEN, None)
    rules = history.rules([{"action": "leave", "task_id": "sync"}, {"action": "fail", "task_id": "post"}])
    assert "loses 1 run that a retry saved; keeps 1 run" in history.views(*rules)[0]


def test_a_bad_file_of_rules_is_refused_and_a_policy_that_reads_none_is_named(history):
    history.run("t", None, FROZEN, None)
    refused = history.replay(*history.rules([{"action": "explode"}]))
    assert (refused.exit_code, "rule 1 is not valid" in refused.stderr) == (2, True)
    for text in history.views(*history.rules([{"action": "leave"}]), *history.policy("signals()")):
        assert "does not read the Variable" in text


def test_the_manual_shows_what_is_suggested(history):
    for day in range(2):
        history.run("sync", None, MISSING, None, dag="vendors", day=day)
    manual = (Path(__file__).parents[1] / "docs/replay.md").read_text()
    shown = re.search(r"(?s)```text\n(Suggested rules.*?)```", manual)[1]
    assert " ".join(shown.split()) in history.views()[0]
