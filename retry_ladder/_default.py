"""The ladder to start with."""

from ._knowledge import RETRY_THRESHOLD
from ._stores.store import Store, checked_store
from ._task_failure import TaskFailure
from .combinators import Layer, gated_by, governed, keep_schedule, needs_proof, with_early_try
from .layers import classifier, confidence_gate, fail_on_history, signals, with_variable_rules

FAIL_THRESHOLD = 0.9  # for a ladder that acts on the classifier's FAIL with no proof
_MODEL_SECONDS, _WITH_WAITING_SECONDS = 30, 35  # the second includes waiting for another task's answer


def retries_remain(failure: TaskFailure) -> bool:
    return failure.try_number <= failure.max_tries


def _without_harm(rungs: Layer) -> Layer:
    on_proof = with_early_try(keep_schedule(needs_proof(rungs) | fail_on_history()))
    return governed(with_variable_rules(on_proof))


def default_ladder(
    llm_conn_id: str | None = None, *, store: Store | None = None, include_output: bool = False
) -> Layer:
    """Keep the task's own schedule, and end the task only on proof that retries cannot help.

    That is an error which the same code cannot pass, or one on which its last run used up its retries.
    The rules in the Variable `retry_ladder_rules` come first, and the Variable `retry_ladder` can put it all
    in shadow or switch it off.

    An LLM, if one is given, is asked about what the offline rungs leave. Its word alone fails no task. Its
    cache and breaker are kept in `store`, which is `LocalStore()` unless given. The job's output is always
    read offline, and is sent to the LLM only with `include_output`.
    """
    offline = signals() | gated_by(classifier(), confidence_gate(RETRY_THRESHOLD))
    if llm_conn_id is None:
        checked_store(store)
        return _without_harm(offline)
    from .combinators import cached, when, with_breaker, with_timeout
    from .layers import llm

    asked = with_timeout(llm(llm_conn_id, include_output=include_output), _MODEL_SECONDS)
    model = with_timeout(cached(with_breaker(asked, store=store), store=store), _WITH_WAITING_SECONDS)
    return _without_harm(offline | when(retries_remain, model))
