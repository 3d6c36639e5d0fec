"""Rungs that an earlier one leaves nothing to decide."""

from collections.abc import Iterator
from itertools import combinations

from .._failure import covers
from .._support import spell
from ..combinators import Claim, Layer
from ..layers import Rules, types_of


def unreachable(ladder: Layer) -> Iterator[str]:
    yield from _shadowed(ladder, [])
    for part in ladder._walk():
        for earlier, later in combinations(part.rules if isinstance(part, Rules) else (), 2):
            if earlier == later or (earlier.match_subclasses and covers(types_of(earlier), types_of(later))):
                problem = f"{spell(later)} can never be reached: {spell(earlier)} matches first."
                yield f"{problem} Put the narrower rule above the broader."


def _shadowed(layer: Layer, above: list[Claim]) -> Iterator[str]:
    claims = list(above)
    for position, part in enumerate(layer._parts):
        facts = part._facts()
        applicable = (claim for claim in claims if claim.narrowing in (None, facts.narrowing))
        if claim := next((claim for claim in applicable if covers(claim.types, facts.decides)), None):
            yield f"{part._label} can never be reached: {claim.rung._label} decides first. Move it up."
        elif part in layer._parts[:position] and not facts.longest_wait:  # a model may answer the next time
            yield f"{part._label} can never be reached to any effect: the same rung stands above it."
        else:
            yield from _shadowed(part, claims)
        claims += facts.claims
