"""The short forms of a rule, which also look behind the outermost exception."""

import re
from collections.abc import Iterable
from dataclasses import replace

from returns.maybe import Nothing

from .._failure import Error, ExceptionType, TaskFailure, checked_type, is_a
from .._support import Call, Duration, Frozen, seconds
from ..combinators import Answer, Claim, Decision, Facts, Layer, longest


class OnError(Frozen, Layer):
    decision: Decision
    types: tuple[ExceptionType, ...]
    matching: re.Pattern[str] | None
    exit_codes: tuple[int, ...]

    def _decide(self, failure: TaskFailure) -> Answer:
        for error in failure._errors:
            if self._matches(error):
                behind = "" if error is failure else f" behind {failure.exception_type}"
                return replace(self.decision, reason=f"matched {error.exception_type}{behind}")
        return Nothing

    def _matches(self, error: Error) -> bool:
        return (
            # An error that the task had caught is evidence enough to retry, but not to fail.
            (self.decision.should_retry or not error._place.only_handled)
            and (not self.types or any(is_a(error, wanted) for wanted in self.types))
            and (not self.exit_codes or error.exit_code in self.exit_codes)
            and (self.matching is None or self.matching.search(error.message) is not None)
        )

    def _facts(self) -> Facts:
        narrowing = (self.matching, self.exit_codes) if self.matching or self.exit_codes else None
        return Facts(
            longest([self.decision.delay]),
            (self,),
            claims=(Claim(self, self.types or (BaseException,), narrowing),),
            decides=self.types or (BaseException if self.exit_codes else Exception,),
            narrowing=narrowing,
            mentions=(self.types, self.matching, self.exit_codes),
        )

    def _call(self) -> Call:
        plain = self.matching and self.matching == re.compile(self.matching.pattern) and self.matching.pattern
        return Call(
            retry_on if self.decision.should_retry else fail_on,
            *self.types,
            delay=seconds(self.decision.delay),
            matching=plain or self.matching,
            exit_code=self.exit_codes[0] if len(self.exit_codes) == 1 else self.exit_codes or None,
        )


def retry_on(
    *types: ExceptionType,
    delay: Duration | None = None,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
) -> Layer:
    """Retry if the exception, a cause or a group member has one of these types, and fits the narrowing.

    >>> retry_on(OSError, delay=10)(TaskFailure.of(ConnectionResetError())).unwrap().reason
    'matched ConnectionResetError'
    """
    return _on(Decision.retry(delay), types, matching, exit_code)


def fail_on(
    *types: ExceptionType,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
) -> Layer:
    """Like `retry_on`, but fails the task, and ignores an error that was only being handled."""
    return _on(Decision.fail(), types, matching, exit_code)


def _on(decision: Decision, types: tuple[object, ...], matching: object, exit_code: object) -> Layer:
    if not types and matching is None and exit_code is None:
        raise TypeError("name an exception type, matching= or exit_code=; for every failure, use always(...)")
    return OnError(decision, tuple(map(checked_type, types)), _pattern(matching), _exit_codes(exit_code))


def _pattern(matching: object) -> re.Pattern[str] | None:
    if matching is None or (isinstance(matching, re.Pattern) and isinstance(matching.pattern, str)):
        return matching
    if not isinstance(matching, str):
        raise TypeError(f"matching must be a regular expression over text, not {type(matching).__name__}")
    try:
        return re.compile(matching)
    except re.error as error:
        raise ValueError(
            f"matching is not a regular expression ({error}); for plain text use re.escape"
        ) from None


def _exit_codes(exit_code: object) -> tuple[int, ...]:
    if exit_code is None:
        return ()
    codes = tuple(exit_code) if isinstance(exit_code, Iterable) else (exit_code,)
    if not codes or not all(isinstance(code, int) and not isinstance(code, bool) for code in codes):
        raise TypeError(f"exit_code must be a whole number or several of them, not {exit_code!r}")
    return tuple(sorted(set(map(int, codes))))
