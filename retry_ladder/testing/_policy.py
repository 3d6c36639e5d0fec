"""The one-line test of a policy."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from itertools import chain
from typing import Any

from hypothesis import strategies as st

from .._redaction import clip
from .._support import Duration, duration
from .._task_failure import TaskFailure
from ..combinators import Layer, Liftable
from ..layers import DEFAULT_CATEGORIES
from ..layers._models import Classifier
from ..layers._redactor import Redactor
from . import _failures
from ._behaviours import model_behaviours
from ._cases import Case, chosen_cases
from ._failures import PLANTED_SECRET, planted, snapshot
from ._hints import hints
from ._models import remote_models, scripted
from ._run import Evaluation, as_failure, as_layer, run
from ._search import search

_TELLTALE = 8  # this much of the planted secret counts as a leak: a cut can hide it from the masker


def check_policy(
    policy: Liftable,
    *,
    max_delay: Duration = timedelta(hours=24),
    secrets: Iterable[str] = (),
    retries: int | None = None,
    context: Mapping[str, Any] | None = None,
    failures: st.SearchStrategy[TaskFailure] | None = None,
    examples: int = 200,
) -> None:
    """Raise AssertionError, with a small case and its trace, if the policy can misbehave.

    Whatever the failure, and whatever its models do: no rung crashes, equal inputs give equal decisions, no
    delay exceeds `max_delay`, no secret reaches a prompt or a reason, and a deep copy decides alike.

    `secrets` are planted too, and are not registered with Airflow: your own redactor has to hide them.
    `retries` bounds the try number, and `context` adds to the task's. `failures` replaces all that are tried.
    """
    __tracebackhide__ = True
    layer, bound = as_layer(policy), duration(max_delay, "max_delay")
    own = [secrets] if isinstance(secrets, str) else list(secrets)
    if not all(isinstance(secret, str) and secret for secret in own):
        raise TypeError("secrets must be non-empty strings")
    try:
        twin = as_layer(copy.deepcopy(policy))
    except Exception as error:
        headline = "The policy does not survive a deep copy, which a TaskGroup makes of default_args"
        raise AssertionError(f"{headline}: {error}") from error

    def problem_in(case: Case) -> AssertionError | None:
        def once(subject: Layer) -> Evaluation:
            return run(scripted(subject, *case.behaviours), case.failure, is_live=True)

        first, again = once(layer), once(layer)
        copied = first if twin is layer else once(twin)  # a ladder's copy is itself
        headlines = chain(_broken(first, again, copied, bound), _leaks(first, layer, own))
        return next(map(first.problem, headlines), None)

    models = remote_models(layer)
    tables = [dict(model.categories) for model in models if isinstance(model, Classifier)]
    categories = list(dict.fromkeys(name for table in (*tables, DEFAULT_CATEGORIES) for name in table))
    scripts = st.tuples(*[model_behaviours(categories)] * max(len(models), 1))
    if failures is None:
        source = _failures.failures(max_tries=retries, context=context, earlier_runs=True)
    else:
        source = failures.map(as_failure)
    if own:
        source |= st.builds(_holding, source, st.sampled_from(own))
    chosen = chosen_cases(hints(layer), categories, own, retries, context) if failures is None else ()
    if problem := search(problem_in, st.builds(Case, source, scripts), examples, chosen):
        raise problem


def _broken(first: Evaluation, again: Evaluation, copied: Evaluation, bound: timedelta) -> Iterator[str]:
    if crash := first.crash() or again.crash():
        _, error = (first.observed.crashes or again.observed.crashes)[0]
        hint = "\nIf it reads a part of Airflow's context that the kit lacks, pass context={...}."
        yield crash + hint if isinstance(error, KeyError) or "Namespace" in crash else crash
    if first.decision != again.decision:
        yield f"Equal inputs gave different decisions: {first.decision}, then {again.decision}"
    if first.decision != copied.decision:
        yield f"A deep copy, or a third call, decided differently: {first.decision}, then {copied.decision}"
    if first.decision and first.decision.delay and first.decision.delay > bound:
        yield f"A delay of {first.decision.delay} exceeds the bound of {bound}; cap it, or pass max_delay"


def _leaks(outcome: Evaluation, layer: Layer, own: list[str]) -> Iterator[str]:
    sizes = {PLANTED_SECRET: _TELLTALE} | {secret: len(secret) - len(secret) // 4 for secret in own}
    pieces = [secret[i : i + size] for secret, size in sizes.items() for i in range(len(secret) - size + 1)]

    def leak(text: str) -> str | None:
        start = next((i for piece in pieces if (i := text.lower().find(piece.lower())) >= 0), None)
        return None if start is None else repr(clip(text[max(start - 60, 0) :], 140))

    for call in outcome.observed.calls:
        rules = call.preparation.rules if call.preparation else ()
        opted_out = rules and not any(rule.builtin or rule.function for rule in rules)
        if not opted_out and (shown := leak(call.prompt)):
            above = " >> ".join(repr(Redactor(*rule)) for rule in rules) or "only the default redactor"
            yield f"A secret reached the prompt of {call.model._label}, beneath {above}: {shown}"
    reason = outcome.observed.unmasked_reason or layer._reason(outcome.trace)
    if shown := leak(reason or "") or leak(getattr(outcome.decision, "reason", None) or ""):
        yield f"A secret reached the reason: {shown}"


def _holding(failure: TaskFailure, secret: str) -> TaskFailure:
    error = planted(failure._as_exception(), secret)
    return snapshot(error, failure.try_number, failure.max_tries, failure.map_index, failure.context)
