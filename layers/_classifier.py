"""A model that only names the kind of failure; the author's table does the rest."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from .._support import Call, Frozen
from .._task_failure import TaskFailure
from ..combinators import Abstention, Cause, Decision, Facts, Layer, longest
from ._categories import DEFAULT_CATEGORIES, ErrorCategory, answer_for, checked_categories

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class OfflineClassifier(Frozen, Layer):
    categories: tuple[tuple[str, ErrorCategory], ...]
    path: str | None  # of a model that a team trained

    def _decide(self, failure: TaskFailure) -> Decision | Abstention:
        from .._failure.quotes import with_quote  # a task that succeeds needs none of these
        from .._knowledge.model import load_weights
        from .._knowledge.model.telling import telling_words

        table, weights, assessment = dict(self.categories), load_weights(self.path), failure._assessment
        verdict = assessment.by_model(weights, {name: category.retry for name, category in table.items()})
        if verdict is None:
            return Abstention(Cause.NO_MATCH, "the text does not say what went wrong")
        name, root = verdict.category, verdict.position
        answer = answer_for(name, table[name], round(verdict.confidence, 3))
        if isinstance(answer, Abstention):
            return answer
        if failure._recovers_by_retry and not answer.should_retry:
            return Abstention(Cause.NO_MATCH, failure._recovers_by_retry)
        text = assessment.chain_text(root, with_names=weights.reads_names)
        words = " ".join(f'"{word}"' for word in telling_words(weights, text, name))
        reason = f"{answer.reason}{words and f', from the words {words}'}"
        return replace(answer, reason=with_quote(reason, assessment.errors[root]))

    def _facts(self) -> Facts:
        return Facts(longest(category.delay for _, category in self.categories), ())

    def _call(self) -> Call:
        known = _known(self.path)
        changed = {name: entry for name, entry in self.categories if entry != known.get(name)}
        return Call(classifier, model=self.path, categories=changed or None)

    def _brief_call(self) -> Call:
        return Call(classifier, model=self.path)


def _known(path: str | None) -> Mapping[str, ErrorCategory]:
    if path is None:
        return DEFAULT_CATEGORIES
    from .._knowledge.model import load_weights

    actions = load_weights(path).own_actions
    own = {name: ErrorCategory("Learned from examples.", retry) for name, retry in actions}
    return {**DEFAULT_CATEGORIES, **own}


def _offline(changes: Mapping[str, ErrorCategory] | None, path: str | None) -> Layer:
    known = _known(path)
    table = checked_categories({**known, **changes} if isinstance(changes, Mapping) else changes or known)
    if unknown := [name for name in table if name not in known]:
        raise ValueError(
            f"the {'trained' if path else 'built-in'} classifier knows only {', '.join(known)}. For "
            f"{', '.join(map(repr, unknown))}, use a remote model, as in classifier('conn_id', "
            "categories=...), or pass one that you trained yourself, with `retry-ladder train`, as model="
        )
    return OfflineClassifier(tuple(table.items()), path)


def _trained_model(model: object) -> str | None:
    """Its path, if that is what this is. A pydantic-ai name reads `provider:name`."""
    if not isinstance(model, str):
        return os.path.abspath(model) if isinstance(model, os.PathLike) else None
    looks_like_one = ":" not in model and ("/" in model or model.endswith((".bin", ".model")))
    return os.path.abspath(model) if looks_like_one or os.path.isfile(model) else None


def classifier(
    conn_id: str | None = None,
    model_id: str | None = None,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    categories: Mapping[str, ErrorCategory] | None = None,
    instructions: str | None = None,
    include_traceback: bool = False,
    include_output: bool = False,
) -> Layer:
    """Have a model pick one of `categories`. With no connection or model, the built-in one does, offline.

    So does a model from `retry-ladder train`, whose path is given as `model`.

    Of remote models, decision models report a confidence and text models do not. Where none stands above
    a remote one, it applies `redactor()`, `truncator()` and a 30-second timeout itself.

    >>> classifier()(TaskFailure.from_text("RuntimeError: the server is busy")).unwrap().category
    'transient'
    """
    path = _trained_model(model)
    if conn_id is None and (model is None or path):
        if model_id is not None or instructions is not None or include_traceback or include_output:
            raise TypeError(
                "model_id, instructions, include_traceback and include_output are for a remote model; "
                "pass an Airflow connection ID or model= too"
            )
        return _offline(categories, path)
    if path or isinstance(model, os.PathLike):
        raise TypeError("a trained model runs offline, so it does not go with a connection ID")
    from ._models import Classifier

    table = tuple(checked_categories(categories).items())
    return Classifier(
        conn_id, model_id, model, instructions, include_traceback, table, include_output=include_output
    )
