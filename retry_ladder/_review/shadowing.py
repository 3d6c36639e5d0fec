"""Rungs and rules that an earlier one in the same chain leaves nothing to decide."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from .._airflow import action_name
from .._failure import ExceptionType, covers
from .._support import spell
from ..combinators import Always, Layer, rungs_of
from ..layers._models import ModelLayer
from ..layers._retry_on import OnError
from ..layers._rules import Rules, types_of


def shadowed_rules(part: Layer) -> Iterator[str]:
    for earlier, later in combinations(part.rules if isinstance(part, Rules) else (), 2):
        if earlier == later or (earlier.match_subclasses and covers(types_of(earlier), types_of(later))):
            problem = f"{spell(later)} can never be reached: {spell(earlier)} matches first."
            yield f"{problem} Put the narrower rule above the broader."


def shadowed_rungs(part: Layer) -> Iterator[str]:
    rungs = rungs_of(part)
    for position, rung in enumerate(rungs):
        above = rungs[:position]
        if broader := next((earlier for earlier in above if _shadows(earlier, rung)), None):
            yield f"{rung._label} can never be reached: {broader._label} decides first. Move it up."
        elif rung in above and not any(isinstance(inner, ModelLayer) for inner in rung._walk()):
            # A model may answer the second time.
            yield f"{rung._label} can never be reached to any effect: the same rung stands above it."


def _shadows(earlier: Layer, later: Layer) -> bool:
    if isinstance(earlier, Always):
        return True
    if isinstance(earlier, Rules):  # they see only the outermost error
        decides = all(action_name(rule) != "default" for rule in earlier.rules)
        types = [cls for rule in earlier.rules if decides and rule.match_subclasses for cls in types_of(rule)]
        sees_as_much = isinstance(later, Rules)
    elif isinstance(earlier, OnError) and _narrowing(earlier) in (None, _narrowing(later)):
        types = list(earlier.types or [BaseException])
        sees_as_much = _sees_handled(earlier) or not _sees_handled(later)
    else:
        return False
    is_catch_all = not _narrowing(earlier) and covers(types, [Exception])
    return (sees_as_much or is_catch_all) and covers(types, _decided_types(later))


def _narrowing(rung: Layer) -> tuple[object, ...] | None:
    if not isinstance(rung, OnError):
        return None
    conditions = rung.matching, rung.exit_codes, rung.output, rung.operators
    return conditions if any(conditions) else None


def _sees_handled(rung: Layer) -> bool:
    """Whether it may decide by an error that was only being handled."""
    if isinstance(rung, OnError):
        return rung.decision.should_retry and rung.handled
    return not isinstance(rung, Rules)


def _decided_types(rung: Layer) -> list[ExceptionType]:
    if isinstance(rung, Rules):
        return [cls for rule in rung.rules for cls in types_of(rule)]
    if isinstance(rung, OnError) and (rung.types or rung.exit_codes):
        return list(rung.types or [BaseException])  # SystemExit has an exit code
    return [Exception]
