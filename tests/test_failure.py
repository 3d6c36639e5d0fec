import dataclasses
import subprocess
import traceback
from datetime import UTC, datetime, timedelta

import pytest
from airflow.sdk.exceptions import AirflowException
from hypothesis import example, given
from hypothesis import strategies as st
from support import Unprintable, caused, context, raised, while_handling

from retry_ladder import TaskFailure, abstain, lift, when

TOMORROW = (datetime.now(UTC) + timedelta(days=1)).isoformat(timespec="seconds")


def summary(failure):
    return [(error.exception_type, error.message) for error in (failure, *failure.causes)]


def test_a_snapshot_holds_the_task_and_the_try():
    task = context(timedelta(minutes=5), map_index=4)
    failure = TaskFailure.of(caused(RuntimeError("outer"), KeyError("k")), 2, 5, task)
    assert summary(failure) == [("RuntimeError", "outer"), ("KeyError", "'k'")]
    assert (failure.dag_id, failure.task_id, failure.run_id, failure.map_index) == ("etl", "load", "run", 4)
    assert (failure.try_number, failure.max_tries, failure.max_retry_delay) == (2, 5, timedelta(minutes=5))
    with pytest.raises(dataclasses.FrozenInstanceError):
        failure.message = "changed"


def test_a_snapshot_outlasts_changes_to_the_exception():
    error = caused(OSError(), OSError())
    error.status_code, error.__cause__.returncode = 429, 3
    failure = TaskFailure.of(error)
    del error.status_code, error.__cause__.returncode
    assert (failure.http_status, failure.causes[0].exit_code) == (429, 3)


def test_evaluate_shows_a_layer_the_same_failure():
    seen, error, task = [], caused(OSError("retry after 5s"), SystemExit(3)), context()
    error.status_code = 429
    lift(seen.append).evaluate(error, 2, 5, task)
    assert seen == [dataclasses.replace(TaskFailure.of(error, 2, 5, task), failed_at=seen[0].failed_at)]
    assert (seen[0].http_status, seen[0].retry_after.seconds, seen[0].causes[0].exit_code) == (429, 5, 3)


def test_text_is_of_a_first_try_now_unless_told():
    first, later = (
        TaskFailure.from_text("a"),
        TaskFailure.from_text("Error: 429, Retry-After: " + TOMORROW, 4, 7),
    )
    assert [(failure.try_number, failure.max_tries) for failure in (first, later)] == [(1, 3), (4, 7)]
    assert later.failed_at + later.retry_after == datetime.fromisoformat(TOMORROW)


def test_the_task_is_found_under_airflows_other_names_and_what_is_malformed_is_left_out():
    task = context(timedelta(minutes=5))
    task["ti"].task = task["task"]
    failure = TaskFailure.of(OSError(), context={"task_instance": task["ti"]})
    assert (failure.task_id, failure.max_retry_delay, failure.max_tries) == ("load", timedelta(minutes=5), 3)
    malformed = TaskFailure.of(OSError(), context=context(300, map_index="4", dag_id=7))
    assert (malformed.max_retry_delay, malformed.map_index, malformed.dag_id) == (None, -1, None)


@pytest.mark.parametrize("passing", [408, 425, 429, 500])
def test_of_several_statuses_one_that_may_pass_is_taken(passing):
    assert TaskFailure.from_text(f"BatchError: HTTP 404, HTTP {passing}, HTTP 401").http_status == passing


def test_a_status_that_was_set_on_an_airflow_exception_counts():
    error = AirflowException("no")
    error.status_code = 403
    assert [TaskFailure.of(raised_error).http_status for raised_error in (error, AirflowException("no"))] == [
        403,
        None,
    ]


def test_a_suppressed_context_is_not_a_cause():
    assert TaskFailure.of(caused(while_handling(OSError(), KeyError()), None)).causes == ()


def test_cycles_and_huge_chains_are_bounded():
    cause, other = KeyError(), OSError()
    assert len(TaskFailure.of(caused(cause, caused(other, cause))).causes) == 1
    deep = KeyError()
    for _ in range(10_000):
        deep = caused(OSError(), deep)
    assert len(TaskFailure.of(deep).causes) == 999
    assert len(TaskFailure.of(ExceptionGroup("wide", [OSError() for _ in range(10_000)])).causes) == 999


def test_an_exception_that_misbehaves_is_still_read():
    class Hostile(Unprintable):
        def __getattr__(self, name):
            raise RuntimeError(name)

    failure = TaskFailure.of(Hostile("from its args"))
    assert (failure.message, failure.http_status) == ("from its args", None)
    assert "Hostile" in failure.traceback


names = st.sampled_from([ValueError, OSError, RuntimeError, subprocess.SubprocessError, StopIteration])
texts = st.sampled_from(["", "plain", "a: b", "two\nlines", "first\n\nKeyError: not a new one"])


