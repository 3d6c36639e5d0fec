"""Version 1 of `retry-ladder failed --json`, and the note that a rerun leaves. Keys may only be added."""

import json
from pathlib import Path

from scripted_airflow import scripted_airflow
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._recovery.notes import Mark, mark_in


def printed():
    with scripted_airflow() as airflow:
        airflow.add("load")
        airflow.add("pay", dag_id="billing", retries=0, map_index=2)
        airflow.add("slow", delay=3600)
        airflow.settle()
        output = CliRunner().invoke(app, ["failed", airflow.url, "--json"]).stdout
        return json.loads(output.replace(airflow.url, "https://airflow.example.com"))


def narrowed(value, like):
    if isinstance(like, dict):
        return {key: narrowed(value[key], like[key]) for key in like}
    return [narrowed(*pair) for pair in zip(value, like, strict=True)] if isinstance(like, list) else value


def test_all_of_version_1_is_still_printed():
    released = json.loads(Path(__file__).with_name("failed_1.json").read_text())
    assert narrowed(printed(), released) == released


def test_a_reruns_note_is_still_read():
    note = "Ask Ann.\n\nCleared by retry-ladder rerun, for cause 5c1e09aa. It was stopped after try 4 of 6."
    assert mark_in(note) == Mark("5c1e09aa", 4, 6)
    note += " It covers failures since 2026-11-01T02:30Z. This task was named."
    assert mark_in(note) == Mark("5c1e09aa", 4, 6, "2026-11-01T02:30Z", was_named=True)
