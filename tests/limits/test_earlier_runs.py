"""`fail_on_history`, and what the default does from run to run."""

import json
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from many_runs import MISSING, STRANGE, Task, tries
from support import error_from
from timelines import REFUSED
from web_server import web_server

from retry_ladder import (
    Decision,
    always,
    default_ladder,
    fail_on,
    fail_on_history,
    redactor,
    shadow,
    switchable,
    when,
)
from retry_ladder._airflow.runs import VariableLedger
from retry_ladder._stand_ins import START, MemoryLedger
from retry_ladder.testing import check_policy, failures, simulate

BROKEN, OTHER = KeyError("customer_id"), ValueError("could not convert string to float: 'n/a'")


@pytest.mark.parametrize("error", [BROKEN, STRANGE, "OperationalError: password authentication failed"])
def test_a_task_that_stays_broken_makes_all_its_tries_once(error):
    assert tries(None, error, error, error) == [1, 4, 1, 1]


def test_an_occasional_run_gets_its_retries():
    assert [n for n, made in enumerate(tries(*[BROKEN] * 70), 1) if made > 1] == [1, 4, 16, 64]


def test_so_it_does_where_the_error_keeps_changing():
    assert [n for n, made in enumerate(tries(*[BROKEN, OTHER] * 33), 1) if made > 1] == [1, 16, 64]


def test_the_reason_says_since_when_and_for_how_many_runs():
    last = simulate(default_ladder(), BROKEN, earlier_runs=[BROKEN] * 2).tries[0]
    assert last.trace.decision.unwrap().reason.startswith(
        "its last 2 runs, since 2026-01-01 00:15 UTC, ended on"
    )


def test_a_transient_error_keeps_its_retries_for_ever():
    assert tries(*[REFUSED] * 5) == tries(*[REFUSED] * 5, ladder=fail_on_history()) == [4] * 5


def test_a_success_ends_the_streak():
    assert tries(BROKEN, BROKEN, None, BROKEN) == [4, 1, 1, 4]


@pytest.mark.parametrize("quiet", [0, 20])
def test_an_error_that_the_task_has_recovered_from_is_never_failed(quiet):
    assert tries([BROKEN], *[None] * quiet, BROKEN, BROKEN, BROKEN)[-3:] == [4, 4, 4]


def test_a_check_that_recovers_shows_that_it_was_wrong():
    assert tries(*[BROKEN] * 3, [BROKEN], BROKEN, BROKEN) == [4, 1, 1, 2, 4, 4]


def test_another_error_gets_its_retries_unless_the_task_is_plainly_broken():
    assert tries(None, BROKEN, OTHER) == [1, 4, 4]
    assert tries(None, BROKEN, BROKEN, OTHER) == [1, 4, 1, 1]
    assert tries(BROKEN, OTHER) == [4, 1]
    assert [tries(BROKEN, BROKEN, error)[-1] for error in (STRANGE, MISSING, REFUSED)] == [4, 4, 4]


def test_a_task_that_waits_for_its_input_keeps_waiting():
    elsewhere = FileNotFoundError(2, "No such file or directory", "/data/in/refunds.csv")
    assert tries([elsewhere], *[MISSING] * 6) == [2, *[4] * 6]
    assert tries(None, *[MISSING] * 4) == [1, 4, 4, 4, 1]


def test_a_run_that_an_authors_rule_ended_proves_nothing_about_retries():
    first_day = when(lambda failure: failure.failed_at.day == 2, fail_on(RuntimeError))
    assert tries(None, STRANGE, STRANGE, STRANGE, ladder=first_day | default_ladder()) == [1, 1, 4, 1]


def test_a_run_that_no_ladder_saw_ends_the_streak():
    assert tries(None, STRANGE, "AirflowFailException: stop", STRANGE) == [1, 4, 1, 4]


def not_found(url):
    return error_from(lambda: requests.get(url).raise_for_status())


def test_two_404s_are_one_error_only_at_one_endpoint():
    with web_server(lambda *_: (404, "")) as here, web_server(lambda *_: (404, "")) as there:
        first, same = (not_found(f"{here}/v1/orders/{n}?day=2026-01-0{n}") for n in (1, 2))
        others = [
            not_found(url) for url in (f"{there}/v1/orders/1", f"{here}/v1/users/1", f"{here}/v2/orders/1")
        ]
    assert [tries(first, second)[-1] for second in (same, *others)] == [1, 4, 4, 4]


def test_a_function_sees_the_same_facts_beneath_a_redactor():
    seen, error = [], RuntimeError("sulked with token=hunter2-secret")
    simulate(
        redactor(str.upper) >> (lambda failure: seen.append(failure.earlier_runs)),
        [error],
        earlier_runs=[None, error, error],
    )
    facts = seen[-1]
    assert (facts.failed, facts.same_error, facts.retries_failed_on_it, facts.never_succeeded) == (
        2,
        2,
        True,
        False,
    )
    assert facts.failed_since == START + timedelta(days=1, minutes=15)


def on_a_bad_day(failure):
    return failure.try_number == 1 and failure.earlier_runs.failed >= 2


def hiding(failure):
    return default_ladder()(failure)


def test_runs_are_noted_for_a_function_that_looks_only_on_the_first_try_or_hides_the_layer():
    assert tries(*[STRANGE] * 3, ladder=when(on_a_bad_day, always(Decision.fail()))) == [4, 4, 1]
    assert tries(*[STRANGE] * 2, ladder=hiding) == [4, 1]


