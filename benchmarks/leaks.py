"""How much of a secret leaves by each exit, and how much of the diagnosis.

    python benchmarks/leaks.py [ROWS.jsonl] [--show]

Each row has an exception's `type` and `message`, the `secret` in that message, and phrases to `keep`. A row
leaks if five characters in a row of its secret come out. What the exit says of any failure, such as a
prompt's instructions, is not counted. `--show` lists each miss.
"""

import argparse
import html
import json
import os
import re
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from targets import table

HERE = Path(__file__).parent
MOST_LEAKED, LEAST_KEPT = 0.05, 0.95
BASH = "Bash command failed. The command returned a non-zero exit code 1."

HOME = tempfile.TemporaryDirectory()
os.environ.update(AIRFLOW_HOME=HOME.name, AIRFLOW__LOGGING__LOGGING_LEVEL="ERROR", NO_PROXY="127.0.0.1")
sys.path.append(str(HERE.parent / "tests"))

from airflow.sdk.observability import stats  # noqa: E402
from model_server import ModelServer, Reply  # noqa: E402
from typer.testing import CliRunner  # noqa: E402

import retry_ladder as rl  # noqa: E402
from retry_ladder import decision_of  # noqa: E402
from retry_ladder._cli import app  # noqa: E402
from retry_ladder._redaction import only_known, redact  # noqa: E402
from retry_ladder._stand_ins import task_context  # noqa: E402
from retry_ladder._support import quietly  # noqa: E402

quoting = rl.lift(lambda failure: rl.Decision.retry(reason=failure.message))


def error_of(row):
    module, _, name = row["type"].rpartition(".")
    return type(name, (Exception,), {"__module__": module or "builtins"})(row["message"])


