"""A rule to paste, for look-alike errors that a policy left undecided."""

import builtins
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate, dropwhile, pairwise, takewhile
from typing import Literal, Self

from .._failure import root_positions
from .._failure.job_errors import JobError, WrapperError
from .._reading.adapters import job_behind
from .._redaction import redact_line
from .._task_failure import TaskFailure

_ENOUGH_TO_FAIL = 3  # futile failures, with no recovery, before a rule to fail is suggested
_COMMONEST = 10
_MOST_COMPARED = 200  # of the commonest kinds, in case they get the same rule
_LONGEST_LINE = 500
_EXIT_CODE = re.compile(r"(?i)\b(?:exit(?:ed)?|return)(?: with)?(?: (?:code|status))? ?[:=]? ?-?\d+\W*$")


@dataclass
class Undecided:
    """Look-alike failures, by their cause."""

    exception_type: str
    message: str  # redacted
    first_line: str  # as it was, only to try patterns on
    found_in: Literal["matching", "output"] | None  # None if no cause is in sight
    operator: str | None = None  # only for a cause behind a wrapper
    outcomes: Counter[bool | None] = field(default_factory=Counter)

    @classmethod
    def like(cls, failure: TaskFailure, operator: str | None) -> Self:
        errors = failure._diagnosis
        roots = (errors[at] for at in root_positions(errors))
        cause = next((root for root in roots if not root._place.only_handled), failure)
        if isinstance(cause, JobError):
            line = next(filter(None, map(str.strip, cause.message.splitlines())), "")[:_LONGEST_LINE]
            if line and line in (failure.output or failure._output):
                return cls(failure.exception_type, redact_line(line), line, "output", operator)
            if line and any(line in error.message for error in failure._errors):
                return cls(failure.exception_type, redact_line(line), line, "matching", operator)
        is_behind = (
            isinstance(cause, JobError | WrapperError) or job_behind(cause, failure._all_adapters) is not None
        )
        said = failure if is_behind else cause
        line = said.message.strip().partition("\n")[0][:_LONGEST_LINE]
        # Every failure of a job ends in its exit code, so a rule on that would be one for all of them.
        is_bare = is_behind or said.exception_type == "SystemExit" or _EXIT_CODE.search(line)
        return cls(said.exception_type, redact_line(said.message), line, None if is_bare else "matching")


def commonest(undecided: Iterable[Undecided]) -> list[tuple[Undecided, str]]:
    """Each with its rule, or with "". Those that would get the same rule are counted as one."""
    ranked = sorted(undecided, key=lambda alike: -alike.outcomes.total())
    recovered = [alike.first_line for alike in ranked if alike.outcomes[True]]
    merged: dict[object, Undecided] = {}
    for alike in ranked[:_MOST_COMPARED]:
        key = _conditions(alike) or (alike.exception_type, _pattern(alike))
        merged.setdefault(key, replace(alike, outcomes=Counter())).outcomes.update(alike.outcomes)
    ranked = sorted(merged.values(), key=lambda alike: -alike.outcomes.total())
    return [(alike, _rule_for(alike, recovered)) for alike in ranked[:_COMMONEST]]


def _rule_for(alike: Undecided, recovered: list[str]) -> str:
    """It fails only on several futile failures, and if it matches none of the `recovered` lines."""
    if conditions := _conditions(alike):
        is_futile = alike.outcomes[False] >= _ENOUGH_TO_FAIL and not alike.outcomes[True]
        fails = is_futile and not any(map(re.compile(_pattern(alike)).search, recovered))
        return f"{'fail_on' if fails else 'retry_on'}({conditions})"
    if alike.found_in != "matching" or alike.operator or alike.exception_type == "AirflowException":
        return ""
    # The class is all there is to go by, and too little to fail on.
    name = redact_line(alike.exception_type)
    return f"when(lambda f: {name!r} in [e.exception_type for e in (f, *f.causes)], always(Decision.retry()))"


def _conditions(alike: Undecided) -> str:
    """As a rule's arguments. Empty if the cause has no words to match."""
    pattern = _pattern(alike)
    if alike.found_in is None or not re.search(r"[^\W\d]{2}", pattern):
        return ""
    cls = getattr(builtins, alike.exception_type, None)
    is_built_in = isinstance(cls, type) and issubclass(cls, BaseException) and alike.found_in == "matching"
    by_operator = f"operator={alike.operator!r}, " if (alike.operator or "").isidentifier() else ""
    return f"{f'{alike.exception_type}, ' * is_built_in}{by_operator}{alike.found_in}={pattern!r}"


def _pattern(alike: Undecided) -> str:
    """As many of the first words as still match, with a wildcard for each that varies."""
    words = alike.message.split()[:20]
    every = (_pattern_for(word, before) for before, word in pairwise(["", *words]))
    parts = dropwhile(lambda part: part == r"\S+", every)  # such as a time
    gap = r"\s+" if re.search(r"\s\s|\t", alike.first_line) else " "
    growing = accumulate(parts, lambda before, part: before + gap + part)
    return max(takewhile(lambda pattern: re.search(pattern, alike.first_line), growing), key=len, default="")


def _pattern_for(word: str, before: str) -> str:
    looks_like_code = re.fullmatch(r"\W*(?:[45]\d\d|[A-Z]+-\d+)\W*|'\w+'", word)
    is_called_code = re.search(r"(?i)code|status|err|state", before) and re.fullmatch(r"\W*\d+\W*", word)
    if looks_like_code or is_called_code:
        return re.escape(word) + (r"\b" if word[-1].isalnum() else "")
    varies = re.search(r"[\d/@=]|\*\*\*|\w\.\w", word) or len(word) > 40
    return r"\S+" if varies else re.escape(word)