def test_a_clear_gets_all_its_retries_and_is_not_another_run():
    task = Task().breaks()
    assert task.fails("second")
    task.ledger.set_state("second", "running")
    assert not task.fails("second", 2, max_tries=2)
    task.fails("second", 3, max_tries=2)
    assert json.loads(task.ledger.stored)["streak"]["on_that_error"]["runs"] == 2


@pytest.mark.parametrize(
    "changes",
    [{"ti__map_index": 0}, {"ti__region_index": 0}, {"dag_run__run_type": "backfill"}, {"task__retries": 0}],
)
def test_runs_that_cannot_be_compared_neither_prove_nor_are_judged(changes):
    assert not Task().breaks().fails("second", **changes)
    assert Task().breaks(**changes).ledger.stored is None


def test_a_run_with_another_conf_is_other_work():
    task = Task().breaks(dag_run__conf={"table": "orders"})
    assert not task.fails("second", dag_run__conf={"table": "refunds"})
    assert task.fails("third", dag_run__conf={"table": "orders"})


def test_runs_need_no_logical_date():
    assert Task().breaks(dag_run__logical_date=None).fails("second", dag_run__logical_date=None)


def test_a_run_that_began_before_the_proof_was_in_keeps_its_retries():
    assert not Task().breaks().fails("second", began=START)


def test_of_runs_side_by_side_only_one_is_the_check():
    task = Task().breaks()
    assert [task.fails(f"run {n}") for n in range(2, 8)] == [True, True, False, True, True, True]


def test_a_long_pause_or_deleted_runs_end_the_streak():
    paused, wiped = Task().breaks(), Task().breaks()
    paused.now += timedelta(days=36)
    wiped.ledger.set_state("first", "deleted")
    assert (paused.fails("second"), wiped.fails("second")) == (False, False)


def test_a_success_ends_the_streak_though_a_cleanup_has_evened_the_count():
    task = Task()
    task.ledger.set_state("old success", "success")
    task.ledger.set_state("old failure", "failed")
    task.breaks()
    task.ledger.set_state("second", "success")
    for run_id in ("old success", "old failure"):
        task.ledger.set_state(run_id, "deleted")
    task.now += timedelta(days=2)
    assert not task.fails("third")


class Counting(MemoryLedger):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __getattribute__(self, name):
        if name in ("load", "save", "count"):
            self.calls.append(name)
        return super().__getattribute__(name)


def test_an_outage_and_a_ladder_that_is_off_leave_nothing(monkeypatch):
    assert Task(ledger=Counting()).breaks(error=REFUSED).ledger.calls == ["load"]
    monkeypatch.setenv("AIRFLOW_VAR_RETRY_LADDER", "off")
    assert Task(ledger=Counting()).breaks().ledger.calls == []
    assert Task(switchable(default_ladder()), Counting()).breaks().ledger.calls == []
    assert Task(always(Decision.retry()), Counting()).breaks().ledger.calls == []


def test_in_shadow_it_learns_and_fails_nothing():
    task = Task(shadow(default_ladder())).breaks()
    assert not task.fails("second")
    task.fails("second", 2)
    task.ladder = default_ladder()
    assert task.fails("third")


@pytest.mark.parametrize("method", ["load", "count"])
@pytest.mark.parametrize("hangs", [False, True])
def test_nothing_is_failed_or_overwritten_for_want_of_the_history(method, hangs, monkeypatch):
    monkeypatch.setattr("retry_ladder._stores.task_runs.LONGEST_HISTORY_WAIT", timedelta(seconds=0.05))
    task, release = Task().breaks(), threading.Event()
    task.ledger.can_hang, before = True, task.ledger.stored
    setattr(task.ledger, method, lambda *_: release.wait() if hangs else 1 / 0)
    assert not task.fails("second")
    release.set()
    assert task.ledger.stored == before


@given(st.text() | st.sampled_from(['{"version": 2}', '{"streak": {"failed": -1}}', "[]"]))
def test_a_damaged_history_is_none(stored):
    task = Task().breaks()
    task.ledger.stored = stored
    assert not task.fails("second")


def test_only_digests_and_counts_are_stored():
    task = Task().breaks("manual__zanzibar", error=RuntimeError("zanzibar"), dag_run__conf={"a": "zanzibar"})
    assert "zanzibar" not in task.ledger.stored


def test_each_task_has_a_variable_of_its_own_that_airflow_accepts():
    ids = [("a.b", "c"), ("a", "b.c"), ("d" * 250, "x"), ("d" * 250, "y")]
    names = {VariableLedger(SimpleNamespace(dag_id=dag, task_id=task))._name for dag, task in ids}
    assert (len(names), max(map(len, names))) == (4, 250)


@given(failures(earlier_runs=True))
def test_history_fails_only_a_task_whose_last_run_failed_and_never_on_what_has_passed(failure):
    if fail_on_history()(failure):
        assert failure.earlier_runs.failed
        assert not failure.earlier_runs.recovered_from_it
        assert not failure._assessment.is_transient


def test_check_policy_generates_histories():
    with pytest.raises(AssertionError, match="Earlier runs:"):
        check_policy(lambda failure: 1 / 0 if failure.earlier_runs.same_error else None)
