"""The commonest errors that a policy left undecided, each with Python that would match it."""

import builtins
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from .._redaction import redact_line
from .patterns import has_words, pattern_for
from .root_cause import RootCause

_ENOUGH_TO_FAIL = 3  # futile failures, with no recovery
_COMMONEST = 10
_MOST_COMPARED = 200  # of the commonest kinds, in case they get the same rule


class Undecided(NamedTuple):
    """Look-alike failures."""

    cause: RootCause
    outcomes: Counter[bool | None]


def commonest(undecided: Iterable[Undecided]) -> list[dict[str, Any]]:
    """Those that would get the same rule are counted as one."""
    ranked = sorted(undecided, key=lambda alike: -alike.outcomes.total())
    recovered = [alike.cause.line for alike in ranked if alike.outcomes[True]]
    merged: dict[object, Undecided] = {}
    for cause, outcomes in ranked[:_MOST_COMPARED]:
        key = _conditions(cause) or (cause.exception_type, _pattern(cause))
        merged.setdefault(key, Undecided(cause, Counter())).outcomes.update(outcomes)
    return [
        {
            "error": alike.cause.headline(),
            "count": alike.outcomes.total(),
            "recovered": alike.outcomes[True],
            "never_recovered": alike.outcomes[False],
            "rule": _rule_for(alike, recovered),
        }
        for alike in sorted(merged.values(), key=lambda alike: -alike.outcomes.total())[:_COMMONEST]
    ]


def _rule_for(alike: Undecided, recovered: list[str]) -> str:
    """It fails only on several futile failures, and if it matches none of the `recovered` lines."""
    cause, outcomes = alike
    if conditions := _conditions(cause):
        is_futile = outcomes[False] >= _ENOUGH_TO_FAIL and not outcomes[True]
        fails = is_futile and not any(map(re.compile(_pattern(cause)).search, recovered))
        return f"{'fail_on' if fails else 'retry_on'}({conditions})"
    if cause.found_in != "matching" or cause.operator or cause.exception_type == "AirflowException":
        return ""
    # The class is all there is to go by, and too little to fail on.
    name = redact_line(cause.exception_type)
    return f"when(lambda f: {name!r} in [e.exception_type for e in (f, *f.causes)], always(Decision.retry()))"


def _conditions(cause: RootCause) -> str:
    """As a rule's arguments. Empty if the cause has no words to match."""
    pattern = _pattern(cause)
    if cause.found_in is None or not has_words(pattern):
        return ""
    cls = getattr(builtins, cause.exception_type, None)
    is_built_in = isinstance(cls, type) and issubclass(cls, BaseException) and cause.found_in == "matching"
    by_operator = f"operator={cause.operator!r}, " if (cause.operator or "").isidentifier() else ""
    return f"{f'{cause.exception_type}, ' * is_built_in}{by_operator}{cause.found_in}={pattern!r}"


def _pattern(cause: RootCause) -> str:
    return pattern_for(redact_line(cause.message).split(), cause.line)
