"""From a model's view of each error to one category for the failure."""

from collections.abc import Mapping
from typing import NamedTuple

from ...combinators._reading.error import Error
from .._categories import ErrorCategory
from .._chains import MOST_READ, root_causes, wrappers
from .._gist import gist, is_beyond_blame
from .weights import Weights


class Guess(NamedTuple):
    confidence: float  # that the category's action is the right one
    category: str


def chain_text(errors: tuple[Error, ...], root: int) -> str:
    """A root cause, then what wraps it."""
    return "\n".join(gist(errors[position]) for position in (root, *wrappers(errors, root)))


def guess(weights: Weights, categories: Mapping[str, ErrorCategory], errors: tuple[Error, ...]) -> Guess:
    """One chain of causes is enough to retry. To fail, every chain has to agree, and no wrapper object."""
    read = errors[:MOST_READ]
    chains = {root: weights.probabilities(chain_text(read, root)) for root in root_causes(read)}

    def best(odds: Mapping[str, float], retry: bool) -> Guess:
        names = [name for name, category in categories.items() if category.retry == retry and name in odds]
        return Guess(sum(odds[name] for name in names), max(names, key=odds.__getitem__, default=""))

    own = [odds for root, odds in chains.items() if not read[root]._place.only_handled]
    wrapping = {position for root in chains for position in wrappers(read, root)}
    objections = (best(weights.probabilities(gist(read[position])), retry=True) for position in wrapping)
    ceilings = [
        *(best(odds, retry=False).confidence for odds in chains.values()),
        *(1 - objection.confidence for objection in objections if objection.confidence > 0.5),
        float(len(errors) <= MOST_READ and not any(map(is_beyond_blame, read))),
        float(any(error.message.strip() for error in read)),
    ]
    to_fail = best(own[0], retry=False)._replace(confidence=min(ceilings))
    return max(to_fail, *(best(odds, retry=True) for odds in own))
