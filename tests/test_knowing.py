"""A team's own codes and adapters, from a DAG file or an installed package."""

import pickle
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from support import decided, python

from retry_ladder import (
    FailedJob,
    TaskFailure,
    VendorCodes,
    cached,
    default_ladder,
    knowing,
    redactor,
    signals,
)
from retry_ladder.testing import check_laws

ACME = VendorCodes("Zorblax error", pattern=r"\bZBX-(\d{4})\b", transient=[1001], never_passes=[4000])


class LedgerJobFailed(Exception):
    pass


def ledger(error):
    if error.exception_type == "LedgerJobFailed":
        return FailedJob(error=error.message.partition("reason: ")[2])
    return None


def action(ladder, error):
    return ladder.evaluate(error, 1, 3).action.value


@pytest.mark.parametrize(
    "preparer", [knowing(ACME), knowing(ACME) >> redactor(), redactor() >> knowing(ACME)]
)
def test_codes_decide_beneath_it_and_nowhere_else(preparer):
    errors = [RuntimeError(f"ZBX-{code}") for code in (1001, 4000, 7777)]
    assert [action(preparer >> default_ladder(), error) for error in errors] == ["retry", "fail", "default"]
    assert [action(default_ladder(), error) for error in errors] == ["default"] * 3


def test_the_vendors_name_may_leave_the_worker():
    assert (
        "Zorblax error 1001" in (knowing(ACME) >> signals()).evaluate(RuntimeError("ZBX-1001"), 1, 3).reason
    )


def test_an_adapter_has_the_jobs_error_judged_in_place_of_its_own():
    error, seen = LedgerJobFailed("job 503 denied, reason: NameError: name 'rows' is not defined"), []
    assert action(knowing(ledger) >> (seen.append | default_ladder()), error) == "fail"
    assert [cause.exception_type for cause in seen[0].root_causes] == ["NameError"]


def test_an_adapter_can_send_the_reader_to_the_tasks_output():
    failure = replace(TaskFailure.of(LedgerJobFailed("job 7")), output="ERROR: deadlock detected")
    assert not signals()(failure)
    assert (knowing(lambda error: FailedJob()) >> signals())(failure).unwrap().should_retry


def test_an_adapter_that_hangs_or_crashes_is_skipped(monkeypatch):
    monkeypatch.setattr("retry_ladder._task_failure._ADAPTERS_TIME", timedelta(seconds=0.05))
    release = threading.Event()
    for adapter in (lambda error: release.wait(), lambda error: 1 / 0):
        assert decided(knowing(adapter) >> signals(), ConnectionResetError()).category == "network"
    release.set()


def test_a_cache_does_not_mix_what_two_teams_know():
    theirs = VendorCodes("Other", pattern=r"ZBX-(\d+)", auth=[1001])
    found = [
        decided(knowing(codes) >> cached(signals()), RuntimeError("ZBX-1001")) for codes in (ACME, theirs)
    ]
    assert [decision.category for decision in found] == ["transient", "auth"]


def test_it_is_a_lawful_value():
    ladder = knowing(ACME, ledger) >> signals()
    assert pickle.loads(pickle.dumps(ladder)) == ladder == eval(repr(ladder))
    check_laws(ladder, examples=10)


@pytest.mark.parametrize(
    ("given", "problem"), [([ACME], "unpack"), ("ZBX-1", "must be a function of the error")]
)
def test_anything_else_is_refused(given, problem):
    with pytest.raises(TypeError, match=problem):
        knowing(given)


@pytest.mark.parametrize("first", ["", "import airflow.sdk.execution_time.task_runner"])
def test_an_installed_package_teaches_every_ladder(tmp_path, first):
    (tmp_path / "zorblax.py").write_text("""
from retry_ladder import FailedJob, VendorCodes
KNOWN = [
    VendorCodes("Zorblax error", pattern=r"ZBX-(\\d+)", transient=[1001]),
    lambda error: FailedJob(error=error.message.partition("because ")[2]) if "ZBX" in error.message else 0,
]
""")
    (info := tmp_path / "zorblax-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: zorblax\nVersion: 1")
    (info / "entry_points.txt").write_text("[retry_ladder]\nours = zorblax:KNOWN\nbroken = zorblax:GONE")
    code = f"""{first}
from retry_ladder import default_ladder
from retry_ladder._review import mistakes
print(default_ladder().evaluate(RuntimeError("permission denied because ZBX-1001"), 1, 3).reason)
print(*mistakes(default_ladder()))
"""
    reason, warning = python(code, cwd=tmp_path).splitlines()[-2:]
    assert "transient, from Zorblax error 1001" in reason
    assert warning.startswith("The entry point zorblax:GONE is skipped: AttributeError")
