"""A log of any size and shape is read in bounded memory, and decided as a short one is."""

import gzip
import json
import threading
import tracemalloc
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from retry_ladder._cli import app
from retry_ladder._history.long_lines import with_short_strings
from retry_ladder._redaction import CUT

MB = 1_000_000
MOST_MEMORY = 75 * MB  # with an emoji in it, text takes four bytes a character
SIZES = [40 * MB, pytest.param(260 * MB, marks=pytest.mark.slow)]
BASH = "Bash command failed. The command returned a non-zero exit code 1."
CAUSE = "ModuleNotFoundError: No module named 'ledger'"
FILLER = "row é 😀 \\ loaded, ".ljust(100, "x")


def event(text, logger="task", **fields):
    return (
        json.dumps(
            {"timestamp": "2026-03-01T06:00:00Z", "event": text, "logger": logger} | fields,
            ensure_ascii=False,
        )
        + "\n"
    )


def line(text, file="taskinstance.py", level="INFO"):
    return f"[2024-03-01T10:00:00.123+0000] {{{file}:12}} {level} - {text}\n"


class Json:
    started = event("::group::Pre Execute")
    printed = partial(event, logger="airflow.task.hooks.SubprocessHook")
    succeeded = event("Done. Returned value was: 1", "etl") + event("::group::Post Execute")

    def failed(name, message):
        return event("Task failed with exception", error_detail=[{"exc_type": name, "exc_value": message}])


class Text:
    started = line("Starting attempt 1 of 3") + line("Executing <Task(BashOperator): t> on 2024-03-01")
    printed = partial(line, file="subprocess.py")
    succeeded = line("Marking task as SUCCESS. dag_id=d")

    def failed(name, message):
        frames = 'Traceback (most recent call last):\n  File "a.py", line 1, in f'
        return line(f"Task failed with exception\n{frames}\n{name}: {message}", level="ERROR")


def flood(form, size, width):
    text = form.printed(FILLER * (width // 100))
    return repeat(text, size // len(text) + 1)


def stretched(text, size):
    """With its @ grown to that size."""
    before, after = text.split("@")
    return chain([before], repeat("x" * 10_000, size // 10_000), [after])


def ending(form):
    return [form.printed(CAUSE), form.failed("AirflowException", BASH)]


SHAPES = {
    "short lines": lambda form, size: chain(flood(form, size, 300), ending(form)),
    "long lines": lambda form, size: chain(flood(form, size, 100_000), ending(form)),
    "one enormous line": lambda form, size: chain(stretched(form.printed("@"), size), ending(form)),
    "an enormous message": lambda form, size: stretched(form.failed("NameError", "no @ here"), size),
    "a flood after the failure": lambda form, size: chain(ending(form), flood(form, size, 100)),
    "a run that was made again": lambda form, size: chain(
        [form.failed("TimeoutError", "slow")],
        flood(form, size // 2, 100_000),
        [form.started],
        flood(form, size // 2, 100_000),
        ending(form),
    ),
}


def saved(path, pieces):
    path.parent.mkdir(parents=True, exist_ok=True)
    opener = partial(gzip.open, compresslevel=1) if path.suffix == ".gz" else open
    with opener(path, "wt", encoding="utf-8") as file:
        file.writelines(pieces)
    return path


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], input=stdin)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def bounded(read):
    tracemalloc.start()
    try:
        found = read()
        assert tracemalloc.get_traced_memory()[1] < MOST_MEMORY
    finally:
        tracemalloc.stop()
    return found


def replayed(source):
    report = run("replay", source)
    assert report["summary"]["unreadable"]["named"] == []
    keys = "exception_type", "action", "operator", "later_try_succeeded"
    return [tuple(map(failure.get, keys)) for failure in report["failures"]]


def explained(argument, stdin=None):
    report = run("explain", argument, stdin=stdin)
    return report["exception_type"], report["action"], report["category"]


@pytest.fixture
def log(tmp_path):
    yield tmp_path / "dag_id=d/run_id=r/task_id=t/attempt=1.log"
    for path in tmp_path.rglob("*"):  # pytest would keep them
        if path.is_file():
            path.unlink()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("form", [Json, Text])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_log_is_decided_as_a_short_one(tmp_path, log, shape, form, size):
    saved(log, chain([form.started], SHAPES[shape](form, 0)))
    in_replay, in_explain = replayed(tmp_path), explained(log)
    assert in_replay[0][1] == in_explain[1] == "fail"
    saved(log, chain([form.started], SHAPES[shape](form, size)))
    assert bounded(lambda: replayed(tmp_path)) == in_replay
    assert bounded(lambda: explained(log)) == in_explain


@pytest.mark.parametrize("form", [Json, Text])
def test_a_success_in_the_middle_of_a_compressed_log_is_seen(tmp_path, log, form):
    saved(log, [form.started, *ending(form)])
    ((name, action, operator, _),) = replayed(tmp_path)
    before, after = (flood(form, 20 * MB, 100_000) for _ in range(2))
    saved(log.with_name("attempt=2.log.gz"), chain([form.started], before, [form.succeeded], after))
    assert bounded(lambda: replayed(tmp_path)) == [(name, action, operator, True)]


def test_the_last_traceback_in_long_piped_output():
    traceback = 'Traceback (most recent call last):\n  File "a.py", line 1\n{}\n'.format
    rows = [f"2026-03-01 06:00:00 INFO {FILLER * 10}\n"] * 20_000
    short = explained(traceback(CAUSE))
    piped = "".join([traceback("TimeoutError: slow"), *rows, traceback(CAUSE), *rows]).encode()
    assert bounded(lambda: explained("-", piped)) == short


def as_reply(pieces):
    events = (piece.replace("\n", ",") for piece in pieces)
    return chain(['{"content":['], events, ['{"event":"::endgroup::"}],"continuation_token":null}'])


@pytest.fixture
def airflow(tmp_path):
    """Serves one failed try, whose log is the file `reply`."""
    row = {"dag_id": "d", "dag_run_id": "r", "task_id": "t", "map_index": -1, "max_tries": 3, "try_number": 1}
    row |= {"state": "failed", "start_date": None, "end_date": None}
    saved(tmp_path / "listing", [json.dumps({"task_instances": [row], "next_cursor": None})])

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(tmp_path / ("reply" if "/logs/" in path else "listing"))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.usefixtures("log")
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("shape", ["long lines", "one enormous line", "an enormous message"])
def test_a_long_reply_of_the_rest_api(tmp_path, airflow, shape, size):
    reply = saved(tmp_path / "reply", as_reply(chain([Json.started], SHAPES[shape](Json, 0))))
    in_replay, in_explain = replayed(airflow), explained(reply)
    assert in_replay[0][1] == in_explain[1] == "fail"
    saved(reply, as_reply(chain([Json.started], SHAPES[shape](Json, size))))
    assert bounded(lambda: replayed(airflow)) == in_replay
    assert bounded(lambda: explained(reply)) == in_explain


@settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.text('a"\\\né', max_size=200), max_size=3), st.integers(1, 100))
def test_json_that_is_shortened_as_it_arrives_keeps_the_ends_of_each_string(strings, step):
    whole, text = json.dumps(strings), ""
    for start in range(0, len(whole), step):
        text = with_short_strings(text + whole[start : start + step], kept=20)
    for short, string in zip(json.loads(text), strings, strict=True):
        head, _, tail = short.partition(CUT)
        assert short == string or (string.startswith(head.rstrip("[.-c")) and string.endswith(tail))
        assert len(short) < 100
