"""How long a ladder can hold a worker, and how long a delay it can ask for."""

import math

from ..combinators import Layer
from ..combinators._backoff import Backoff
from ..combinators._cached import LONGEST_WAIT, Cached
from ..combinators._failure import DEFAULT_DELAY_CAP
from ..combinators._gate import Gate, Gated
from ..combinators._lift import Foreign, Lifted
from ..combinators._or_else import Always
from ..combinators._shadow import Shadow
from ..combinators._sharing.shared import Shared
from ..combinators._sharing.store import PATIENCE_SECONDS
from ..combinators._timeout import Timeout
from ..layers._categorizer import Categorizer
from ..layers._fail_on_repeat import LONGEST_WAIT as STATE_WAIT
from ..layers._fail_on_repeat import FailOnRepeat
from ..layers._model_layer import DEFAULT_TIMEOUT, ModelLayer
from ..layers._retry_on import OnError
from ..layers._rules import Rules
from ..layers._signals import Signals


def longest_wait(layer: Layer, timed: bool = False) -> float:
    """In seconds. Beneath a timeout, a model or the author's own code may use all of it."""
    match layer:
        case Timeout():
            return min(layer.limit.total_seconds(), longest_wait(layer.layer, timed=True))
        case ModelLayer():
            return math.inf if timed else DEFAULT_TIMEOUT.total_seconds()
        case Lifted() | Foreign():
            return math.inf if timed else 0
        case FailOnRepeat():
            return STATE_WAIT.total_seconds()
        case Shared():
            waiting = LONGEST_WAIT.total_seconds() if isinstance(layer, Cached) else 0
            is_nested = isinstance(layer.layer, Shared) and layer.layer.store == layer.store  # counted there
            return waiting + (0 if is_nested else PATIENCE_SECONDS) + longest_wait(layer.layer, timed)
    return sum(longest_wait(part, timed) for part in layer._parts)


def untimed(layer: Layer) -> list[Layer]:
    """The author's own rungs that no timeout covers."""
    if isinstance(layer, Lifted | Foreign):
        return [layer]
    return [] if isinstance(layer, Timeout) else [rung for part in layer._parts for rung in untimed(part)]


def longest_delay(layer: Layer) -> float:
    """In seconds: 0 if it always keeps the task's own, and infinite if only the author's code knows."""
    match layer:
        case Shadow():
            return 0
        case Backoff():
            return layer.cap.total_seconds()
        case Lifted() | Foreign():
            return math.inf
        case Gated() if not isinstance(layer.gate, Gate):
            return math.inf
        case Always() | OnError():
            delays = [layer.decision.delay]
        case Rules():
            delays = [rule.retry_delay for rule in layer.rules]
        case Categorizer():
            delays = [category.delay for _, category in layer.categories]
        case ModelLayer() | Signals():
            return DEFAULT_DELAY_CAP.total_seconds()
        case _:
            return max(map(longest_delay, layer._parts), default=0)
    return max((delay.total_seconds() for delay in delays if delay), default=0)
