"""SQL checks, Snowflake's SQL API, SFTP, and a command over SSH that timed out."""

import pytest
from remote_failures import CAPTURED, FAIL, LEFT, RETRY, assert_judged, changed, written

HANDLE = "5b1c0a9e-7f43-4c1d-9a55-0e6d2f8b3c1"
LOCKED = "Your statement was aborted. (Code: 000625, SQL State: 57014)"
MISSPELT = "SQL compilation error:\nsyntax error line 1 at position 9. (Code: 001003, SQL State: 42000)"


@pytest.mark.parametrize("name", [name for name in CAPTURED if name.startswith("check")])
def test_a_check_is_left_to_its_task(name):
    assert_judged(CAPTURED[name] | {"output": ["Record: ('ERROR: password authentication failed',)"]}, LEFT)


def statements(*messages):
    failed = {f"{HANDLE}{i}": {"status": "error", "message": message} for i, message in enumerate(messages)}
    return written(str(failed), "RuntimeError")


@pytest.mark.parametrize(
    ("case", "action", "shows"),
    [
        (CAPTURED["snowflake"], RETRY, "has locked table"),
        (CAPTURED["snowflake_deferred"], RETRY, "has locked table"),
        (changed(CAPTURED["snowflake"], "000625", "001003"), FAIL, "001003"),
        (statements(MISSPELT, LOCKED), RETRY, "000625"),
        (statements(MISSPELT, "SQL execution canceled (Code: 000604, SQL State: 57014)"), LEFT, ""),
        (statements(MISSPELT, MISSPELT), FAIL, "syntax error"),
    ],
)
def test_snowflakes_numbers_decide(case, action, shows):
    assert_judged(case, action, shows)


def test_a_transfer_is_judged_by_its_error():
    assert_judged(CAPTURED["sftp"], RETRY)
    assert_judged(written("Error while processing GET operation, error: Connection reset by peer"), RETRY)
    assert_judged(written("Error while transferring from /in/AccessDenied to /tmp/a, error: Failure"), LEFT)


def test_what_a_command_printed_did_not_time_it_out():
    assert_judged(written("SSH command timed out", output=["bash: jq: command not found"]), LEFT)