def _linked(inner):
    return st.one_of(
        st.builds(caused, st.builds(lambda cls, text: raised(cls(text)), names, texts), inner),
        st.builds(while_handling, st.builds(lambda cls: raised(cls("handling")), names), inner),
        st.lists(inner, min_size=1, max_size=3).map(lambda members: raised(ExceptionGroup("many", members))),
    )


@given(st.recursive(st.builds(lambda cls, text: raised(cls(text)), names, texts), _linked, max_leaves=6))
@example(
    ExceptionGroup(
        "outer", [ExceptionGroup("inner", [OSError("a"), OSError()]), caused(OSError(), KeyError())]
    )
)
def test_a_printed_traceback_reads_like_the_live_exception(exception):
    def shape(failure):
        return summary(failure), [cause._place for cause in failure.causes]

    printed = "".join(traceback.format_exception(exception))
    assert shape(TaskFailure.from_text(printed)) == shape(TaskFailure.of(exception))


TRACEBACK = """\
Traceback (most recent call last):
  File "/dags/load.py", line 9, in load
    reply: Reply = fetch()
                   ^^^^^^^
vendor.errors.Throttled: slow down"""
PREFIX = "[2026-03-01, 10:00:00 UTC] {subprocess.py:93} INFO - "
FAILED = f"{PREFIX}Task failed with exception"


@pytest.mark.parametrize(
    "text",
    [
        TRACEBACK,
        "vendor.errors.Throttled: slow down",
        f"\ufeff\n\n{TRACEBACK}\n\n".replace("\n", "\r\n"),
        TRACEBACK.replace("\n", "\n    "),
        TRACEBACK.replace("vendor", "\x1b[1;35mvendor").replace(": slow", "\x1b[0m: slow"),
        f"This is what I got:\n{TRACEBACK}",
        PREFIX + TRACEBACK.replace("\n", f"\n{PREFIX}"),
        f"{PREFIX}Task failed with exception\n{TRACEBACK}\n{PREFIX}Marking task as UP_FOR_RETRY",
        f"{PREFIX}caught\n{TRACEBACK.replace('Throttled', 'Earlier')}\n{PREFIX}Task failed\n{TRACEBACK}",
        TRACEBACK.partition("\n")[2],
        TRACEBACK.replace(" ", "\xa0"),
        "> " + TRACEBACK.replace("\n", "\n> "),
        f"{TRACEBACK.replace('Throttled', 'Earlier')}\n{TRACEBACK}",
        f"ImportError: an optional package is missing\n{TRACEBACK}",
        f"{FAILED}\n{TRACEBACK}\n{PREFIX}callback\n{TRACEBACK.replace('slow', 'x')}",
        f"{PREFIX}ImportError: optional\n{FAILED}\nvendor.errors.Throttled: slow down",
        *(
            "\n".join(label.format(i) + line for i, line in enumerate(TRACEBACK.splitlines()))
            for label in (
                PREFIX.replace("{", "").replace("}", "") + "[base] ",
                "worker-1  | ",
                "2026-03-01T10:00:0{}Z ",
            )
        ),
    ],
)
def test_a_traceback_as_people_paste_it(text):
    failure = TaskFailure.from_text(text)
    assert (failure.module, summary(failure)) == ("vendor.errors", [("Throttled", "slow down")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("KeyError: 'a'", ("KeyError", "'a'")),
        ("  TimeoutError  ", ("TimeoutError", "")),
        ("socket.gaierror: no such name", ("gaierror", "no such name")),
        ("Forbidden: 403 denied", ("Forbidden", "403 denied")),
        ("ftplib.error_temp: 421 busy", ("error_temp", "421 busy")),
        ("Output:\nKeyError: 'a'", ("KeyError", "'a'")),
        ("Killed", ("Exception", "Killed")),
        ("NoSuchKey: gone", ("NoSuchKey", "gone")),
        ("connection refused", ("Exception", "connection refused")),
        ("FATAL: role is missing", ("Exception", "FATAL: role is missing")),
        ("api.example.com: unreachable", ("Exception", "api.example.com: unreachable")),
        ("it failed\nRequestId: 7", ("Exception", "it failed\nRequestId: 7")),
        ("", ("Exception", "")),
        (f'{PREFIX}Task failed\nValueError: bad\nFile "/dags/a.py", line 3 in run', ("ValueError", "bad")),
    ],
)
def test_a_single_error(text, expected):
    assert summary(TaskFailure.from_text(text)) == [expected]


@given(st.text())
def test_any_text_can_be_read(text):
    assert TaskFailure.from_text(text).traceback == text.strip()


@pytest.mark.parametrize("around", [lift, lambda function: when(function, abstain)])
def test_a_users_function_is_given_a_snapshot_that_no_longer_needs_the_exception(around):
    kept, error = [], caused(OSError("outer"), cause := OSError("inner"))
    error.status_code, cause.status_code = 429, 503
    around(lambda failure: kept.append(failure)).evaluate(error, 1, 3)
    error.status_code = cause.status_code = None
    assert (vars(kept[0])["http_status"], kept[0].causes[0].http_status) == (429, 503)
