"""A limit on how often a layer retries a task."""

from collections.abc import Mapping

from .._stores import digest
from .._support import Call, lookup, whole_number
from .._task_failure import TaskFailure
from ._decision import Answer, past_limit
from ._early_try import without_early_try
from ._layer import Layer, Liftable
from ._lift import lift
from ._remembering import Remembering, memory, recall
from ._scope import scope


class AtMost(Remembering):
    retries: int
    per_category: tuple[tuple[str, int], ...]

    def _decide(self, failure: TaskFailure) -> Answer:
        decision = self.layer(failure).value_or(None)
        if decision is None or not decision.should_retry:
            return decision
        # An early try would either go past the count, or use it up before the task's own delay is over.
        decision, limits = without_early_try(decision), dict(self.per_category)
        category = decision.category if decision.category in limits else None
        name = f"retries.{digest((self._identity(), category))}"
        used = last["count"] if (last := recall(name, count=int)) else 0
        if used >= (limit := limits[category] if category else self.retries):
            return past_limit(
                decision, f"its limit of {limit} {'retry' if limit == 1 else 'retries'} is used up"
            )
        memory().note(name, count=used + 1)
        return decision

    def _identity(self) -> tuple[str, object]:
        """The same on every try. Limits around lambdas print alike, so their places tell them apart."""
        spelled, ladder = repr(self), scope().ladder or self
        alike = [part for part in ladder._walk() if isinstance(part, AtMost) and repr(part) == spelled]
        places = [place for place, part in enumerate(alike) if part is self]
        # One that is hidden in a user's function has only its place in the source.
        return spelled, places[:1] or [
            lookup(function, "__code__.co_firstlineno") for function in self._facts().mentions
        ]

    def _call(self) -> Call:
        return Call(at_most, self.layer, self.retries, per_category=dict(self.per_category) or None)


def at_most(layer: Liftable, retries: int, per_category: Mapping[str, int] | None = None) -> Layer:
    """Let the layer retry a task instance that often, in a row or not. One more is a FAIL.

    Each category in `per_category` has a count of its own, and the others share `retries`.
    """
    limits = {} if per_category is None else per_category
    if not (isinstance(limits, Mapping) and all(isinstance(name, str) and name for name in limits)):
        raise TypeError("per_category must map the names of categories to counts, as {'rate_limit': 10} does")
    checked = ((name, whole_number(limits[name], f"per_category[{name!r}]")) for name in sorted(limits))
    return AtMost(lift(layer), whole_number(retries, "retries"), tuple(checked))
