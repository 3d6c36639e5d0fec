"""Kinds of error that mislead. hard_cases.jsonl is model-labelled."""

import json
from pathlib import Path

import pytest
from support import RUNGS

from retry_ladder import TaskFailure, default_ladder, signals

CASES = list(map(json.loads, Path(__file__).with_name("hard_cases.jsonl").read_text().splitlines()))


def action(layer, failure):
    failure = TaskFailure.from_text(failure) if isinstance(failure, str) else failure
    return layer(failure).map(lambda decision: "retry" if decision.should_retry else "fail").value_or(None)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_it_is_read_for_what_it_is(case):
    name, output = case["type"].rpartition(".")[2], "\n".join(case["log"])
    failure = TaskFailure(exception_type=name, message=case["message"], output=output)
    if case["want"] == "not ended early":
        assert action(default_ladder(), failure) != "fail"
    else:
        assert action(RUNGS, failure) == case["want"]


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [
        ("Limit 6000, Requested 9000.", "fail"),
        ("Limit 6000, Used 5000, Requested 2000.", "retry"),
        ("Limit 6000, Requested 6000.", "retry"),
    ],
)
def test_a_throttle_passes_only_if_the_request_fits_the_limit(amounts, expected):
    assert action(signals(), f"RateLimitError: Error code: 429 - tokens per min: {amounts}") == expected


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ("the read timed out", "retry"),
        ("the hostname doesn't match", None),
        ("module 'ssl' has no attribute 'wrap_socket'", "fail"),
        ("'NoneType' object has no attribute 'read'", None),
        ("the proxy scheme is not supported", None),
    ],
)
def test_a_wrappers_code_yields_to_the_cause_inside_it(cause, expected):
    assert action(signals(), f"OperationalError: 250003: Failed to execute request: {cause}") == expected


@pytest.mark.parametrize(
    ("message", "is_retried"),
    [
        ("cursor id 8812 not found", True),
        ("the access token has expired", True),
        ("the refresh token has expired", False),
        ("Unknown session property x", False),
    ],
)
def test_only_what_a_new_try_opens_again_is_a_lost_session(message, is_retried):
    assert (action(signals(), f"VendorError: {message}") == "retry") == is_retried


@pytest.mark.parametrize(
    "advice", ["For more information check your password.", "See the invalid syntax guide."]
)
def test_advice_changes_nothing(advice):
    error = "VendorError: The worker was preempted."
    assert RUNGS(TaskFailure.from_text(f"{error} {advice}")) == RUNGS(TaskFailure.from_text(error))
