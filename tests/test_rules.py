import re
import socket
import subprocess
import sys
from datetime import timedelta

import pytest
import requests
from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryRule
from airflow.sdk.exceptions import AirflowException
from limits.timelines import Task
from support import Unprintable, caused, decided, error_from, while_handling

from retry_ladder import TaskFailure, fail_on, lift, redactor, retry_on, rules


def test_rules_look_only_at_the_outermost_exception():
    assert decided(rules(RetryRule(KeyError)), caused(OSError(), KeyError())) is None


def test_rules_are_copied():
    rule = RetryRule([KeyError], retry_delay=5)
    ladder = rules(rule)
    rule.action = RetryAction.FAIL
    rule.exception.clear()
    assert decided(ladder, KeyError()).delay == timedelta(seconds=5)


@pytest.mark.parametrize("short_form", [retry_on, fail_on])
@pytest.mark.parametrize(
    "error",
    [
        KeyError(),
        caused(RuntimeError(), caused(OSError(), KeyError())),
        ExceptionGroup("", [OSError(), ExceptionGroup("", [caused(OSError(), KeyError())])]),
    ],
)
def test_the_short_forms_look_through_causes_and_groups(short_form, error):
    assert decided(short_form(LookupError), error).should_retry == (short_form is retry_on)
    assert decided(short_form(ValueError), error) is None


def test_an_error_that_was_only_being_handled_can_retry_but_not_fail():
    error = while_handling(RuntimeError(), caused(OSError(), KeyError()))
    assert decided(retry_on(KeyError), error).reason == "matched KeyError behind RuntimeError"
    assert decided(fail_on(KeyError), error) is None


@pytest.mark.parametrize(
    "name", ["requests.exceptions.Timeout", "requests.RequestException", "builtins.OSError"]
)
def test_dotted_names_match_subclasses_and_re_exports(name):
    assert decided(retry_on(name), requests.ReadTimeout())
    assert decided(retry_on(name), KeyError()) is None


def test_a_name_from_a_library_that_is_not_loaded_is_not_imported():
    assert (
        retry_on("wave.Error", "absent.Error", "os.absent").explain(TaskFailure.of(KeyError())).outcome
        == "no match"
    )
    assert retry_on(KeyError)(TaskFailure.from_text("wave.Error: pasted")).value_or(None) is None
    assert "wave" not in sys.modules


def test_matching_narrows_the_error_that_has_the_type():
    ladder = fail_on(OSError, matching=re.compile("disk full", re.IGNORECASE))
    assert decided(ladder, caused(RuntimeError(), OSError("Disk full on /data")))
    assert decided(ladder, caused(RuntimeError("disk full"), OSError("other"))) is None
    assert repr(ladder) == "fail_on(OSError, matching=re.compile('disk full', re.IGNORECASE))"


@pytest.mark.parametrize(
    "error",
    [
        subprocess.CalledProcessError(75, "sync"),
        SystemExit(75),
        AirflowException("Bash command failed. The command returned a non-zero exit code 75."),
        AirflowException("Process returned non-zero exit status 75.\nlater"),
    ],
)
def test_exit_codes(error):
    assert decided(retry_on(exit_code=75), error)
    assert decided(retry_on(type(error), exit_code=range(70, 80)), error)
    assert decided(retry_on(exit_code=7), error) is None
    assert decided(retry_on(KeyError, exit_code=75), error) is None


@pytest.mark.parametrize(
    ("wanted", "text", "matches"),
    [
        (OSError, "ConnectionResetError: reset", True),
        (requests.RequestException, "requests.exceptions.HTTPError: 500", True),
        (requests.HTTPError, "HTTPError: 500", True),
        ("vendor.Throttled", "vendor.Throttled: wait", True),
        ("vendor.Throttled", "Throttled: wait", True),
        (Unprintable, "unusual_prefix_ab12_etl.Unprintable: defined in a DAG file", True),
        ("vendor.RateError", "RateError: wait", True),
        ("vendor.RateError", "other.RateError: wait", False),
        (Exception, "vendor.Throttled: wait", True),
        (Exception, "SystemExit: 1", False),
        (ConnectionError, "requests.exceptions.ConnectionError: reset", False),
    ],
)
def test_pasted_text_matches_by_loaded_class_or_by_name(wanted, text, matches):
    failure = TaskFailure.from_text(text)
    assert bool(retry_on(wanted)(failure)) == matches
    assert bool(rules(RetryRule(wanted))(failure)) == matches


def test_a_foreign_policy_is_asked_about_pasted_text_through_a_stand_in():
    policy = lift(ExceptionRetryPolicy([RetryRule(KeyError, match_subclasses=False)]))
    assert policy(TaskFailure.from_text("KeyError: 'k'")).unwrap().reason == "Matched rule for KeyError"
    assert policy.explain(TaskFailure.from_text("vendor.OddError: k")).outcome == "no match"


@pytest.mark.parametrize(
    "name", ["subprocess.CalledProcessError", "UnicodeDecodeError", "OSError", "a.OddError"]
)
def test_a_stand_in_prints_the_pasted_message(name):
    assert str(TaskFailure.from_text(f"{name}: as pasted")._as_exception()) == "as pasted"


def test_a_rule_can_ignore_an_error_that_was_only_being_handled():
    timed_out = while_handling(TimeoutError("read timed out"), ConnectionRefusedError(111, "refused"))
    assert decided(retry_on(ConnectionRefusedError), timed_out)
    assert not decided(retry_on(ConnectionRefusedError, handled=False), timed_out)
    assert decided(retry_on(TimeoutError, handled=False), timed_out)


def test_an_error_that_a_library_wrapped_without_from_still_counts():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        session = requests.Session()
        session.trust_env = False
        refused = error_from(session.get, f"http://127.0.0.1:{unused.getsockname()[1]}")
    rule = retry_on(ConnectionRefusedError, handled=False)
    assert decided(rule, refused)
    assert not decided(rule, while_handling(TimeoutError("read timed out"), refused))


def test_a_list_has_a_delay_for_each_retry_since_the_last_clear():
    rule, task = redactor() >> retry_on(OSError, delay=[10, timedelta(minutes=1), 300]), Task(4)
    for _ in range(2):
        assert [task.fails(rule, OSError()).retry_delay.seconds for _ in range(5)] == [10, 60, 300, 300, 300]
        task.is_cleared()
    assert (
        repr(retry_on(OSError, delay=(10, 60), handled=False))
        == "retry_on(OSError, delay=[10, 60], handled=False)"
    )


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"delay": []}, "empty list"),
        ({"delay": [5, "1m"]}, "each delay must be"),
        ({"handled": "no"}, "True or False"),
    ],
)
def test_a_bad_list_or_flag_is_refused(options, problem):
    with pytest.raises((TypeError, ValueError), match=problem):
        retry_on(OSError, **options)
