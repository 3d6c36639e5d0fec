"""The ladder to start with."""

from .combinators import Layer, TaskFailure, abstain, when, with_backoff, with_timeout
from .layers import llm, signals


def retries_remain(failure: TaskFailure) -> bool:
    return failure.try_number <= failure.max_tries


def default_ladder(llm_conn_id: str | None = None) -> Layer:
    """Decide from the exception's own evidence, then ask the LLM if one is given. It needs no key.

    >>> default_ladder()
    with_backoff(signals())
    """
    model = abstain if llm_conn_id is None else when(retries_remain, with_timeout(llm(llm_conn_id), 30))
    return with_backoff(signals() | model)
