"""Rungs that an earlier one leaves nothing to decide."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from ..combinators import Decision, Layer, TaskFailure
from ..combinators._backoff import Backoff
from ..combinators._gate import Gate, Gated
from ..combinators._or_else import Always, OrElse
from ..combinators._prepare import Prepared
from ..combinators._spelling import constructor
from ..combinators._timeout import Timeout
from ..layers._matching import ExceptionType, is_a
from ..layers._retry_on import OnError
from ..layers._rules import Rules, types_of
from ..policies import _Prebuilt
from .waits import longest_wait


class Claim(NamedTuple):
    """A rung that decides every failure of these types."""

    rung: Layer
    types: tuple[ExceptionType, ...]
    narrowing: object = None  # only for rungs that are narrowed in the same way


def unreachable(ladder: Layer) -> Iterator[str]:
    yield from _shadowed(ladder, [])
    for part in ladder._walk():
        if isinstance(part, Rules):
            for earlier, later in combinations(part.rules, 2):
                if (
                    earlier.match_subclasses and _cover(types_of(earlier), types_of(later))
                ) or earlier == later:
                    yield (
                        f"{constructor(later)} can never be reached: {constructor(earlier)} matches first. "
                        "Put the narrower rule above the broader."
                    )


def _shadowed(layer: Layer, above: list[Claim]) -> Iterator[str]:
    claims = list(above)
    for position, part in enumerate(layer._parts):
        applicable = (claim for claim in claims if claim.narrowing in (None, _narrowing(part)))
        if claim := next((claim for claim in applicable if _cover(claim.types, _needs(part))), None):
            yield f"{part._label} can never be reached: {claim.rung._label} decides first. Move it up."
        elif part in layer._parts[:position] and not longest_wait(part):  # a model may answer the next time
            yield f"{part._label} can never be reached to any effect: the same rung stands above it."
        else:
            yield from _shadowed(part, claims)
        claims += _claims(part)


def _narrowing(layer: Layer) -> object:
    if isinstance(layer, OnError) and (layer.matching or layer.exit_codes):
        return layer.matching, layer.exit_codes
    return "the outermost error" if isinstance(layer, Rules) else None


def _claims(layer: Layer) -> list[Claim]:
    match layer:
        case Always():
            return [Claim(layer, (BaseException,))]
        case OnError():
            return [Claim(layer, layer.types or (BaseException,), _narrowing(layer))]
        case Rules() if all(rule.action.value != "default" for rule in layer.rules):
            types = tuple(
                wanted for rule in layer.rules if rule.match_subclasses for wanted in types_of(rule)
            )
            return [Claim(layer, types, None if _cover(types, [Exception]) else _narrowing(layer))]
        case Gated(layer=Always(decision=Decision() as decision)) if isinstance(layer.gate, Gate):
            return _claims(layer.layer) if layer.gate(decision) else []
        case OrElse() | Backoff() | Prepared() | _Prebuilt():
            return [claim for part in layer._parts for claim in _claims(part)]
        case Timeout() if longest_wait(layer.layer, timed=True) < layer.limit.total_seconds():
            return _claims(layer.layer)
    return []


def _needs(layer: Layer) -> list[ExceptionType]:
    """The types that it can decide. The few that are not Exceptions count only if it names them."""
    match layer:
        case OnError():
            return list(layer.types) or [BaseException if layer.exit_codes else Exception]
        case Rules():
            return [wanted for rule in layer.rules for wanted in types_of(rule)]
    return [wanted for part in layer._parts for wanted in _needs(part)] or [Exception]


def _cover(broad: Sequence[ExceptionType], narrow: list[ExceptionType]) -> bool:
    def within(inner: ExceptionType, outer: ExceptionType) -> bool:
        if isinstance(inner, str):
            return inner == outer or is_a(TaskFailure.from_text(f"{inner}: message"), outer)
        return is_a(TaskFailure(exception_type=inner.__name__, message="", _live_class=inner), outer)

    return bool(narrow) and all(any(within(inner, outer) for outer in broad) for inner in narrow)
