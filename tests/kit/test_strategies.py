import pytest
import requests
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from retry_ladder import (
    DEFAULT_CATEGORIES,
    Decision,
    Layer,
    abstain,
    default_ladder,
    llm,
    redact_registered_secrets,
)
from retry_ladder.testing import PLANTED_SECRET, decisions, errs, failures, hangs, ladders, model_behaviours


class NeedsMore(Exception):
    def __init__(self, code, detail):
        super().__init__(f"{code}: {detail}")


@pytest.mark.parametrize("category", DEFAULT_CATEGORIES)
@given(data=st.data())
def test_a_category_means_what_the_default_ladder_takes_it_to(category, data):
    decision = default_ladder()(data.draw(failures(category))).value_or(None)
    assert (
        decision is None or DEFAULT_CATEGORIES[decision.category].retry == DEFAULT_CATEGORIES[category].retry
    )


@pytest.mark.parametrize("cls", [OSError, requests.HTTPError, NeedsMore, ExceptionGroup, SystemExit])
@given(data=st.data())
def test_narrowing_by_type_and_try(cls, data):
    failure = data.draw(
        failures(exception_type=cls, try_number=[2, 4], max_tries=3, context={"params": {"a": 1}})
    )
    assert isinstance(failure.exception, cls)
    assert (failure.try_number, failure.max_tries) in {(2, 3), (4, 3)}
    assert (failure.context["ti"].try_number, failure.context["params"]) == (failure.try_number, {"a": 1})


def test_failures_shrink_to_the_plainest():
    plainest = find(failures(), lambda failure: True)
    assert (repr(plainest.exception), plainest.causes, plainest.try_number) == ("RuntimeError('boom')", (), 1)


@pytest.mark.parametrize(
    "wanted",
    [
        lambda failure: failure.exception.__cause__,
        lambda failure: failure.exception.__context__,
        lambda failure: isinstance(failure.exception, BaseExceptionGroup),
        lambda failure: not failure.message.isprintable(),
        lambda failure: failure.try_number > failure.max_tries,
        lambda failure: (
            PLANTED_SECRET in failure.message and "***" in redact_registered_secrets(failure.message)
        ),
    ],
)
def test_what_failures_include(wanted):
    assert wanted(find(failures(), wanted, settings=settings(max_examples=2000, phases=[Phase.generate])))


@pytest.mark.filterwarnings("error::hypothesis.errors.HypothesisWarning")
def test_the_other_strategies():
    assert find(decisions(), lambda decision: not decision.should_retry) == Decision.fail()
    assert find(ladders(), lambda ladder: isinstance(ladder, Layer)) == abstain
    assert find(ladders(llm("gpt")), lambda ladder: "gpt" in repr(ladder)) == llm("gpt")
    for fault in (errs(), hangs()):
        assert find(model_behaviours(), lambda behaviour, fault=fault: behaviour == fault) == fault


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"category": "ratelimit"}, "choose from unclear, network"),
        ({"exception_type": "OSError"}, "exception_type must be"),
        ({"exception_type": int}, "an exception class"),
        ({"try_number": 0}, "try_number"),
        ({"try_number": 9, "max_tries": 3}, "at most one more"),
    ],
)
def test_bad_narrowing_is_refused_at_once(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        failures(**options)
