"""The ladder to start with."""

from ._failure import TaskFailure
from ._stores import Store, checked_store
from ._support import Call
from .combinators import (
    Layer,
    cached,
    confirmed,
    gated_by,
    is_certain,
    keep_window,
    unless_late,
    when,
    with_backoff,
    with_breaker,
    with_timeout,
)
from .layers import classifier, confidence_gate, llm, signals

RETRY_BAR, FAIL_BAR = 0.7, 0.9


def retries_remain(failure: TaskFailure) -> bool:
    return failure.try_number <= failure.max_tries


def _with_care(rungs: Layer) -> Layer:
    return keep_window(with_backoff(confirmed(unless_late(rungs), unless=is_certain)))


def default_ladder(
    llm_conn_id: str | None = None, *, store: Store | None = None, include_output: bool = False
) -> Layer:
    """Decide from the exception's evidence, then from its wording, then ask the LLM if one is given.

    The LLM's cache and breaker are kept in `store`, which is `LocalStore()` unless given. The job's output is
    always read offline, and is sent to the LLM only with `include_output`.

    Only a certain failure is failed at once. A doubtful one gets one more try, and missing input is left to
    the task. The last try never comes sooner than the task's own settings would put it.
    """
    offline = signals() | gated_by(classifier(), confidence_gate(RETRY_BAR, fail=FAIL_BAR))
    if llm_conn_id is None:
        checked_store(store)
        return _with_care(offline)
    asked = with_timeout(llm(llm_conn_id, include_output=include_output), 30)
    model = cached(with_breaker(asked, store=store), store=store)
    ladder = _with_care(offline | when(retries_remain, model))
    # retries_remain is private
    vars(ladder)["_built_by"] = Call(default_ladder, llm_conn_id, store=store, include_output=include_output)
    return ladder
