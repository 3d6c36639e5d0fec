"""The one-line test of a policy."""

import copy
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

from ..combinators import Layer, TaskFailure
from ..combinators._arguments import Duration, duration
from ..combinators._layer import Liftable
from ..combinators._text import clip
from ..layers import DEFAULT_CATEGORIES
from ..layers._classifier import Classifier
from . import _failures
from ._behaviours import Behaviour, answers, errs, hangs, model_behaviours
from ._failures import ODD_TEXTS, PLANTED_SECRET, chained, instance, planted, snapshot
from ._hints import hints
from ._models import Scripted, remote_models
from ._run import Run, as_layer, run
from ._search import search

_TELLTALE = 8  # this much of the planted secret counts as a leak: a cut can hide it from the masker


class Case(NamedTuple):
    failure: TaskFailure
    behaviours: tuple[Behaviour, ...]


def check_policy(
    policy: Liftable,
    *,
    max_delay: Duration = timedelta(hours=24),
    secrets: Iterable[str] = (),
    failures: st.SearchStrategy[TaskFailure] | None = None,
    examples: int = 200,
) -> None:
    """Raise AssertionError, with a small case and its trace, if the policy can misbehave.

    Whatever the failure, and whatever its models do: no rung crashes, equal inputs give equal decisions, no
    delay exceeds `max_delay`, no secret reaches a prompt or a reason, and a deep copy decides alike.

    `secrets` are planted too, and are not registered with Airflow: your own redactor has to hide them.
    `failures` replaces the failures that are tried.
    """
    __tracebackhide__ = True
    layer, bound = as_layer(policy), duration(max_delay, "max_delay")
    own = [secrets] if isinstance(secrets, str) else list(secrets)
    if not all(isinstance(secret, str) and secret for secret in own):
        raise TypeError("secrets must be non-empty strings")
    try:
        twin = as_layer(copy.deepcopy(policy))
    except Exception as error:
        raise AssertionError(
            f"The policy does not survive a deep copy, which a TaskGroup makes of default_args: {error}"
        ) from error

    def problem_in(case: Case) -> AssertionError | None:
        first, again, copied = (
            run(Scripted(p, case.behaviours, {}), case.failure) for p in (layer, layer, twin)
        )
        headlines = _broken(first, again, copied, bound), _leaks(first, layer, own)
        return next((first.problem(headline) for some in headlines for headline in some), None)

    models = remote_models(layer)
    tables = [dict(model.categories) for model in models if isinstance(model, Classifier)]
    categories = list(dict.fromkeys(name for table in (*tables, DEFAULT_CATEGORIES) for name in table))
    scripts = st.tuples(*[model_behaviours(categories)] * max(len(models), 1))
    source = _failures.failures() if failures is None else failures
    if own:
        source |= st.builds(_holding, source, st.sampled_from(own))
    chosen = _chosen(layer, categories, own) if failures is None else ()
    if problem := search(problem_in, st.builds(Case, source, scripts), examples, chosen):
        raise problem


def _broken(first: Run, again: Run, copied: Run, bound: timedelta) -> Iterator[str]:
    if crash := first.crash() or again.crash():
        yield crash
    if first.decision != again.decision:
        yield f"Equal inputs gave different decisions: {first.decision}, then {again.decision}"
    if first.decision != copied.decision:
        yield f"A deep copy, or a third call, decided differently: {first.decision}, then {copied.decision}"
    if first.decision and first.decision.delay and first.decision.delay > bound:
        yield f"A delay of {first.decision.delay} exceeds the bound of {bound}; cap it, or pass max_delay"


def _leaks(outcome: Run, layer: Layer, own: list[str]) -> Iterator[str]:
    pieces = [PLANTED_SECRET[i : i + _TELLTALE] for i in range(len(PLANTED_SECRET) - _TELLTALE + 1)]

    def leak(text: str) -> str | None:
        start = next((i for piece in (*pieces, *own) if (i := text.lower().find(piece.lower())) >= 0), None)
        return None if start is None else repr(clip(text[max(start - 60, 0) :], 140))

    for call in outcome.record.calls:
        redactors = call.failure._redactors
        opted_out = redactors and not any(one.builtin or one.function for one in redactors)
        if not opted_out and (shown := leak(call.prompt)):
            above = " >> ".join(map(repr, redactors)) or "only the default redactor"
            yield f"A secret reached the prompt of {call.model._label}, beneath {above}: {shown}"
    reason = outcome.record.unmasked_reason or layer._reason(outcome.trace)
    if shown := leak(reason or "") or leak(getattr(outcome.decision, "reason", None) or ""):
        yield f"A secret reached the reason, which Airflow stores as it is: {shown}"


def _holding(failure: TaskFailure, secret: str) -> TaskFailure:
    error = planted(failure._as_exception(), secret)
    return snapshot(error, failure.try_number, failure.max_tries, failure.map_index, failure.context)


def _chosen(layer: Layer, categories: list[str], own: list[str]) -> Iterator[Case]:
    """Cases that need no shrinking, plainest first: each sample, and each branch that the ladder names."""
    from ._samples import SAMPLES

    words, classes = hints(layer)
    makers = [make for some in SAMPLES.values() for make in some]
    texts = [*words, *(f"{word} 7" for word in words), *ODD_TEXTS]
    unsampled = [cls for cls in classes if not any(type(make()) is cls for make in makers)]

    def errors() -> Iterator[BaseException]:
        yield from (make() for make in makers)
        yield from map(RuntimeError, texts)
        # An SDK's class lacks its attributes when built from a message, so it is tried only if it takes one.
        yield from (instance(cls, "boom") for cls in unsampled if _takes_a_message(cls))

    down = (errs(),)
    yield from (Case(snapshot(error), down) for error in errors())
    for tries in ((4, 3), (30, 32)):
        yield from (Case(snapshot(error, *tries), down) for error in errors())
    for secret in (PLANTED_SECRET, *own):
        yield Case(snapshot(RuntimeError(secret)), down)
        yield Case(snapshot(chained(RuntimeError("boom"), RuntimeError(secret), as_cause=True)), down)
        yield from (Case(snapshot(planted(error, secret)), down) for error in errors())
    replies = (answers(name, confidence=sure) for name, sure in product(categories, (None, 0.1, 1.0)))
    for behaviour in (hangs(), *replies):
        yield from (
            Case(snapshot(RuntimeError("boom")), script) for script in ((behaviour,), (*down, behaviour))
        )


def _takes_a_message(cls: type[BaseException]) -> bool:
    try:
        cls("boom")
    except Exception:
        return False
    return True
