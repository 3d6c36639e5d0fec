"""The cache, the breaker and the budget, on each kind of store."""

import copy
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from patience import AGES
from support import FAILURE, context, crash, decided, public_names

import retry_ladder
from retry_ladder import (
    Decision,
    FailedJob,
    Nothing,
    TaskFailure,
    VendorCodes,
    always,
    cached,
    confidence_gate,
    default_ladder,
    gated_by,
    knowing,
    lift,
    llm,
    signals,
    with_breaker,
    with_budget,
    with_timeout,
)
from retry_ladder.combinators import _cached
from retry_ladder.testing import (
    answers,
    assert_fails,
    assert_retries,
    check_laws,
    check_policy,
    errs,
    simulate,
    with_models,
)

ANSWER = Decision.retry(1.5, "the link flapped", category="network", confidence=0.9)


class Rung:
    """Counts its calls, and does what it is told."""

    def __init__(self):
        self.asked, self.script = [], [lambda failure: ANSWER]

    def __call__(self, failure):
        self.asked.append(failure)
        return self.script[-1](failure)


@pytest.fixture
def rung():
    return Rung()


def test_look_alikes_share_an_answer(store, rung):
    ladder = cached(rung, ttl=3600, store=store)
    assert [decided(ladder, OSError(f"job {n} lost")) for n in (11, 12)] == [ANSWER, ANSWER]
    assert len(rung.asked) == 1


def test_an_answer_expires(store, rung):
    ladder = cached(rung, ttl=0.001, store=store)
    ladder(FAILURE)
    time.sleep(0.01)  # any longer does no harm
    ladder(FAILURE)
    assert len(rung.asked) == 2


def test_tries_and_configurations_do_not_share(store, rung):
    ladder = cached(rung, store=store)
    for number in (1, 2, 1):
        decided(ladder, OSError(), number)
    assert [failure.try_number for failure in rung.asked] == [1, 2]

    def waiting(table):
        return lambda failure: Decision.retry(table["wait"])

    layers = [
        waiting({"wait": 1}),
        waiting({"wait": 2}),
        lambda f: Decision.retry(3),
        lambda f: Decision.retry(4),
    ]
    assert [decided(cached(layer, store=store), OSError()).delay.seconds for layer in layers] == [1, 2, 3, 4]


def test_an_unsure_answer_is_kept_but_an_error_is_not(store, rung):
    unsure = cached(gated_by(rung, confidence_gate(1)), store=store)
    assert (unsure(FAILURE), unsure(FAILURE), len(rung.asked)) == (Nothing, Nothing, 1)
    rung.script.append(crash)
    floored = cached(lift(rung) | always(Decision.fail()), store=store)
    floored(FAILURE)
    rung.script.pop()
    assert floored(FAILURE).unwrap() == ANSWER


def test_concurrent_failures_wait_for_one_call_whose_lease_is_renewed(store, rung, watch):
    renewed, refused = threading.Event(), threading.Event()

    def noting_leases(key, change, holder, now):
        result, write = change(holder, now)
        if ":lease:" in key and holder and result is not None:
            (renewed if write and write.seconds else refused).set()
        return result, write

    watch(noting_leases)
    rung.script.append(lambda failure: renewed.wait(AGES) and refused.wait(AGES) and ANSWER)
    with ThreadPoolExecutor(12) as pool:
        results = list(pool.map(cached(rung, store=store), [FAILURE] * 12))
    assert ({result.unwrap() for result in results}, len(rung.asked)) == ({ANSWER}, 1)


def test_a_stuck_holder_is_overtaken(store, rung, monkeypatch):
    monkeypatch.setattr(_cached, "LONGEST_WAIT", timedelta(seconds=0.2))
    entered, release = threading.Event(), threading.Event()
    rung.script.append(lambda failure: (rung.script.pop(), entered.set(), release.wait(), ANSWER)[-1])
    ladder = cached(rung, store=store)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(ladder, FAILURE)
        entered.wait()
        answer = ladder(FAILURE)
        release.set()
    assert answer.unwrap() == ANSWER


def test_a_holder_killed_mid_call_costs_only_a_wait(store):
    code = f"""
import os, sys
from retry_ladder import *
def rung(failure):
    return os._exit(9) if len(sys.argv) > 1 else Decision.fail("asked")
print(cached(rung, store={store!r})(TaskFailure.of(OSError())).unwrap().reason)
"""
    assert subprocess.run([sys.executable, "-c", code, "die"]).returncode == 9
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("asked\n")


