"""What the reader finds in a job's output, before anything is judged."""

import subprocess
import sys
import traceback
import tracemalloc
from dataclasses import replace

import pytest
from support import raised

from retry_ladder import TaskFailure
from retry_ladder._reading.wording import says_nothing
from retry_ladder._redaction.layout.frames import without_prefixes
from retry_ladder._redaction.layout.view import View

BASH = "AirflowException: Bash command failed. The command returned a non-zero exit code 1."
TIMED_OUT = "read tcp 192.0.2.1:50000->192.0.2.2:5432: i/o timeout"
NO_KEY = "need to specify `primary_key` for stream `public.orders`"
NOT_GZIP = "External connection exception occurred: the download is not a gzip file"
FRAMED = f"""2:04PM INF connecting to source database (postgres)
2:04PM INF execution failed

fatal:
--- proc.go:271 main ---
--- sling_cli.go:458 main ---
~ failure running task
--- task_run.go:155 Execute ---

--- task_run.go:520 func2 ---
~ could not connect to database
--- database.go:632 Connect ---
{TIMED_OUT}"""
BUG = 'Traceback (most recent call last):\n  File "job.py", line 9, in <module>\nKeyError: 7'


def under_bash(output):
    return replace(TaskFailure.from_text(BASH), output=output)


def causes(output):
    return [cause.message for cause in under_bash(output).root_causes]


@pytest.mark.parametrize("label", ["", "[base] "])
@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (f"~ execution failed\n~ could not read from the source\n{TIMED_OUT}\n\ncontext canceled", TIMED_OUT),
        (f"fatal:\n~ Error compiling replication config\n{NO_KEY}", NO_KEY),
        (f"FATAL:\n~ reading the config\n{NO_KEY}", NO_KEY),
        (f"fatal:\n{NO_KEY}", f"fatal:\n{NO_KEY}"),
        (f"ERROR:\n{NO_KEY}", NO_KEY),
        (FRAMED, TIMED_OUT),
        (
            f"{FRAMED}\n\n--- task.go:9 func1 ---\n~ could not write to the target\ncontext canceled",
            TIMED_OUT,
        ),
        (f"{FRAMED}\n2:05PM ERR could not flush: context canceled", TIMED_OUT),
        ("~ could not read\ncontext canceled", "context canceled"),
        ("fatal:\n~ SQL Error for:\nselect timeout\nfrom t\n--- db.go:1 Exec ---\npq: no t", "pq: no t"),
        ("fatal:\n~ execution failed\n~ the stream has no columns", "the stream has no columns"),
        (f"Installing calogica/dbt_date\nEncountered an error:\n{NOT_GZIP}", NOT_GZIP),
    ],
)
def test_a_tools_innermost_error_is_the_cause(output, cause, label):
    assert causes("\n".join(label + line for line in output.splitlines())) == [cause]


@pytest.mark.parametrize(
    "output",
    ["~ update in-place\nPlan: 1 to change", f"{FRAMED}\n2:05PM INF retrying\n2:06PM INF wrote 7 rows"],
)
def test_a_plan_or_a_stack_that_the_job_got_past_is_no_cause(output):
    assert causes(output) == [BASH.partition(": ")[2]]


def test_each_member_of_a_nested_group_is_a_cause():
    inner = raised(ExceptionGroup("inner", [raised(OSError("a\nb")), KeyError("c")]))
    printed = "".join(traceback.format_exception(raised(ExceptionGroup("outer", [inner, TypeError("d")]))))
    assert sorted(causes(f"loading\n{printed}")) == ["'c'", "a\nb", "d"]


@pytest.mark.parametrize(
    ("earlier", "is_kept"),
    [
        ("curl: (7) Failed to connect to api port 443: Connection refused", True),
        ("gzip: stdout: No space left on device", True),
        ("ls: cannot access 'cache': No such file or directory", False),
    ],
)
def test_an_earlier_error_stays_only_if_it_may_explain_the_last(earlier, is_kept):
    idle = "\n".join(f"chmod: cannot access 'part{number}'" for number in range(20))
    assert causes(f"{earlier}\n{idle}\n{BUG}") == ["7", *[earlier] * is_kept]


def test_idle_trouble_gives_no_status():
    failure = under_bash(f"ERROR HTTP Error 404: Not Found\n{BUG}")
    assert {error.http_status for error in (failure, *failure._diagnosis)} == {None}


@pytest.mark.parametrize(
    ("text", "is_bare"),
    [
        ("Job LoadOrders failed with exit code 1", True),
        ("Job 41203 failed, see the logs for details", True),
        ("Task 'timeout' ended with status FAILED", True),
        ("Aborting due to 2 previous errors", True),
        ("Job failed: SlowDown", False),
        ("Job failed with ACME_QUEUE_FULL", False),
        ("Query failed (ZZ-1234)", False),
        ("The job failed because the lease ended", False),
        ("Request failed: ('Connection aborted.', 'Broken pipe')", False),
    ],
)
def test_a_code_or_a_reason_says_something_and_a_name_does_not(text, is_bare):
    assert says_nothing(text) == is_bare


@pytest.mark.parametrize(
    "form",
    [
        "[{T}] {{job.py:1}} {L} - ",
        "[{T}] {{{{job.py:1}}}} {L} - ",
        "[2026-03-01, 10:00:00 CEST] {L} - ",
        "{T} - etl.load - {L} - ",
        "{T} | {L}    | job:main:12 - ",
        "[{T}: {L}/ForkPoolWorker-1] ",
        "[{T}][etl][{L}] ",
        "2026-03-01T10:00:00.1Z [{l}    ] ",
    ],
)
def test_a_log_a_jobs_output_and_redaction_know_the_same_prefixes(form):
    error, info = (
        form.format(T="2026-03-01 10:00:00,123", L=word, l=word.lower()) for word in ("ERROR", "INFO")
    )
    assert TaskFailure.from_text(f"{error}Task failed with exception\n{BUG}\n{info}bye").message == "7"
    assert causes(f"{error}the ledger is out of balance\n{info}no such file") == [
        "the ledger is out of balance"
    ]
    assert without_prefixes(View(f"{info}  key: value")).text == "  key: value"


def test_an_enormous_log_is_not_copied():
    start = "[2026-03-01T10:00:00] {taskinstance.py:1} INFO - Starting attempt 1 of 2\n"
    failed = "[2026-03-01T10:00:09] {taskinstance.py:2} ERROR - Task failed with exception\n"
    log = f"{start * 2}{('row ' * 25_000 + chr(10)) * 600}{failed}{BUG}"
    tracemalloc.start()
    try:
        assert TaskFailure.from_text(log).message == "7"
        assert tracemalloc.get_traced_memory()[1] < len(log) / 3
    finally:
        tracemalloc.stop()


def test_an_ordinary_exception_loads_no_adapter_and_no_reader_of_output():
    code = """import sys, retry_ladder
retry_ladder.TaskFailure.of(ConnectionResetError(104, "Connection reset by peer")).root_causes
print([name for name in sys.modules if "._reading.adapters." in name or "._reading.output" in name])"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
