"""An adapter that a team wrote for its own operator."""

from dataclasses import FrozenInstanceError, replace

import pytest
from support import caused
from wrapped_jobs import BASH_FAILED, assert_decides, failure

from retry_ladder._reading.brief import brief_message
from retry_ladder._reading.failed_job import FailedJob

LedgerJobFailed = type("LedgerJobFailed", (Exception,), {})
REFUSED = "ConnectionRefusedError: [Errno 111] Connection refused"
BUG = "NameError: name 'rows' is not defined"


def ledger(error):
    if error.exception_type == "LedgerJobFailed":
        return FailedJob(error=error.message.partition("reason: ")[2])
    return None


def taught(*adapters, raised="Job invalid_logins was denied", output=""):
    exception = LedgerJobFailed(raised) if isinstance(raised, str) else raised
    return replace(failure(exception, output), _adapters=adapters)


def causes(failed):
    return [f"{cause.exception_type}: {cause.message}" for cause in failed.root_causes]


@pytest.mark.parametrize(
    ("job", "output", "expected"),
    [
        (FailedJob(), f"loading\n{BUG}", [BUG]),
        (FailedJob(error=" "), BUG, [BUG]),
        (FailedJob(error=REFUSED), BUG, [REFUSED]),
        (FailedJob(error=[REFUSED, BUG]), "", [REFUSED, BUG]),
        (FailedJob(output=f"loading\n{REFUSED}"), "polling", [REFUSED]),
        (FailedJob(error="The job failed", output=REFUSED), "", [REFUSED]),
        (FailedJob(), "polling", ["LedgerJobFailed: Job invalid_logins was denied"]),
    ],
)
def test_the_job_is_judged_in_place_of_the_operators_error(job, output, expected):
    assert causes(taught(lambda error: job, output=output)) == expected


def test_the_operators_own_words_decide_nothing():
    assert_decides(taught(ledger, raised="Connection refused by job 7, reason: the job failed"), None)
    assert_decides(taught(ledger, raised=f"Job syntax_error ended, reason: {REFUSED}"), "retry", REFUSED)


def test_a_wrapper_is_found_behind_another_error():
    raised = caused(RuntimeError("the load failed"), LedgerJobFailed(f"reason: {BUG}"))
    assert causes(taught(ledger, raised=raised)) == [BUG]


@pytest.mark.parametrize(("code", "action"), [(1, "fail"), (137, None)])
def test_its_exit_code_outranks_a_number_in_the_message(code, action):
    job = FailedJob(output=BUG, exit_code=code)
    assert_decides(taught(lambda error: job, raised="Step 2 gave exit code 124"), action)


def test_it_comes_before_ours():
    bash = Exception(BASH_FAILED.format(1))
    assert causes(taught(lambda error: FailedJob(error=REFUSED), raised=bash, output=BUG)) == [REFUSED]
    assert causes(taught(ledger, raised=bash, output=BUG)) == [BUG]


@pytest.mark.parametrize(
    "broken", [lambda error: 1 / 0, lambda error: "a job", lambda error: FailedJob(error=7), lambda: None]
)
def test_a_broken_one_is_skipped(broken):
    assert causes(taught(broken, ledger, raised=f"reason: {BUG}")) == [BUG]


def test_a_model_is_told_what_it_found():
    def fetching(error):
        return FailedJob(error=error.exception.reason)

    raised = LedgerJobFailed("Job 7 failed")
    raised.reason = REFUSED
    assert brief_message(failure(raised)._errors, [fetching]) == f"Job 7 failed\n{REFUSED}"


@pytest.mark.parametrize(
    "fields", [{"error": None}, {"error": [b"x"]}, {"output": ["x"]}, {"exit_code": "1"}, {"exit_code": True}]
)
def test_a_wrong_field_is_named(fields):
    with pytest.raises(TypeError, match=f"^{next(iter(fields))} must be"):
        FailedJob(**fields)


def test_a_job_is_a_value():
    assert {FailedJob(error="a"), FailedJob(error=["a"])} == {FailedJob(error=("a",))}
    with pytest.raises(FrozenInstanceError):
        FailedJob().output = "x"
