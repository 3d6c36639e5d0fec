"""The ladder to start with."""

from .combinators import Layer, TaskFailure, abstain, gated_by, when, with_backoff, with_timeout
from .layers import classifier, confidence_gate, llm, signals


def retries_remain(failure: TaskFailure) -> bool:
    return failure.try_number <= failure.max_tries


def default_ladder(llm_conn_id: str | None = None) -> Layer:
    """Decide from the exception's evidence, then from its wording, then ask the LLM if one is given.

    >>> default_ladder()
    with_backoff(signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9)))
    """
    offline = signals() | gated_by(classifier(), confidence_gate(0.7, fail=0.9))
    model = abstain if llm_conn_id is None else when(retries_remain, with_timeout(llm(llm_conn_id), 30))
    return with_backoff(offline | model)
