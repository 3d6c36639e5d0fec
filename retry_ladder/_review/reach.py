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


def unreachable(ladder: Layer) -> Iterator[str]:
    for part in ladder._walk():
        if isinstance(part, OrElse):
            yield from _among_rungs(part.rungs)
        elif isinstance(part, Rules):
            for earlier, later in combinations(part.rules, 2):
                if (
                    earlier.match_subclasses and _cover(types_of(earlier), types_of(later))
                ) or earlier == later:
                    yield (
                        f"{constructor(later)} can never be reached: {constructor(earlier)} matches first. "
                        "Put the narrower rule above the broader."
                    )


def _among_rungs(rungs: tuple[Layer, ...]) -> Iterator[str]:
    claims: list[Claim] = []
    for position, rung in enumerate(rungs):
        wanted = _needs(rung)
        if claim := next((claim for claim in claims if _cover(claim.types, wanted)), None):
            yield f"{rung._label} can never be reached: {claim.rung._label} decides first. Move it up."
        elif rung in rungs[:position] and not longest_wait(rung):  # a model that failed may answer next time
            yield f"{rung._label} can never be reached to any effect: the same rung stands above it."
        claims += _claims(rung)


def _claims(layer: Layer) -> list[Claim]:
    match layer:
        case Always():
            return [Claim(layer, (BaseException,))]
        case OnError(matching=None, exit_codes=()):
            return [Claim(layer, layer.types)]
        case Rules():
            # A rule sees only the outermost error, so only a catch-all leaves nothing for later rungs.
            if all(rule.action.value != "default" for rule in layer.rules):
                return [
                    Claim(layer, (Exception,))
                    for r in layer.rules
                    if r.match_subclasses and _cover(types_of(r), [Exception])
                ]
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
