"""A plain function that calls layers loses nothing by it. Each fault is a case, then a law."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from subprocess import CalledProcessError

import pytest
from airflow.providers.common.compat.sdk import ChainRetryPolicy
from airflow.sdk.log import mask_secret
from hypothesis import given, settings
from hypothesis import strategies as st
from model_server import Reply
from support import FAILURE, caused, crash, decided

from retry_ladder import (
    Decision,
    LLMRetryPolicy,
    Nothing,
    TaskFailure,
    always,
    cached,
    combinators,
    fail_on,
    lift,
    llm,
    redactor,
    shadow,
    signals,
    truncator,
    when,
    with_backoff,
    with_breaker,
    with_budget,
    with_timeout,
)
from retry_ladder.combinators import scope
from retry_ladder.testing import answers, check_laws, errs, failures, hangs, ladders, with_models

MODEL, FLOOR, PASSWORD = llm("gpt"), always(Decision.retry(7)), "Tr0ub4dor"
LEAK = f" at postgres://etl:{PASSWORD}@db/dw"


def at_once(layer):
    return lambda failure: layer(failure).map(lambda d: replace(d, delay=0) if d.should_retry else d)


def in_a_thread(layer):
    def ask(failure):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(layer, replace(failure, map_index=0)).result()

    return ask


def adding(text, layer):
    return lambda failure: layer(replace(failure, message=failure.message + text))


def or_retry(layer):
    return lambda failure: layer(failure) or Decision.retry()


# Each asks the layer that it is given, whatever the failure.
WRAPS = [
    at_once,
    in_a_thread,
    or_retry,
    with_backoff,
    shadow,
    lambda layer: layer | FLOOR,
    lambda layer: when(id, layer),
    lambda layer: with_timeout(layer, 60),
    lambda layer: layer.gated_by(lambda decision: decision),
    lambda layer: with_budget(layer, 99, 60),
    lambda layer: ChainRetryPolicy([layer]),
]


@st.composite
def around(draw, layer, wraps=tuple(WRAPS)):
    for wrap in draw(st.lists(st.sampled_from(wraps), max_size=4)):
        layer = lift(wrap(layer))
    return layer


def prompts_of(ladder, behaviour, *failures):
    scripted = with_models(ladder, behaviour)
    for failure in failures:
        scripted(failure)
    return scripted.prompts


def test_text_added_beneath_a_redactor_does_not_reach_a_real_model(server, connect):
    (redactor() >> adding(LEAK, llm(connect())))(FAILURE)
    assert b"boom at postgres://etl:***@db/dw" in server.requests[0].body


def hide_names(text):
    return text.replace("ada", "<name>")


@given(st.data(), st.sampled_from([redactor(hide_names), redactor(hide_names) >> truncator(60)]))
def test_redaction_holds_for_what_is_sent(data, preparer):
    below = data.draw(around(MODEL, WRAPS[:-1]) | st.just(redactor(str.strip) >> MODEL))
    ladder = preparer >> data.draw(around(lift(adding(f" by ada{LEAK}", below)), WRAPS[:-1]))
    (prompt,) = prompts_of(ladder, errs(), FAILURE)
    assert prompt.endswith("RuntimeError: boom by <name> at postgres://etl:***@db/dw")


def test_it_holds_for_a_new_failure_a_later_secret_and_the_length():
    def sent(rung):
        return prompts_of(redactor(hide_names) >> truncator(12) >> rung, errs(), FAILURE)[0].split("\n")[-1]

    assert sent(lambda failure: MODEL(TaskFailure.of(OSError("ada")))) == "OSError: <name>"
    assert sent(adding("!" * 99, MODEL)) == "RuntimeError: boom!!!!!!!!... (truncated)"
    late = redactor() >> (lambda failure: mask_secret("OtterPlum") or MODEL(failure))
    assert prompts_of(late, errs(), TaskFailure.of(OSError("OtterPlum")))[0].endswith("OSError: ***")


def test_it_holds_for_the_class_name_and_an_opt_out_covers_no_other_failure():
    renamed = redactor() >> (lambda failure: MODEL(replace(failure, exception_type=LEAK)))
    another = redactor(builtin=False) >> (lambda failure: MODEL(TaskFailure.of(OSError(LEAK))))
    assert all("etl:***@db" in prompts_of(ladder, errs(), FAILURE)[0] for ladder in (renamed, another))


def test_a_users_redactor_is_applied_once_to_text_that_did_not_change():
    (prompt,) = prompts_of(redactor("<{}>".format) >> at_once(MODEL), errs(), FAILURE)
    assert prompt.endswith("RuntimeError: <boom>")


@pytest.mark.parametrize("preparer", [redactor(), redactor() >> truncator(20)])
@pytest.mark.parametrize("stream", ["output", "stderr"])
def test_beneath_a_redactor_no_field_holds_raw_output(preparer, stream):
    seen, died = [], CalledProcessError(1, "load", **{stream: LEAK})
    for error in (died, caused(RuntimeError(LEAK), died)):
        preparer(TaskFailure.of(error), seen.append)
    assert PASSWORD in str(asdict(replace(TaskFailure.of(died), exception=None)))
    assert [PASSWORD in f"{asdict(one)} {vars(one)} {one.traceback}" for one in seen] == [False, False]


def test_a_plain_combinator_does_not_hide_a_real_outage(server, connect):
    server.script(Reply(fault="500"))
    for _ in range(10):
        with_breaker(at_once(llm(connect())))(FAILURE)
    assert len(server.requests) == 3


@settings(max_examples=60)
@given(around(MODEL), st.sampled_from([errs(), hangs()]))
def test_a_breaker_opens_on_any_outage_beneath_it_and_a_cache_keeps_none(inner, outage):
    assert len(prompts_of(with_breaker(inner), outage, *[FAILURE] * 10)) == 3
    assert len(prompts_of(cached(inner), outage, *[FAILURE] * 3)) == 3


@settings(max_examples=60)
@given(around(MODEL))
def test_a_cache_keeps_any_answer_beneath_it_and_a_breaker_stays_closed(inner):
    assert len(prompts_of(cached(inner), answers("auth"), *[FAILURE] * 3)) == 1
    assert len(prompts_of(with_breaker(inner, 1), answers("auth"), *[FAILURE] * 3)) == 3


def is_odd(failure):
    return failure.try_number % 2


BYPASSES = {
    "when": lambda rung: when(is_odd, rung),
    "when, then a floor": lambda rung: when(is_odd, rung) | FLOOR,
    "when, then a function": lambda rung: when(is_odd, rung) | (lambda failure: Decision.retry()),
    "an earlier rung": lambda rung: when(lambda failure: not is_odd(failure), FLOOR) | rung,
    "a function with another rung": lambda rung: lambda f: (rung if is_odd(f) else FLOOR)(f),
    "a function": lambda rung: lambda failure: rung(failure) if is_odd(failure) else Nothing,
}


@pytest.mark.parametrize("bypass", BYPASSES.values(), ids=BYPASSES)
@pytest.mark.parametrize("is_model", [True, False])
def test_a_failure_that_never_reaches_the_broken_rung_does_not_close_the_breaker(bypass, is_model):
    asked = []
    rung = MODEL if is_model else lift(lambda failure: crash(asked.append(failure)))
    tries = [replace(FAILURE, try_number=number) for number in range(1, 41)]
    assert len(prompts_of(with_breaker(bypass(rung)), errs(), *tries) or asked) == 3


def test_nor_does_a_cache_hit_inside_it():
    def script(prompt):
        return answers("auth") if "boom" in prompt else errs()

    mixed = [FAILURE, TaskFailure.of(OSError("other"))] * 10
    assert len(prompts_of(with_breaker(cached(MODEL)), script, *mixed)) == 1 + 3


def test_nor_does_a_model_in_shadow():
    ladder = with_models(with_breaker(llm("down") | shadow(llm("tried"))), errs(), answers("auth"))
    assert [ladder.explain(FAILURE).outcome for _ in range(4)][-1] == "skipped"


def test_errors_that_are_not_in_a_row_do_not_open_it():
    flaky = lift(lambda failure: Decision.retry() if is_odd(failure) else crash(failure))
    ladder = with_breaker(with_timeout(when(lambda failure: False, FLOOR) | flaky, 60), 2)
    assert all(ladder.explain(replace(FAILURE, try_number=n)).outcome != "skipped" for n in range(9))


def test_a_second_model_that_answers_keeps_the_breaker_closed():
    ladder = with_models(with_breaker(llm("down") | llm("spare")), errs(), answers("auth"))
    assert all(ladder(FAILURE) for _ in range(5))


@pytest.mark.parametrize("wrap", [at_once, in_a_thread])
def test_a_deadline_and_a_trace_carry_through(wrap):
    hung = with_models(with_timeout(wrap(MODEL), 3600) | FLOOR, hangs()).explain(FAILURE)
    assert "llm('gpt'): timed out\n" in str(hung)
    ladder = lift(wrap(fail_on(KeyError) | signals()))
    assert ladder.evaluate(OSError("HTTP 503"), 1, 3).reason == (
        "signals(): transient, from HTTP 503 (after fail_on(KeyError): no match)"
    )


def test_a_function_that_a_timeout_left_behind_starts_no_layer():
    release, done, asked = threading.Event(), threading.Event(), []

    def slow(failure):
        release.wait()
        lift(asked.append)(failure)
        done.set()

    with_timeout(slow, 0.3)(FAILURE)
    release.set()
    assert (done.wait(60), asked) == (True, [])


def test_a_layer_that_a_function_stops_waiting_for_has_timed_out():
    release, started, asked = threading.Event(), threading.Semaphore(0), []

    def stuck(failure):
        asked.append(failure)
        started.release()
        release.wait()

    def impatient(failure):
        threading.Thread(target=fail_on(KeyError) | stuck, args=[failure], daemon=True).start()
        started.acquire()

    ladder = cached(with_breaker(impatient))
    traces = [ladder.explain(FAILURE) for _ in range(5)]
    release.set()
    assert ([trace.outcome for trace in traces], len(asked)) == (["timed out"] * 3 + ["skipped"] * 2, 3)
    assert str(traces[0]).endswith("lift(stuck): timed out")


def test_a_redactor_that_a_function_hides_beneath_a_truncator_sees_the_whole_text():
    ladder = truncator(4) >> at_once(redactor(hide_names) >> adding("", MODEL))
    (prompt,) = prompts_of(ladder, errs(), TaskFailure.of(OSError("I ada")))
    assert prompt.endswith("OSError: I <n... (truncated)")


def test_a_functions_own_decision_and_own_crash_are_its_own():
    def second_opinion(failure):
        return Decision.fail("not again") if signals()(failure) else 1 / 0

    assert lift(second_opinion).evaluate(TimeoutError(), 1, 3).reason == "lift(second_opinion): not again"
    contrary = lift(lambda failure: FLOOR(failure) and Decision.fail())
    assert contrary.evaluate(OSError(), 1, 3).reason == "lift(<lambda>): fail"
    assert "signals(): no match; lift(second_opinion): crashed" in (
        lift(second_opinion).evaluate(KeyError(), 1, 3).reason
    )


def test_ladders_asked_at_once_about_one_failure_stay_apart():
    both = threading.Barrier(2)

    def rung(failure):
        both.wait(60)
        return in_a_thread(FLOOR)(failure)

    with ThreadPoolExecutor(2) as pool:
        assert [len(trace.steps) for trace in pool.map(lift(rung).explain, [FAILURE] * 2)] == [1, 1]


def test_text_added_with_replace_is_read():
    assert decided(lift(adding(" HTTP Error 503", signals())), OSError("no")).category == "transient"


EVIDENCE = ["boom", "HTTP 404", "HTTP Error 503", "HTTP 429, retry after 5s", "exit code 75"]


@given(st.lists(st.sampled_from(EVIDENCE), min_size=1), ladders(), st.sampled_from([None, 401]))
def test_added_text_reads_as_if_it_had_been_raised(messages, ladder, status):
    def raised_with(message):
        (error := OSError(message)).status_code = status
        return TaskFailure.of(error)

    failure = raised_with("first")
    for message in messages:
        failure = replace(failure, message=f"{failure.message}; {message}")
    fresh = replace(raised_with("; ".join(["first", *messages])), failed_at=failure.failed_at)
    assert (failure, ladder(failure)) == (fresh, ladder(fresh))


def test_evidence_that_was_set_or_that_a_preparer_cut_stands():
    failure = TaskFailure.from_text("OSError: the answer was HTTP 503")
    assert replace(failure, http_status=None).http_status is None
    assert replace(replace(failure, http_status=418), message="HTTP 404").http_status == 418
    assert [replace(failure, message=text).http_status for text in ("scrubbed", "HTTP 404")] == [503, 404]
    batch = TaskFailure.from_text("OSError: HTTP 404 and then HTTP 503")
    assert truncator(9)(batch, adding("!", signals())).unwrap().category == "transient"
    assert truncator(3)(failure, signals()).unwrap().category == "transient"


@pytest.mark.parametrize("name", ["when", "LocalStore", "shadow", "llm"])
def test_a_label_or_a_reason_changes_nothing(name):
    def rung(failure):
        raise RuntimeError("... (truncated)")

    rung.__name__ = f"{name}("
    assert [with_breaker(rung, 1).explain(FAILURE).outcome for _ in range(2)] == ["crashed", "skipped"]


@pytest.mark.parametrize("combinator", [at_once, in_a_thread])
def test_a_plain_combinator_keeps_the_laws_beneath_the_others(combinator):
    def guarded(layer):
        return with_timeout(redactor() >> cached(with_breaker(combinator(layer))), 60)

    assert check_laws(guarded, examples=30) is None


def test_check_laws_finds_a_combinator_that_gets_away_from_them():
    def detached(layer):
        return in_a_thread(lambda failure: layer(TaskFailure(exception_type="E", message="", task_id="t")))

    with pytest.raises(AssertionError, match="carry through"):
        check_laws(detached)


def test_a_thread_may_change_anything_about_its_failure():
    def redated(layer):
        return in_a_thread(lambda failure: layer(replace(failure, failed_at=FAILURE.failed_at)))

    assert check_laws(redated, examples=10) is None


def test_a_failure_that_was_kept_carries_no_deadline_with_it():
    kept = []
    with_timeout(kept.append, 60)(FAILURE)
    assert scope(kept[-1]).deadline is None


def test_ladders_generates_every_combinator():
    seen = set()

    @settings(max_examples=400)
    @given(ladders())
    def note(ladder):
        seen.update(part._call().function.__name__ for part in ladder._walk())

    note()
    functions = {name for name in combinators.__all__ if name.islower()} - {
        "abstain",
        "decision_of",
        "is_certain",
    }
    assert seen >= {*functions, "rshift", "fail_on_repeat"}


@settings(max_examples=40)
@given(ladders(LLMRetryPolicy("gpt"), MODEL), failures())
def test_what_a_ladder_says_of_itself_holds(ladder, failure):
    facts, scripted = ladder._facts(), with_models(ladder, answers("network", delay=10**9))
    delay = scripted(failure).map(lambda decision: decision.delay).value_or(None)
    assert delay is None or delay.total_seconds() <= facts.longest_delay
    assert facts.longest_wait > 0 or not scripted.prompts
