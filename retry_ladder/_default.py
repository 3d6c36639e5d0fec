"""The ladder to start with."""

from ._failure import TaskFailure
from ._stores import Store, checked_store
from ._support import Call
from .combinators import Layer, cached, gated_by, when, with_backoff, with_breaker, with_timeout
from .layers import classifier, confidence_gate, llm, signals

RETRY_BAR, FAIL_BAR = 0.7, 0.9


def retries_remain(failure: TaskFailure) -> bool:
    return failure.try_number <= failure.max_tries


def default_ladder(llm_conn_id: str | None = None, *, store: Store | None = None) -> Layer:
    """Decide from the exception's evidence, then from its wording, then ask the LLM if one is given.

    The LLM's cache and breaker are kept in `store`, which is `LocalStore()` unless given.

    >>> default_ladder()
    with_backoff(signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9)))
    """
    offline = signals() | gated_by(classifier(), confidence_gate(RETRY_BAR, fail=FAIL_BAR))
    if llm_conn_id is None:
        checked_store(store)
        return with_backoff(offline)
    model = cached(with_breaker(with_timeout(llm(llm_conn_id), 30), store=store), store=store)
    ladder = with_backoff(offline | when(retries_remain, model))
    vars(ladder)["_built_by"] = Call(default_ladder, llm_conn_id, store=store)  # retries_remain is private
    return ladder
