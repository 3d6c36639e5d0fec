"""From a model's view of each error to one category for the failure."""

from collections.abc import Mapping
from typing import NamedTuple

from ..._failure import MOST_READ, UNCLEAR, Error, JobError, WrapperError, root_positions, wrappers_of
from ..._knowledge.wording import cause_text, must_not_fail
from .._categories import ErrorCategory
from .weights import Weights


class Guess(NamedTuple):
    confidence: float  # that the category's action is the right one
    category: str
    root: int = 0  # the position of the error that it rests on


def chain_text(errors: tuple[Error, ...], root: int) -> str:
    """A root cause, then what wraps it."""
    chain = (errors[position] for position in (root, *wrappers_of(errors, root)))
    return "\n".join(cause_text(error) for error in chain if not isinstance(error, WrapperError))


def _odds(weights: Weights, error: Error, text: str) -> Mapping[str, float]:
    if isinstance(error, WrapperError):
        return {UNCLEAR: 1}
    return (
        {error.category: 1} if isinstance(error, JobError) and error.category else weights.probabilities(text)
    )


def guess(weights: Weights, categories: Mapping[str, ErrorCategory], errors: tuple[Error, ...]) -> Guess:
    """One retryable chain of causes is enough to retry. To fail, all must be lasting, wrappers too."""
    read = errors[:MOST_READ]
    chains = {root: _odds(weights, read[root], chain_text(read, root)) for root in root_positions(read)}

    def best(odds: Mapping[str, float], retry: bool) -> Guess:
        names = [name for name, category in categories.items() if category.retry == retry and name in odds]
        return Guess(sum(odds[name] for name in names), max(names, key=odds.__getitem__, default=""))

    own = [root for root in chains if not read[root]._place.only_handled]
    wrapping = {position for root in chains for position in wrappers_of(read, root)}
    objections = (best(_odds(weights, read[i], cause_text(read[i])), retry=True) for i in wrapping)
    ceilings = [
        *(best(odds, retry=False).confidence for odds in chains.values()),
        *(1 - objection.confidence for objection in objections if objection.confidence > 0.5),
        float(len(errors) <= MOST_READ and not any(map(must_not_fail, read))),
        float(any(error.message.strip() for error in read)),
    ]
    to_fail = best(chains[own[0]], retry=False)._replace(confidence=min(ceilings), root=own[0])
    return max(to_fail, *(best(chains[root], retry=True)._replace(root=root) for root in own))
