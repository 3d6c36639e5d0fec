"""Generated decisions and ladders."""

from collections.abc import Callable, Iterable
from inspect import isfunction, signature
from operator import rshift

from hypothesis import strategies as st

from .. import combinators, layers
from .._task_failure import TaskFailure
from ..combinators import Decision, Layer, Option, abstain, always, lift, or_else
from ..layers import (
    classifier,
    fail_on,
    fail_on_history,
    fail_on_repeat,
    redactor,
    retry_on,
    signals,
    truncator,
)

_CONFIDENCES = st.sampled_from([0.5, 0.0, 0.3, 0.7, 0.9, 1.0])
_DELAYS = st.none() | st.integers(0, 3600)
_TYPES = st.sampled_from([RuntimeError, ValueError, KeyError, OSError, ConnectionError, PermissionError])


def on_first_try(failure: TaskFailure) -> bool:
    return failure.try_number == 1


def by_signals(failure: TaskFailure) -> Option[Decision]:
    return signals()(failure)


# By parameter name. The stores are visited, but no limit is reached, so one example never changes the next.
_ARGUMENTS: dict[str, st.SearchStrategy[object]] = {
    "gate": st.builds(layers.confidence_gate, _CONFIDENCES, st.none() | _CONFIDENCES),
    "predicate": st.just(on_first_try),
    "limit": st.just(60),
    "factor": st.sampled_from([2, 1]),
    "cap": st.sampled_from([3600, 60]),
    "ttl": st.just(1e-6),
    "per": st.just(1),
    "share": st.sampled_from([0.05, 1]),
    "retries": st.integers(0, 3),
    **dict.fromkeys(("calls", "failures"), st.just(10**6)),
}
_WRAPPERS: dict[Callable[..., Layer], Iterable[str]] = {
    function: parameters
    for name in combinators.__all__
    if name != "decision_of"  # to load it is to have decisions saved
    and isfunction(function := getattr(combinators, name))
    and "layer" in (parameters := signature(function).parameters)
}


def decisions() -> st.SearchStrategy[Decision]:
    """Retries, fails and reschedules, with and without each detail."""
    details = {
        "reason": st.none() | st.text(max_size=20),
        "category": st.none() | st.sampled_from(list(layers.DEFAULT_CATEGORIES)),
        "confidence": st.none() | _CONFIDENCES,
    }
    bounds = {"max_reschedules": st.integers(1, 5), "reschedule_timeout": st.none() | st.integers(1, 7200)}
    return st.one_of(
        st.builds(Decision.retry, delay=_DELAYS, **details),
        st.builds(Decision.fail, **details),
        st.builds(Decision.reschedule, delay=_DELAYS, **details, **bounds),
    )


def ladders(*rungs: Layer | st.SearchStrategy[Layer]) -> st.SearchStrategy[Layer]:
    """Ladders of the offline layers and of `rungs`, nested in every combinator."""
    own = st.one_of(
        st.just(abstain),
        st.builds(always, decisions()),
        st.builds(retry_on, _TYPES, delay=_DELAYS),
        st.builds(fail_on, _TYPES),
        st.sampled_from([signals(), classifier(), fail_on_repeat(), fail_on_history(), lift(by_signals)]),
    )
    given = (rung if isinstance(rung, st.SearchStrategy) else st.just(or_else(rung)) for rung in rungs)
    # Only the kit's own rungs are prepared: a user's may not be allowed beneath a redactor.
    preparers = st.sampled_from([redactor(), redactor() >> truncator(40)])
    prepared = st.builds(rshift, preparers, own | _combined(own))
    return st.recursive(st.one_of(own, *given, prepared), _combined, max_leaves=6)


def _combined(inner: st.SearchStrategy[Layer]) -> st.SearchStrategy[Layer]:
    """By `|`, or by any exported function that takes a `layer`."""

    @st.composite
    def combined(draw: st.DrawFn) -> Layer:  # with `inner` as an argument, each level would double the repr
        wrap = draw(st.sampled_from([None, *_WRAPPERS]))
        if wrap is None:
            return or_else(*draw(st.lists(inner, min_size=2, max_size=3)))
        arguments = {name: draw(_ARGUMENTS[name]) for name in _WRAPPERS[wrap] if name in _ARGUMENTS}
        return wrap(layer=draw(inner), **arguments)

    return combined()
