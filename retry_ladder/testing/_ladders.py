"""Generated decisions and ladders."""

from hypothesis import strategies as st

from ..combinators import (
    Decision,
    Layer,
    TaskFailure,
    abstain,
    always,
    gated_by,
    or_else,
    when,
    with_backoff,
    with_timeout,
)
from ..layers import (
    DEFAULT_CATEGORIES,
    classifier,
    confidence_gate,
    fail_on,
    redactor,
    retry_on,
    signals,
    truncator,
)

_BARS = st.sampled_from([0.5, 0.0, 0.3, 0.7, 0.9, 1.0])
_DELAYS = st.none() | st.integers(0, 3600)
_TYPES = st.sampled_from([RuntimeError, ValueError, KeyError, OSError, ConnectionError, PermissionError])


def decisions() -> st.SearchStrategy[Decision]:
    """Retries and fails, with and without each detail."""
    details = {
        "reason": st.none() | st.text(max_size=20),
        "category": st.none() | st.sampled_from(list(DEFAULT_CATEGORIES)),
        "confidence": st.none() | _BARS,
    }
    return st.builds(Decision.retry, delay=_DELAYS, **details) | st.builds(Decision.fail, **details)


def on_first_try(failure: TaskFailure) -> bool:
    return failure.try_number == 1


def ladders(*rungs: Layer | st.SearchStrategy[Layer]) -> st.SearchStrategy[Layer]:
    """Ladders of the offline layers and of `rungs`, nested in the combinators."""
    leaves = st.one_of(
        st.just(abstain),
        st.builds(always, decisions()),
        st.builds(retry_on, _TYPES, delay=_DELAYS),
        st.builds(fail_on, _TYPES),
        st.sampled_from([signals(), classifier()]),
        *(rung if isinstance(rung, st.SearchStrategy) else st.just(or_else(rung)) for rung in rungs),
    )
    # Only the kit's own leaves are prepared: a user's may not be allowed beneath a redactor.
    prepared = st.sampled_from([redactor() >> signals(), redactor() >> truncator(40) >> classifier()])
    return st.recursive(
        leaves | prepared,
        lambda inner: st.one_of(
            st.lists(inner, min_size=2, max_size=3).map(lambda some: or_else(*some)),
            st.builds(gated_by, inner, st.builds(confidence_gate, _BARS, st.none() | _BARS)),
            st.builds(with_timeout, inner, st.just(60)),
            st.builds(when, st.just(on_first_try), inner),
            st.builds(with_backoff, inner, factor=st.sampled_from([2, 1]), cap=st.sampled_from([3600, 60])),
        ),
        max_leaves=6,
    )
