"""The roll-out and memory recipes, on what a full Airflow does not easily provoke."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from recipes import DOCS, recipe
from web_server import web_server

from retry_ladder import Decision, TaskFailure, default_ladder, lift, retry_on
from retry_ladder._runtime import EVENT


def names(page, *blocks):
    exec("\n".join(recipe(page, words) for words in blocks), found := {})
    return SimpleNamespace(**found)


@pytest.fixture
def told(monkeypatch):
    """What the chat is sent after a ladder has seen an error."""
    bodies = []

    def tell(ladder, error):
        context = {"ti": SimpleNamespace(dag_id="orders", task_id="load", run_id="run", try_number=2)}
        ladder.evaluate(error, 2, 1, context)
        names("rollout.md", "def tell_chat").tell_chat(context | {"exception": error})
        return json.loads(bodies.pop())

    with web_server(lambda path, body: bodies.append(body) or (200, "ok")) as url:
        monkeypatch.setenv("AIRFLOW_VAR_CHAT_WEBHOOK_SECRET", url)
        yield tell


@pytest.mark.parametrize(
    ("ladder", "why"),
    [
        (default_ladder(), "The ladder stopped it: permanent, from NameError"),
        (retry_on(NameError), "It ran out of retries: matched NameError"),
        (retry_on(OSError), "The ladder did not stop it"),
    ],
)
def test_the_chat_is_told_why(told, ladder, why):
    text = told(ladder, NameError("name 'rows' is not defined"))["text"]
    assert text.startswith(f"orders.load gave up on try 2 of run. {why}")


def test_an_errors_words_stay_text_and_its_secret_stays_home(told):
    error = OSError('<!channel> & "<https://example.com|here>" postgres://etl:hunter2-secret@db')
    message = told(lift(lambda failure: Decision.fail(failure.message)), error)
    assert '&lt;!channel&gt; &amp; "&lt;https://example.com|here&gt;"' in message["text"]
    assert "hunter2" not in message["text"]
    assert message["mrkdwn"] is False


def test_the_page_shows_the_real_sentence_and_every_field_of_the_event(caplog):
    with caplog.at_level("INFO", "retry_ladder"):
        default_ladder().evaluate(NameError("name 'rows' is not defined"), 1, 3)
    *_, event, sentence = caplog.messages
    page = (DOCS / "rollout.md").read_text()
    assert sentence in page
    assert [field for field in json.loads(event.removeprefix(EVENT)) if f"`{field}`" not in page] == []


@pytest.mark.parametrize(
    ("line", "ran_out"),
    [
        ('Exception in thread "main" java.lang.OutOfMemoryError: GC overhead limit exceeded', True),
        ("Job aborted. Reason: Container killed by YARN for exceeding physical memory limits.", True),
        ("\t\t termination reason: OOMKilled", True),
        ("06:00:04 WARN TaskSetManager: Lost task 0.0: java.lang.OutOfMemoryError: Java heap space", False),
        ("java.lang.OutOfMemoryError: unable to create native thread", False),
        ("Container killed on request. Exit code is 137", False),
    ],
)
def test_spark_ran_out_of_memory_only_if_it_says_so(line, ran_out):
    failure = TaskFailure.from_text("AirflowException: Cannot execute: spark-submit a.py. Error code is: 1.")
    rung = names("operators.md", "def grown", "def spark_out").spark_out_of_memory
    assert (rung(replace(failure, output=line)) is not None) == ran_out