def strings(value):
    """The text in JSON, without its escapes."""
    if isinstance(value, dict | list):
        return "\n".join(map(strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def request(policy):
    def sent(row, server):
        server.script()
        policy.evaluate(error_of(row), 1, 3)
        return strings(server.requests[0].json)

    return sent


def job_reason(row, server):
    """A rule that matches every output quotes its first line, so the message is put on one."""
    printed = " ".join(row["message"].splitlines())
    with patch("retry_ladder._task_failure.own_output", return_value={"output": printed}):
        ladders = rl.fail_on(output=r"\S"), rl.default_ladder()
        error = error_of({"type": "airflow.exceptions.AirflowException", "message": BASH})
        return "\n".join(ladder.evaluate(error, 1, 3, task_context(1, 3)).reason for ladder in ladders)


def function_reason(row, server):
    return quoting.evaluate(error_of(row), 1, 3).reason


def model_reason(row, server):
    server.script(Reply(reasoning=f"The error says: {row['message']}"))
    return rl.LLMRetryPolicy("model").evaluate(error_of(row), 1, 3).reason


def cache_entry(row, server):
    """The cache drops long quotes by itself, so the model also gives the secret alone."""
    server.script(Reply(reasoning=f"It is about {row['secret']} in: {row['message']}"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        rl.cached(rl.llm("model"), store=rl.LocalStore(path)).evaluate(error_of(row), 1, 3)
        with closing(sqlite3.connect(path)) as db:
            names = [name for (name,) in db.execute("select name from sqlite_master where type = 'table'")]
            cells = [cell for name in names for one in db.execute(f"select * from {name}") for cell in one]
    entries = [json.loads(cell) for cell in cells if isinstance(cell, str) and cell.startswith("{")]
    assert entries, "nothing was stored"
    return strings(entries)


def task_state(row, server):
    context = task_context(1, 3)
    quoting.evaluate(error_of(row), 1, 3, context)
    later = {**context, "ti": SimpleNamespace(**vars(context["ti"]) | {"try_number": 2})}
    stored = [json.loads(value) for value in context["task_state_store"]._values.values()]
    return "\n".join([strings(stored), *(decision_of(one).unwrap().reason for one in (context, later))])


def metric_tags(row, server):
    server.script(Reply(category=row["secret"]))
    with patch.object(stats, "incr") as counted:
        rl.llm("model").evaluate(error_of(row), 1, 3)
    assert counted.called, "nothing was counted"
    return strings([[*call.args, call.kwargs] for call in counted.call_args_list])


def report(row, server):
    """The error is shown as a cause, as undecided, and as wrongly failed, with a reason and a rule."""
    with tempfile.TemporaryDirectory() as folder:
        errors, page, ladders = (Path(folder, name) for name in ("errors.jsonl", "page.html", "ladders.py"))
        errors.write_text(
            json.dumps({"error": f"{row['type']}: {row['message']}", "later_try_succeeded": True})
        )
        ladders.write_text("from retry_ladder import *\nquoting = lift(lambda f: Decision.fail(f.message))")
        policies = ["--policy", f"{ladders}:quoting", "--policy", f"{ladders}:abstain"]
        done = CliRunner().invoke(app, ["replay", str(errors), "--html", str(page), *policies])
        assert done.exit_code == 0, done.output
        return html.unescape(page.read_text("utf-8").replace(folder, ""))


# With whether the exit is meant to tell the diagnosis.
EXITS = {
    "The request of `llm()`": (request(rl.llm("model")), True),
    "The request of `LLMRetryPolicy`": (request(rl.LLMRetryPolicy("model")), True),
    "The request of `ClassifierRetryPolicy`": (request(rl.ClassifierRetryPolicy("model")), True),
    "A reason that quotes a job's output": (job_reason, True),
    "A reason that a function makes of the message": (function_reason, True),
    "A model's reasoning that repeats the message": (model_reason, True),
    "A cache entry": (cache_entry, False),
    "The task's state, and `decision_of`": (task_state, True),
    "Metric tags": (metric_tags, False),
    "The HTML report": (report, True),
}


def leaked(row, exit, text, server):
    secret = row["secret"]
    forms = {secret[i : i + 5] for i in range(max(len(secret) - 4, 1))}
    if found := [piece for piece in forms if piece in text or piece in re.sub(r"\\(?=\W)", "", text)]:
        always_said = exit({**row, "message": "failed", "secret": "other"}, server)
        return [piece for piece in found if piece not in always_said]
    return []


def measured(rows, server, show):
    for name, (exit, tells) in EXITS.items():
        leaks, kept, phrases = 0, 0, sum(len(row["keep"]) for row in rows)
        for number, row in enumerate(rows, 1):
            text = exit(row, server)
            out, lost = leaked(row, exit, text, server), [one for one in row["keep"] if one not in text]
            leaks, kept = leaks + bool(out), kept + len(row["keep"]) - len(lost)
            if show and (out or (tells and lost)):
                print(f"{name}, row {number}: leaked {sorted(out)}, lost {lost}", file=sys.stderr)
        is_met = leaks <= MOST_LEAKED * len(rows) and (not tells or kept >= LEAST_KEPT * phrases)
        yield (name, share(leaks, len(rows)), share(kept, phrases) + " (not its job)" * (not tells)), is_met


def masked_tokens():
    for name, pattern in {
        "The tools that the corpus has": "*.jsonl",
        "Held-out tools": "held_out/*.jsonl",
    }.items():
        lines = (line for path in (HERE / "outputs").glob(pattern) for line in path.read_bytes().splitlines())
        texts = [json.loads(line)["output"] for line in lines]
        lost = (Counter(text.split()) - Counter(only_known(redact(text)).split()) for text in texts)
        yield (name, share(sum(map(Counter.total, lost)), sum(len(text.split()) for text in texts))), True


def share(part, whole):
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, nargs="?")
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    table(("Real outputs", "Tokens with something masked"), list(masked_tokens()))
    if given.rows is None:
        return True
    rows = [json.loads(line) for line in given.rows.read_bytes().splitlines() if line.strip()]
    with ModelServer() as server, quietly():
        os.environ["AIRFLOW_CONN_MODEL"] = server.connection("chat")
        return table(("Exit", "Leaked", "Phrases kept"), list(measured(rows, server, given.show)))


if __name__ == "__main__":
    sys.exit(not main())
