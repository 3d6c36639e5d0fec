"""What holds for every captured wrapper of a remote job."""

import json
import re
from importlib import import_module
from pkgutil import iter_modules

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from remote_failures import CAPTURED, changed, from_log, live, verdict, written

from retry_ladder._failure import Error
from retry_ladder._reading import adapters
from retry_ladder._reading.adapters import _MARKS, job_behind
from retry_ladder._reading.brief import brief_message

FAMILIES = {family: import_module(f"{adapters.__name__}.{family}") for family in _MARKS}
NAME = "load_orders"
ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=jr_)[0-9a-f]{64}|(?<=\b[js]-)[0-9A-Z]{13}"
MISLEADING = "timeout denied ThrottlingException AccessDenied NameError 503 404 cancelled invalid_grant"
NAMES = st.sampled_from(MISLEADING.split()) | st.from_regex(r"[a-z][a-z0-9_-]{0,30}", fullmatch=True)


@pytest.mark.parametrize("name", [name for name, case in CAPTURED.items() if NAME in json.dumps(case)])
@settings(max_examples=20, deadline=None)
@given(other=NAMES)
def test_no_name_changes_a_verdict(name, other):
    case = CAPTURED[name]
    for form in (live, from_log):
        assert verdict(form(changed(case, NAME, other)))[0] == verdict(form(case))[0]


@pytest.mark.parametrize("name", [name for name, case in CAPTURED.items() if re.search(ID, json.dumps(case))])
@settings(max_examples=10, deadline=None)
@given(digits=st.permutations("0123456789"))
def test_no_id_changes_what_is_judged(name, digits):
    shuffled = str.maketrans("0123456789", "".join(digits))
    other = json.loads(re.sub(ID, lambda found: found[0].translate(shuffled), json.dumps(CAPTURED[name])))

    def judged(case):
        return [error.message for error in live(case)._diagnosis if not getattr(error, "category", None)]

    assert judged(other) == judged(CAPTURED[name])
    assert verdict(live(other))[0] == verdict(live(CAPTURED[name]))[0]


@pytest.mark.parametrize("name", CAPTURED)
def test_one_adapter_takes_it_and_none_minds_a_cut(name):
    error = CAPTURED[name]["chain"][0]
    message, body = error["message"], error.get("last_response", "")
    for end in [*range(0, len(message), 7), None]:
        cut = Error(exception_type=error["type"], message=message[:end], _body=body[: end and 3 * end])
        takers = sum(family.unwrap(cut) is not None for family in FAMILIES.values())
        assert takers == (job_behind(cut) is not None)
    assert takers == 1


def test_every_adapter_has_its_marks():
    modules = (
        import_module(f"{adapters.__name__}.{found.name}") for found in iter_modules(adapters.__path__)
    )
    assert {module for module in modules if hasattr(module, "unwrap")} == set(FAMILIES.values())


@pytest.mark.parametrize(
    ("name", "evidence", "dump"),
    [
        ("redshift", "Serializable isolation", "QueryString"),
        ("dataproc_message", "NameError", "pyspark_job"),
        ("dataproc_deferred", "NameError", "pyspark_job"),
        ("databricks", "NameError", "life_cycle_state"),
        ("lambda_imports", "polars", "HTTPHeaders"),
        ("athena_deferred", "HIVE_CANNOT_OPEN_SPLIT", "SubmissionDateTime"),
        ("emr_cluster", "market price", "HTTPHeaders"),
        ("check", "did not hold", "select"),
    ],
)
def test_a_model_is_given_the_evidence_without_the_dump(name, evidence, dump):
    told = brief_message(live(CAPTURED[name])._errors)
    assert evidence in told
    assert dump not in told


@pytest.mark.parametrize(
    "message",
    [
        "Job failed: the input is empty",
        "error: connection refused",
        "Test failed.",
        "Statement timeout",
        "Task load failed with message: connection refused",
        "The vendor said: {'status': 'error', 'message': 'No.', 'code': 503}",
        "404 rows were skipped",
    ],
)
def test_a_users_own_error_is_no_wrapper(message):
    assert job_behind(live(written(message))) is None
