"""From a model's view of each error to one category for the failure."""

from collections.abc import Mapping
from typing import NamedTuple

from ..._failure import MOST_READ, Error, cause_text, must_not_fail, root_causes, wrappers_of
from .._categories import ErrorCategory
from .weights import Weights


class Guess(NamedTuple):
    confidence: float  # that the category's action is the right one
    category: str


def chain_text(errors: tuple[Error, ...], root: int) -> str:
    """A root cause, then what wraps it."""
    return "\n".join(cause_text(errors[position]) for position in (root, *wrappers_of(errors, root)))


def guess(weights: Weights, categories: Mapping[str, ErrorCategory], errors: tuple[Error, ...]) -> Guess:
    """One chain of causes is enough to retry. To fail, every chain has to agree, and no wrapper object."""
    read = errors[:MOST_READ]
    chains = {root: weights.probabilities(chain_text(read, root)) for root in root_causes(read)}

    def best(odds: Mapping[str, float], retry: bool) -> Guess:
        names = [name for name, category in categories.items() if category.retry == retry and name in odds]
        return Guess(sum(odds[name] for name in names), max(names, key=odds.__getitem__, default=""))

    own = [odds for root, odds in chains.items() if not read[root]._place.only_handled]
    wrapping = {position for root in chains for position in wrappers_of(read, root)}
    objections = (best(weights.probabilities(cause_text(read[i])), retry=True) for i in wrapping)
    ceilings = [
        *(best(odds, retry=False).confidence for odds in chains.values()),
        *(1 - objection.confidence for objection in objections if objection.confidence > 0.5),
        float(len(errors) <= MOST_READ and not any(map(must_not_fail, read))),
        float(any(error.message.strip() for error in read)),
    ]
    to_fail = best(own[0], retry=False)._replace(confidence=min(ceilings))
    return max(to_fail, *(best(odds, retry=True) for odds in own))
