"""What `default_ladder()` makes of real operators' failures in a full Airflow. See families/__init__.py."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from families import FAIL, LEFT_TO_THE_TASK, RETRY, chosen, every_family
from results_table import results_table

from retry_ladder import TaskFailure, default_ladder

pytestmark = pytest.mark.operators


@pytest.fixture(params=[case.name for cases in chosen().values() for case in cases])
def tried(request, first_tries):
    return first_tries[request.param]


def test_the_decision_is_right_and_shows_its_line(tried):
    case = tried.case
    assert (case.logged or case.shows) in tried.log, f"the fault did not happen: {case.fault}"
    if case.operator.endswith("deferrable"):
        assert "Pausing task as DEFERRED" in tried.log
    assert tried.action == case.answer, f"{case.fault}: {tried.reason}"
    assert case.shows in tried.reason + tried.said


def test_airflow_does_as_it_was_told(tried):
    assert tried.is_retried == (tried.action != FAIL)
    if tried.action == RETRY:
        assert tried.stored_reason == tried.reason


def test_the_log_file_gives_the_same_decision(tried):
    decision = default_ladder()(TaskFailure.from_text(tried.log, max_tries=1))
    action = decision.map(lambda one: RETRY if one.should_retry else FAIL).value_or(LEFT_TO_THE_TASK)
    assert action == tried.action, f"live: {tried.reason}; from text: {decision}"


def test_the_docs_hold_the_table_of_a_run_that_passes():
    cases = [case for family in every_family().values() for case in family.CASES]
    table = results_table([SimpleNamespace(case=case, action=case.answer) for case in cases])
    assert table in (Path(__file__).parents[2] / "docs" / "figures.md").read_text()
