"""The classifier that ships in the package, and needs no network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from ..combinators import TaskFailure, Trace
from ..combinators._frozen import Frozen
from ..combinators._spelling import call
from ._categories import DEFAULT_CATEGORIES, ErrorCategory, checked_categories
from ._categorizer import Categorizer

if TYPE_CHECKING:
    from ._offline.weights import Weights


class OfflineClassifier(Frozen, Categorizer):
    categories: tuple[tuple[str, ErrorCategory], ...]
    path: str | None = None  # of a model that a team trained

    @classmethod
    def changing(cls, categories: Mapping[str, ErrorCategory] | None, path: str | None) -> Self:
        known = _known(path)
        table = checked_categories(
            {**known, **categories} if isinstance(categories, Mapping) else categories or known
        )
        if unknown := [name for name in table if name not in known]:
            raise ValueError(
                f"the {'trained' if path else 'built-in'} classifier knows only {', '.join(known)}. For "
                f"{', '.join(map(repr, unknown))}, use a remote model, as in classifier('conn_id', "
                "categories=...), or pass one that you trained yourself, with `retry-ladder train`, as model="
            )
        return cls(tuple(table.items()), path)

    def _explain(self, failure: TaskFailure) -> Trace:
        from ._offline.guess import guess  # most tasks never fail, and should not pay to load it

        confidence, name = guess(_weights(self.path), dict(self.categories), failure._errors)
        if confidence < 0.5:
            return self._abstain("no match", "the text does not say what went wrong")
        return self._answer(name, round(confidence, 3))

    @property
    def _label(self) -> str:
        return call("classifier", model=self.path)

    def __repr__(self) -> str:
        known = _known(self.path)
        changed = {name: entry for name, entry in self.categories if entry != known.get(name)}
        return call("classifier", model=self.path, categories=changed or None)


def _known(path: str | None) -> Mapping[str, ErrorCategory]:
    return _weights(path).categories() if path else DEFAULT_CATEGORIES


def _weights(path: str | None) -> Weights:
    from ._offline import weights

    return weights.load(path) if path else weights.built_in()
