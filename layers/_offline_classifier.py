"""The classifier that ships in the package, and needs no network."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from ..combinators import TaskFailure, Trace
from ..combinators._spelling import call
from ._categories import DEFAULT_CATEGORIES, ErrorCategory, checked_categories
from ._categorizer import Categorizer

if TYPE_CHECKING:
    from ._offline.weights import Weights


@dataclass(frozen=True, repr=False)
class OfflineClassifier(Categorizer):
    categories: tuple[tuple[str, ErrorCategory], ...]

    @classmethod
    def changing(cls, categories: Mapping[str, ErrorCategory] | None) -> Self:
        merged = {**DEFAULT_CATEGORIES, **categories} if isinstance(categories, Mapping) else categories
        table = checked_categories(merged)
        if unknown := [name for name in table if name not in DEFAULT_CATEGORIES]:
            raise ValueError(
                f"the built-in classifier knows only {', '.join(DEFAULT_CATEGORIES)}. For "
                f"{', '.join(map(repr, unknown))}, use a remote model, as in classifier('conn_id', "
                "categories=...), or pass one that you trained yourself as model="
            )
        return cls(tuple(table.items()))

    def _explain(self, failure: TaskFailure) -> Trace:
        from ._offline.guess import guess  # most tasks never fail, and should not pay to load it

        confidence, name = guess(self._weights(), dict(self.categories), failure._errors)
        if confidence < 0.5:
            return self._abstain("no match", "the text does not say what went wrong")
        return self._answer(name, round(confidence, 3))

    def _weights(self) -> Weights:
        from ._offline.weights import built_in

        return built_in()

    @property
    def _label(self) -> str:
        return "classifier()"

    def __repr__(self) -> str:
        changed = {name: entry for name, entry in self.categories if entry != DEFAULT_CATEGORIES[name]}
        return call("classifier", categories=changed or None)
