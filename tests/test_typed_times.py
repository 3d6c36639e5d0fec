"""What --since and --until take."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._cli.times import typed_time

NOW = datetime(2026, 11, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1h", "2026-11-10T11:00"),
        ("30m", "2026-11-10T11:30"),
        ("90s", "2026-11-10T11:58:30"),
        ("2D", "2026-11-08T12:00"),
        ("1w", "2026-11-03T12:00"),
        ("1h30m", "2026-11-10T10:30"),
        ("1.5 hours ago", "2026-11-10T10:30"),
        ("2026-11-1", "2026-11-01T00:00"),
        ("2026-11-01T14:30", "2026-11-01T14:30"),
        ("2026-11-01 14:30 UTC", "2026-11-01T14:30"),
        ("2026-11-01T14:30Z", "2026-11-01T14:30"),
        ("2026-11-01 14:30 +01:00", "2026-11-01T13:30"),
        ("2026-11-01T14:30:05-0200", "2026-11-01T16:30:05"),
        ("2026-11-01 14:30:05.25", "2026-11-01T14:30:05.25"),
        ("9:15", "2026-11-10T09:15"),
        ("14:30", "2026-11-09T14:30"),
        ("00:30+13:00", "2026-11-10T11:30"),
    ],
)
def test_a_time_is_read(text, expected):
    assert typed_time(text, NOW) == datetime.fromisoformat(expected + "Z")


@pytest.mark.parametrize(
    "text", ["", "5", "-1h", "1M", "1y", "2026-13-01", "25:00", "9" * 400 + "w", "999999w"]
)
def test_anything_else_is_not_guessed(text):
    assert typed_time(text, NOW) is None


def test_the_command_counts_back_from_now_and_names_a_bad_time(tmp_path):
    ages = {"recent": timedelta(minutes=5), "old": timedelta(hours=5)}
    for task, age in ages.items():
        (folder := tmp_path / f"dag_id=d/run_id=r/task_id={task}").mkdir(parents=True)
        event = {
            "event": "Task failed with exception",
            "logger": "task",
            "timestamp": str(datetime.now(UTC) - age),
        }
        (folder / "attempt=1.log").write_text(json.dumps(event))
    found, refused = (
        CliRunner().invoke(app, ["replay", str(tmp_path), "--json", "--since", t]) for t in ("1h", "x")
    )
    assert '"recent"' in found.stdout
    assert '"old"' not in found.stdout
    assert refused.exit_code == 2
    assert "'--since': 'x' is no time" in refused.stderr
