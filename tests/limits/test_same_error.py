"""What counts as one error from run to run, and when a repeat of it proves nothing."""

from dataclasses import replace

import pytest
from many_runs import STRANGE, tries
from timelines import REFUSED

from retry_ladder import FailedJob, TaskFailure, VendorCodes, default_ladder, knowing

BROKEN = KeyError("customer_id")
BAD_REQUEST = "HTTPError: 400 Client Error: Bad Request for url: "
CURL = "+ curl -f {}\ncurl: (22) The requested URL returned error: 400"


def bash(output, code=1):
    said = f"AirflowException: Bash command failed. The command returned a non-zero exit code {code}."
    return replace(TaskFailure.from_text(said), output=output)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (KeyError("address1"), KeyError("q3_revenue")),
        (RuntimeError("s3_orders sulked"), RuntimeError("ga4_sessions sulked")),
        (RuntimeError("sftp.acme.com sulked"), RuntimeError("billing.other.io sulked")),
        (BAD_REQUEST + "https://a.com/api?report=orders", BAD_REQUEST + "https://a.com/api?report=refunds"),
        (bash(CURL.format("https://a.com/orders"), 22), bash(CURL.format("https://a.com/refunds"), 22)),
        (bash("orders sulked\n" + "cleanup\n" * 6), bash("refunds sulked\n" + "cleanup\n" * 6)),
    ],
)
def test_errors_that_name_different_things_differ(first, second):
    assert (tries(None, first, first)[-1], tries(None, first, second)[-1]) == (1, 4)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("sulked on {}", "2026-01-31T00:00:00+00:00", "2026-02-01T00:00:00+00:00"),
        ("sulked on {}", "Sat, 31 Jan 2026", "Sun, 01 Feb 2026"),
        ("job {} sulked", "3f2b8c1e-9a4d-4c1b-8e2f-0a1b2c3d4e5f", "a72b8c1e-1a4d-ad12-face-0a1b2c3d4e11"),
        ("https://a.com/jobs/{}/results sulked", "750Hs00000XkQzP", "750Hs00000YmRaB"),
        ("/tmp/{}/x.sh sulked", "airflowtmpab_cdxyz", "airflowtmpq1wertyu"),
        ("/tmp/{}/x.csv sulked", "tmp.XyZabCdEfg", "tmp.Qw3rTyUiOp"),
    ],
)
def test_dates_and_ids_make_no_difference(text, first, second):
    assert tries(None, RuntimeError(text.format(first)), RuntimeError(text.format(second))) == [1, 4, 1]


def test_an_outage_is_no_sign_that_the_task_is_broken():
    assert tries([STRANGE], None, REFUSED, REFUSED, BROKEN)[-1] == 4
    assert tries(None, BROKEN, REFUSED, BROKEN)[-1] == 4


def test_nor_is_an_error_that_follows_logged_trouble():
    failure = replace(TaskFailure.of(STRANGE), output="warning: [Errno 111] Connection refused")
    assert tries(None, failure, failure) == tries(None, STRANGE, failure) == [1, 4, 4]


def test_an_error_that_came_only_on_the_last_try_was_never_retried():
    assert tries(None, [REFUSED, REFUSED, REFUSED, STRANGE], STRANGE) == [1, 4, 4]


def test_a_recovery_counts_for_errors_of_its_class():
    tickers = [KeyError(name) for name in ("IBM", "GOOG", "TSLA")]
    assert (tries(None, *tickers)[-1], tries([KeyError("AAPL")], *tickers)[-1]) == (1, 4)


@pytest.mark.parametrize(
    "error",
    [
        "HTTPError: 404 Client Error: Not Found for url: https://a.com/export/2026-01-01.csv",
        "ValueError: Source table has 0 rows for 2026-01-01",
        "pandas.errors.EmptyDataError: No columns to parse from file",
        bash(""),
    ],
)
def test_finding_nothing_may_be_a_wait_for_input(error):
    assert tries(None, *[error] * 4) == [1, 4, 4, 4, 1]


def test_history_goes_by_what_the_ladder_was_taught():
    def adapter(error):
        return FailedJob() if error.exception_type == "JobFailed" else None

    codes = VendorCodes("Zeta", pattern=r"zeta/(\d+)", transient=[10], unclear=[11], data=[12])
    ladder = knowing(codes, adapter) >> default_ladder()
    passing, unclear, bad = (RuntimeError(f"zeta/{code}") for code in (10, 11, 12))
    job = TaskFailure.from_text("JobFailed: see its output")
    no_key, denied = (replace(job, output=line) for line in ("KeyError: 'id'", "PermissionError: denied"))
    runs = [(bad, bad), (bad, unclear), (passing, passing, BROKEN), (no_key, no_key), (no_key, denied)]
    assert [tries(None, *errors, ladder=ladder)[-1] for errors in runs] == [1, 4, 4, 1, 4]
