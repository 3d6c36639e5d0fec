import logging
from xml.etree.ElementTree import XML

from airflow.sdk.log import mask_secret
from hypothesis import given
from hypothesis import strategies as st
from support import FAILURE, crash

from retry_ladder import (
    Decision,
    TaskFailure,
    always,
    confidence_gate,
    fail_on,
    lift,
    or_else,
    retry_on,
    when,
)


def never(failure):
    return False


def unsure(failure):
    return Decision.fail("a guess", confidence=0.4)


LADDER = (
    fail_on(PermissionError)
    | when(never, unsure)
    | lift(unsure).gated_by(confidence_gate(0.8))
    | retry_on(RuntimeError, delay=10)
    | crash
)


def test_the_reason_names_the_deciding_rung_and_why_earlier_ones_passed():
    assert LADDER.evaluate(RuntimeError(), 1, 3).reason == (
        "retry_on(RuntimeError, delay=10): matched RuntimeError (after fail_on(PermissionError): no match; "
        "when(never, lift(unsure)): skipped, the condition does not hold; "
        "lift(unsure): vetoed, confidence 0.4 is under the bar of 0.8)"
    )


def test_the_trace_prints_as_a_tree_and_goes_to_the_log(caplog):
    tree = """\
or_else: decided
├─ fail_on(PermissionError): no match
├─ when(never, lift(unsure)): skipped, the condition does not hold
├─ gated_by(lift(unsure), confidence_gate(0.8)): vetoed, confidence 0.4 is under the bar of 0.8
│  └─ lift(unsure): decided, fail: a guess
└─ retry_on(RuntimeError, delay=10): decided, retry in 10s: matched RuntimeError"""
    assert str(LADDER.explain(FAILURE)) == tree
    with caplog.at_level(logging.INFO, "retry_ladder"):
        LADDER.evaluate(RuntimeError(), 1, 3)
    assert tree in caplog.text


@given(st.integers(0, 60), st.integers(0, 12), st.integers(0, 900))
def test_a_long_ladder_still_tells_the_decision_and_the_trouble(misses, crashes, length):
    def last(failure):
        return Decision.retry(reason="x" * length)

    reason = or_else(*[crash] * crashes, *[fail_on(KeyError)] * misses, last).evaluate(OSError(), 1, 3).reason
    assert len(reason) <= 500
    assert reason.startswith("lift(last): ")
    assert reason.endswith(")") == bool(misses or crashes)
    assert ("lift(crash): crashed" in reason) == bool(crashes)
    assert ("no match" in reason) == bool(misses)


def test_no_secret_or_control_character_reaches_a_reason_a_trace_or_the_log(caplog):
    secret = "hunter2 hunter2"
    mask_secret(secret)

    def quotes_the_message(failure):
        raise ValueError("x" * 440 + failure.message)

    ladder = quotes_the_message | always(Decision.fail("\x00\x1b[0m\ud800\nhunter2\x00hunter2"))
    with caplog.at_level(logging.INFO, "retry_ladder"):
        reason = ladder.evaluate(OSError(secret), 1, 3).reason
    assert reason.isprintable()
    assert "***" in reason
    assert "hunter2\x00" not in caplog.text
    assert "hunter2 h" not in reason + caplog.text + repr(ladder.explain(FAILURE))


def test_a_secret_registered_later_is_masked_in_text_that_was_seen_before():
    ladder = always(Decision.fail("OtterPlumViolet"))
    assert "OtterPlumViolet" in ladder.evaluate(OSError(), 1, 3).reason
    mask_secret("OtterPlumViolet")
    assert "Otter" not in ladder.evaluate(OSError(), 1, 3).reason + repr(ladder.explain(FAILURE))


def test_a_notebook_gets_a_table_with_a_row_for_each_layer():
    def rows(shown):
        return [["".join(cell.itertext()) for cell in row] for row in XML(shown._repr_html_()).iter("tr")]

    ladder = fail_on(KeyError) | unsure
    assert rows(ladder) == [["Layer"], ["or_else"], ["├─ fail_on(KeyError)"], ["└─ lift(unsure)"]]
    assert rows(ladder.explain(FAILURE))[::3] == [
        ["Layer", "Outcome", "Why"],
        ["└─ lift(unsure)", "decided", "fail: a guess"],
    ]


def test_a_reason_counts_the_rungs_that_it_has_no_room_for():
    reason = or_else(*[crash] * 9, fail_on(KeyError), unsure).evaluate(OSError(), 1, 3).reason
    told = reason.count("lift(crash): crashed")
    assert f"(after 1 rung: no match; {9 - told} rungs: see the task log; " in reason


def test_a_long_label_is_cut_short_whatever_its_outcome():
    long = fail_on(matching="x" * 600)
    traces = (
        ladder.explain(TaskFailure.of(OSError(text)))
        for ladder in (long, long.with_timeout(60))
        for text in ("", "x" * 600)
    )
    assert {(len(trace.layer), trace.layer[-4:]) for trace in traces} == {(100, "x...")}
