"""Compositions that are legal, but seldom meant."""

import sys
from collections.abc import Iterator

from .._installed import installed
from .._redaction import redact_registered_secrets
from ..combinators import Foreign, Kind, Layer
from ..combinators._gated_by import Gate, Gated
from ..combinators._prepare import Prepared
from ..combinators._shared import Shared
from ..combinators._with_timeout import Timeout
from ..layers._models import ModelLayer
from ..layers._redactor import Redactor
from ..layers._variable_rules.parsing import Rules
from .class_names import wrong_class_names, wrong_names
from .shadowing import shadowed_rules, shadowed_rungs


def mistakes(ladder: Layer) -> list[str]:
    warnings = [*installed().problems, *wrong_class_names(ladder), *_uncovered_models(ladder)]
    for check in (shadowed_rungs, shadowed_rules, _gate_over_nothing, _fallbacks_cut_off, _unshared):
        warnings += (warning for part in ladder._walk() for warning in check(part))
    return list(dict.fromkeys(warnings))


def mistakes_in_rules(rules: Rules) -> list[str]:
    dotted = (name for rule in rules.numbered.values() for name in rule.types or () if "." in name)
    return [*rules.problems, *wrong_names(dotted)]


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
    built_in = (None, redact_registered_secrets)
    return [stage for stage in stages if isinstance(stage, Redactor) and stage.function not in built_in]


def _models_outside_custom_redactors(layer: Layer) -> Iterator[ModelLayer]:
    if isinstance(layer, ModelLayer):
        yield layer
    elif not _custom_redactors(layer):
        for part in layer._parts:
            yield from _models_outside_custom_redactors(part)


def _gate_over_nothing(part: Layer) -> Iterator[str]:
    if isinstance(part, Gated) and isinstance(part.gate, Gate):
        for rung in part.layer._facts().without_confidence:
            problem = f"{rung._label} reports no confidence, so {part.gate!r} vetoes all that it decides."
            yield f"{problem} Move it outside the gate."


def _fallbacks_cut_off(part: Layer) -> Iterator[str]:
    if isinstance(part, Timeout):
        seconds = part.limit.total_seconds()
        effect = "a hang above it leaves it no time. Write with_timeout(model, limit) | fallback."
    elif isinstance(part, Shared) and part._counts_calls:
        seconds = sys.float_info.min
        effect = "it is skipped too. Move it outside."
    else:
        return
    for fallback in _after_a_wait(part.layer, seconds):
        yield f"{fallback._label} is inside {part._heading}, so {effect}"


def _after_a_wait(layer: Layer, seconds: float) -> Iterator[Layer]:
    """The instant rungs that come after those which can use up the time."""
    for part in layer._parts:
        wait = part._facts().longest_timed_wait
        if seconds <= 0 and (not wait or isinstance(part, Foreign)):
            yield part
        else:
            yield from _after_a_wait(part, seconds)
        seconds -= wait


def _unshared(part: Layer) -> Iterator[str]:
    if isinstance(part, Shared) and part._shares_nothing:
        yield (
            f"{part._label} shares nothing between tasks: it holds a function or an object that "
            "another process cannot recognise. Put it directly around the model."
        )
    elif isinstance(part, Shared) and not part._counts_calls and (own := _for_one_try(part)):
        yield f"{part._label} keeps nothing, as the answer of {own._heading} is for one try alone."


def _for_one_try(layer: Layer) -> Layer | None:
    return next((part for part in layer._walk() if part._kind is Kind.TASK_STATE), None)