def test_the_breaker_opens_probes_once_and_closes(store, rung, watch):
    skipped = []
    watch(lambda key, change, entry, now: change(entry, now + sum(skipped)))
    ladder = with_breaker(rung, failures=2, cooldown=3600, store=store)
    rung.script.append(crash)
    assert [ladder.explain(FAILURE).outcome for _ in range(4)] == ["crashed", "crashed", "skipped", "skipped"]
    skipped.append(3600)
    assert [ladder.explain(FAILURE).outcome for _ in range(2)] == ["crashed", "skipped"]
    skipped.append(3600)
    during = []
    rung.script.append(lambda failure: during.append(ladder.explain(FAILURE).outcome) or ANSWER)
    assert (ladder.explain(FAILURE).outcome, during) == ("decided", ["skipped"])
    rung.script.append(crash)
    assert [ladder.explain(FAILURE).outcome for _ in range(3)] == ["crashed", "crashed", "skipped"]


def test_only_errors_in_a_row_open_it(store, rung):
    ladder = with_breaker(gated_by(rung, confidence_gate(1)), failures=2, store=store)
    for behaviour in [crash, lambda failure: ANSWER] * 3:
        rung.script.append(behaviour)
        ladder(FAILURE)
    assert len(rung.asked) == 6


def test_timeouts_open_it(store):
    release = threading.Event()
    ladder = with_breaker(with_timeout(lambda failure: release.wait(), 0.01), failures=1, store=store)
    assert [ladder.explain(FAILURE).outcome for _ in range(2)] == ["timed out", "skipped"]
    release.set()


def test_a_budget_holds_under_concurrency(store, rung):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(with_budget(rung, 5, per=3600, store=store), [FAILURE] * 30))
    assert sum(map(bool, results)) == len(rung.asked) == 5


def test_a_budget_counts_over_any_period():
    ladder = with_budget(always(Decision.retry(40)), 2, per=100)
    actions = [attempt.action for attempt in simulate(ladder, FAILURE, 5, retry_delay=30).tries]
    assert actions == ["retry", "retry", "default", "retry", "retry", "default"]


def test_they_are_plain_data(store):
    ladder = cached(with_breaker(with_budget(llm("gpt"), 5, 60, store), 4, 9, store), 7, store)
    for twin in (
        copy.deepcopy(ladder),
        pickle.loads(pickle.dumps(ladder)),
        eval(repr(ladder), public_names()),
    ):
        assert (twin, hash(twin)) == (ladder, hash(ladder))


@pytest.mark.parametrize("wrap", [cached, with_breaker, lambda layer: with_budget(layer, 99, 60)])
def test_they_keep_the_laws(wrap):
    assert check_laws(wrap, examples=25) is None


def test_the_kit_swaps_in_a_store_in_memory(tmp_path):
    ladder = default_ladder("gpt", store=retry_ladder.LocalStore(tmp_path / "store"))
    answering, down = with_models(ladder, answers("auth")), with_models(ladder, errs())
    for _ in range(5):
        answering(FAILURE), down(FAILURE)
    check_policy(ladder, examples=10)
    assert (len(answering.prompts), len(down.prompts), list(tmp_path.iterdir())) == (1, 3, [])


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (
            "job 8f3a2c1e-77b0-4c1d-9e55-0a1b2c3d4e5f failed",
            "job deadbeef-0000-4c1d-9e55-ffffffffffff failed",
        ),
        ("gave up at 2026-01-05T10:04:04Z after 404 ms", "gave up at 2026-11-30T23:59:01Z after 503 ms"),
        ("on Mon, 05 Jan 2026 10:00:00 GMT", "on Sat, 28 Feb 2026 11:12:13 GMT"),
        ("lost db-3.prod.internal:5432", "lost replica.example.com:6432"),
        ("lost 10.0.4.17 (host='alpha')", "lost 192.168.1.1 (host='beta')"),
        ("partition 404 of orders, id=ab", "partition 7 of orders, id=zz"),
        ("no s3://lake/dt=2026-01-01/eu/a.csv", "no s3://lake/dt=2026-01-02/us/b.csv"),
        ("request req_9Kx2 for ada@example.com", "request req_01Zq for bob@example.org"),
        ("wobbled on items[3] in process [1234]", "wobbled on items[404] in process [2345]"),
        (
            'server at "db-a" went on Monday, 10:00:00,450 AM',
            'server at "db-b" went on Friday, 11:00:01,123 PM',
        ),
        ("no country=US/dt=1 in pod etl-load-x7qzp", "no country=DE/dt=2 in pod etl-load-bwmrt"),
        ("shard 17 said no to customer 5512", "shard 180 said no to customer 42"),
    ],
)
def test_what_looks_alike(first, other, rung):
    ladder = cached(rung)
    for message in (first, other):
        ladder(TaskFailure.of(RuntimeError(message)))
    assert len(rung.asked) == 1


