"""A team's own table of codes."""

import copy
import pickle
import re
from dataclasses import FrozenInstanceError, replace

import pytest
from support import RUNGS, caused, python, while_handling

from retry_ladder import TaskFailure, classifier, default_ladder, is_certain, signals
from retry_ladder._knowledge.codes import TABLES
from retry_ladder._knowledge.vendor_codes import VendorCodes

ACME = VendorCodes(
    "Acme error",
    pattern=r"\bACME-(\w+)",
    attribute="detail.acme_code",
    transient=["1001", "5*"],
    rate_limit=[4290],
    auth=["4010"],
    never_passes=["4000"],
    unclear=["4090"],
)


def knowing(error, codes=ACME, **facts):
    failure = TaskFailure.from_text(error) if isinstance(error, str) else TaskFailure.of(error)
    return replace(failure, _vendor_codes=(codes,), **facts)


def reason(failure, layer=signals()):  # noqa: B008
    return layer(failure).map(lambda decision: decision.reason).value_or(None)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("AcmeError: ACME-1001", "transient, from Acme error 1001"),
        ("AcmeError: ACME-4290", "rate_limit, from Acme error 4290"),
        ("AcmeError: ACME-5pin", "transient, from Acme error 5*"),  # none of the error's own text
        ("AcmeError: ACME-10012", None),
        ("NameError: ACME-1001", "transient, from Acme error 1001"),
        ("HTTPError: 503 Server Error: ACME-4010", "auth, from Acme error 4010"),
        (caused(ConnectionError(), RuntimeError("ACME-4010")), "auth, from Acme error 4010"),
        (caused(RuntimeError("ACME-4010"), ConnectionError()), "auth, from Acme error 4010"),
        (caused(RuntimeError("ACME-4010"), OSError("ACME-1001")), "transient, from Acme error 1001"),
        (ExceptionGroup("", [OSError("ACME-4010"), TimeoutError()]), "network, from TimeoutError"),
    ],
)
def test_a_teams_code_outranks_ours(error, expected):
    assert reason(knowing(error)) == expected


def test_a_code_is_read_from_an_attribute():
    error = RuntimeError("no")
    error.detail = {"acme_code": 4290}
    assert reason(knowing(error)) == "rate_limit, from Acme error 4290"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("got E_BUSY", "transient, from Acme E_BUSY"),
        ("The Ledger is closed today", 'transient, from Acme "ledger is closed"'),
        ("ACME-77 again", "transient, from Acme ACME-77"),
        ("E_BUSY_REPORT, ACME-771, e_busy", None),
    ],
)
def test_with_no_place_an_entry_counts_anywhere_but_only_whole(message, expected):
    codes = VendorCodes("Acme", transient=["E_BUSY", "ledger is closed", "ACME-77"])
    assert reason(knowing(f"AcmeError: {message}", codes)) == expected


def test_unclear_leaves_it_to_the_task():
    assert reason(knowing("ConnectionError: ACME-4090 connection refused"), RUNGS) is None


def test_the_classifier_knows_them_too():
    assert classifier()(knowing("AcmeError: ACME-4010 server is busy")).unwrap().category == "auth"


@pytest.mark.parametrize(
    ("error", "is_ended"),
    [
        ("AcmeError: ACME-4000", True),
        (while_handling(RuntimeError("ACME-4000"), OSError("HTTP 400")), True),
        (caused(RuntimeError("the load failed"), OSError("ACME-4000")), True),
        (caused(RuntimeError("ACME-4000"), OSError("ACME-4000")), True),
        ("AcmeError: ACME-4010", False),
        ("NameError: name 'a' is not defined, ACME-4010", False),
        (ExceptionGroup("", [OSError("ACME-4000"), KeyError("rows")]), False),
    ],
)
def test_only_never_passes_is_a_proof(error, is_ended):
    failure = knowing(error)
    assert ("Acme error 4000 never passes" in (reason(failure, default_ladder()) or "")) == is_ended
    assert is_certain(failure) == is_ended


def test_a_code_in_a_jobs_output_counts():
    bash = "AirflowException: Bash command failed. The command returned a non-zero exit code 1."
    assert reason(knowing(bash, output="Error: invalid ledger, ACME-1001")).startswith(
        "transient, from Acme error 1001"
    )


def test_it_is_a_value():
    copies = [eval(repr(ACME)), pickle.loads(pickle.dumps(ACME)), copy.deepcopy(ACME)]
    assert {ACME, *copies} == {ACME}
    with pytest.raises(FrozenInstanceError):
        ACME.auth = ()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"pattern": "(", "auth": ["1"]}, "not a regular expression"),
        ({"pattern": r"A-\d", "auth": ["1"]}, "has 0 groups"),
        ({"pattern": r"(A)-(\d)", "auth": ["1"]}, "has 2 groups"),
        ({"pattern": 7, "auth": ["1"]}, "pattern must be text"),
        ({"attribute": "a b", "auth": ["1"]}, "is not a name"),
        ({"auth": ["1"], "transient": [1]}, "'1' is in both transient and auth"),
        ({"auth": "1 2"}, "auth=['1 2']"),
        ({"auth": [None]}, "text or a whole number"),
        ({"auth": [" "]}, "empty code"),
        ({}, "at least one code"),
    ],
)
def test_a_bad_argument_is_named(arguments, says):
    with pytest.raises((TypeError, ValueError), match=re.escape(says)):
        VendorCodes("Acme", **arguments)


def test_signals_alone_loads_no_model():
    code = """
import sys
from retry_ladder import TaskFailure, signals
errors = "HTTPError: 404 Client Error", "TimeoutError: ", "OSError: what"
print(*(bool(signals()(TaskFailure.from_text(error))) for error in errors))
print("retry_ladder._knowledge.model" in sys.modules)
"""
    assert python(code).split() == ["True", "True", "False", "False"]


def test_our_own_tables_pass_the_same_checks():
    for _, codes in TABLES:
        assert type(eval(repr(codes))) is VendorCodes
