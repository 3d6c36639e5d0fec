"""Compositions that are legal, but seldom meant."""

from collections.abc import Iterator

from ..combinators import Layer
from ..combinators._gate import Gate, Gated
from ..combinators._lift import Foreign
from ..combinators._or_else import Always, OrElse
from ..combinators._prepare import Prepared
from ..combinators._text import redact_registered_secrets
from ..combinators._timeout import Timeout
from ..layers._fail_on_repeat import FailOnRepeat
from ..layers._llm import LLM
from ..layers._model_layer import ModelLayer
from ..layers._redactor import Redactor
from ..layers._retry_on import OnError
from ..layers._rules import Rules
from ..layers._signals import Signals
from .reach import unreachable
from .waits import longest_wait


def mistakes(ladder: Layer) -> list[str]:
    checks = (unreachable, _uncovered_models, _gates_over_nothing, _floors_inside_timeouts)
    return list(dict.fromkeys(warning for check in checks for warning in check(ladder)))


def _uncovered_models(ladder: Layer) -> Iterator[str]:
    if custom := [redactor for part in ladder._walk() for redactor in _custom_redactors(part)]:
        for model in _models_outside_custom_redactors(ladder):
            yield (
                f"{custom[0]!r} does not cover {model._label}, which gets the text without that function. "
                ">> binds tighter than |: write redactor(fn) >> (a | b), "
                "or give each prebuilt policy redactor=fn."
            )


def _custom_redactors(layer: Layer) -> list[Redactor]:
    stages = layer.preparer._stages if isinstance(layer, Prepared) else ()
    return [
        s for s in stages if isinstance(s, Redactor) and s.function not in (None, redact_registered_secrets)
    ]


def _models_outside_custom_redactors(layer: Layer) -> Iterator[ModelLayer]:
    if isinstance(layer, ModelLayer):
        yield layer
    elif not _custom_redactors(layer):
        for part in layer._parts:
            yield from _models_outside_custom_redactors(part)


def _gates_over_nothing(ladder: Layer) -> Iterator[str]:
    for part in ladder._walk():
        if isinstance(part, Gated) and isinstance(part.gate, Gate):
            for rung in _without_confidence(part.layer):
                yield (
                    f"{rung._label} reports no confidence, so {part.gate!r} vetoes all that it decides. "
                    "Move it outside the gate."
                )


def _without_confidence(layer: Layer) -> Iterator[Layer]:
    if isinstance(layer, LLM | Signals | Foreign | FailOnRepeat | OnError | Rules) or (
        isinstance(layer, Always) and layer.decision.confidence is None
    ):
        yield layer
    elif not isinstance(layer, Gated):  # it has its own warning, or a function that may add a confidence
        for part in layer._parts:
            yield from _without_confidence(part)


def _floors_inside_timeouts(ladder: Layer) -> Iterator[str]:
    for part in ladder._walk():
        if isinstance(part, Timeout):
            for floor in _cut_off(part.layer, part.limit.total_seconds()):
                yield (
                    f"{floor._label} is inside {part._heading}, so a hang above it leaves it no time. "
                    "Write with_timeout(model, limit) | floor."
                )


def _cut_off(layer: Layer, seconds: float) -> Iterator[Layer]:
    """The instant rungs that come after those which can use up the time."""
    for part in layer._parts:
        wait = longest_wait(part, timed=True)
        if seconds <= 0 and (not wait or isinstance(part, Foreign)):
            yield part
        else:
            yield from _cut_off(part, seconds)
        seconds -= wait if isinstance(layer, OrElse) else 0