@pytest.mark.parametrize(
    "template",
    [
        "upstream said {}",
        "HTTP {}",
        "ORA-00{}: no",
        "E{} no",
        "({}, 'no')",
        "[Errno {}] no",
        "error 9{}: no",
        "error_code=12{}",
        '{{"code": 10{}}}',
        "SQLSTATE[42{}]",
        "exit code {}",
        "AADSTS50{}: no",
        "390{} (08001): no",
        "failed with ERR_{}",
        "submit failed for job: {}",
        "Failed to run query: ORA-00{}",
        "SQLCODE=-{}1",
        "SQLSTATE 42{}",
        "error code is 1{}",
        "rc=1{}",
        "exited with 1{}",
        "HRESULT 0x80070{}",
        "x " * 4000 + "ORA-00{}" + " x" * 4000,
    ],
)
def test_codes_never_look_alike(template, rung):
    ladder = cached(rung)
    for code in (401, 503):
        ladder(TaskFailure.of(RuntimeError(template.format(code))))
    assert len(rung.asked) == 2


def test_nor_do_classes_causes_or_codes_held_in_attributes(rung):
    errors = [
        OSError("no"),
        KeyError("no"),
        ExceptionGroup("no", [OSError()]),
        ExceptionGroup("no", [KeyError()]),
    ]
    for code in ("40001", "23505"):
        errors.append(RuntimeError("no"))
        errors[-1].sqlstate = code
    ladder = cached(rung)
    for error in errors:
        decided(ladder, error)
    assert len(rung.asked) == 6


def test_a_functions_globals_and_settings_are_part_of_its_configuration():
    def defined_with(delay):
        return eval("lambda failure: Decision.retry(DELAY)", {"Decision": Decision, "DELAY": delay})

    def closing_over(settings):
        return lambda failure: settings

    for make in (defined_with, lambda delay: closing_over(Decision.retry(delay))):
        assert [decided(cached(make(delay)), OSError()).delay.seconds for delay in (10, 600)] == [10, 600]


def test_a_condition_that_does_not_hold_does_not_stop_the_caching(rung):
    ladder = cached(retry_ladder.when(lambda failure: False, crash) | rung)
    assert (ladder(FAILURE), len(rung.asked)) == (ladder(FAILURE), 1)


def test_a_hit_obeys_its_own_retry_after():
    ladder = cached(retry_ladder.signals())
    assert [
        decided(ladder, OSError(f"HTTP 429, retry after {n} seconds")).delay.seconds for n in (5, 90)
    ] == [5, 90]


def test_a_kept_abstention_says_so():
    ladder = cached(retry_ladder.abstain)
    assert [ladder.explain(FAILURE).why for _ in range(2)] == ["", "as for a look-alike failure"]
    assert ladder.explain(FAILURE).outcome == "no match"


def test_after_each_cooldown_one_call_probes():
    ladder = with_breaker(crash, failures=1, cooldown=100)
    outcomes = [attempt.trace.outcome for attempt in simulate(ladder, FAILURE, 4, retry_delay=50).tries]
    assert outcomes == ["crashed", "skipped", "crashed", "skipped", "crashed"]


@pytest.mark.parametrize(
    ("message", "reason", "kept"),
    [
        ("Zanzibar", "about Zanzibar", "about ..."),
        ("tenant", "tenant, a tenant", "..., a ..."),
        ("short", "a short", "a short"),
    ],
)
def test_a_kept_reason_does_not_quote_the_error(message, reason, kept):
    ladder = cached(always(Decision.fail(reason)))
    assert [decided(ladder, OSError(message)).reason for _ in range(2)] == [reason, kept]


def test_a_last_try_and_another_cap_on_the_delay_do_not_share(rung):
    ladder = cached(rung)
    for max_tries, cap in [(2, None), (3, None), (1, None), (2, timedelta(minutes=1))]:
        decided(ladder, OSError(), 2, max_tries, context(cap))
    assert [failure.max_tries for failure in rung.asked] == [2, 1, 2]


def test_behind_a_stuck_holder_and_its_overtaker_the_rest_abstain(rung, monkeypatch):
    monkeypatch.setattr(_cached, "LONGEST_WAIT", timedelta(0))
    ladder, traces = cached(rung), []
    rung.script.append(lambda failure: traces.append(ladder.explain(FAILURE)))
    ladder(FAILURE)
    assert len(rung.asked) == 2
    assert (traces[0].outcome, traces[0].why[:28]) == ("timed out", "another task is still asking")


def test_errors_that_differ_only_by_what_was_taught_share_no_answer(store):
    def adapter(error):
        return FailedJob() if error.exception_type == "JobFailed" else None

    codes = VendorCodes("Zeta", pattern=r"zeta/(\d+)", transient=[11], never_passes=[12])
    coded = knowing(codes) >> cached(signals(), store=store)
    assert_fails(coded, RuntimeError("zeta/12"))
    assert_retries(coded, RuntimeError("zeta/11"))
    adapted, job = cached(knowing(adapter) >> signals(), store=store), TaskFailure.from_text("JobFailed: no")
    assert_fails(adapted, replace(job, output="PermissionError: [Errno 13] Permission denied"))
    assert_retries(adapted, replace(job, output="ConnectionRefusedError: [Errno 111] Connection refused"))
