"""The short forms of a rule, which also look behind the outermost exception."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Protocol, TypeAlias, cast

from returns.maybe import Nothing

from .._airflow import own_delays, reschedules
from .._failure import Error, ExceptionType, checked_type, is_a
from .._failure.quotes import quoted
from .._redaction import redact
from .._support import Call, Duration, Frozen, duration, seconds
from .._task_failure import TaskFailure
from ..combinators import Answer, Decision, Facts, Layer, longest, with_its_context


class _Searcher(Protocol):
    def search(self, text: str, /) -> re.Match[str] | None: ...


class OnError(Frozen, Layer):
    decision: Decision
    types: tuple[ExceptionType, ...]
    matching: _Searcher | None
    exit_codes: tuple[int, ...]
    output: _Searcher | None = None
    operators: tuple[str, ...] = ()
    handled: bool = True
    delays: tuple[timedelta, ...] = ()  # one for each retry, if they differ

    def _decide(self, failure: TaskFailure) -> Answer:
        if self.operators and not {failure.operator, *failure._operator_bases} & {*self.operators}:
            return Nothing
        error = next(filter(self._matches, self._candidates(failure._errors)), None)
        output = failure._any_output
        printed = self.output.search(output) if self.output and output else None
        if error is None or (self.output and not printed):
            return Nothing
        reason = f"matched {error.exception_type}" + f" behind {failure.exception_type}" * (
            error is not failure
        )
        reason += f" from {failure.operator}" if self.operators else ""
        reason += f", in: {_line(self.output, output)}" if self.output else ""
        return replace(self.decision, reason=reason, delay=self._delay(failure))

    def _candidates(self, errors: Sequence[Error]) -> Sequence[Error]:
        """An error that the task had caught is evidence enough to retry, but not to fail."""
        if not self.decision.should_retry:
            return [error for error in errors if not error.was_handled]
        return errors if self.handled else [error for error in errors if _ended_the_try(error, errors)]

    def _delay(self, failure: TaskFailure) -> timedelta | None:
        if not self.delays:
            return self.decision.delay
        context = with_its_context(failure).context
        first = own.first_try(failure.max_tries) if (own := own_delays(context)) else 1
        earlier = max(failure.try_number - first, 0) + reschedules(context)
        return self.delays[min(earlier, len(self.delays) - 1)]

    def _matches(self, error: Error) -> bool:
        return (
            (not self.types or any(is_a(error, wanted) for wanted in self.types))
            and (not self.exit_codes or error.exit_code in self.exit_codes)
            and (self.matching is None or self.matching.search(error.message) is not None)
        )

    def _facts(self) -> Facts:
        return Facts(longest([self.decision.delay, *self.delays]), (self,))

    def _call(self) -> Call:
        return Call(
            retry_on if self.decision.should_retry else fail_on,
            *self.types,
            delay=list(map(seconds, self.delays)) or seconds(self.decision.delay),
            matching=_as_given(self.matching),
            exit_code=_one_or_all(self.exit_codes),
            output=_as_given(self.output, re.MULTILINE),
            operator=_one_or_all(self.operators),
            handled=None if self.handled else False,
        )


def _line(pattern: _Searcher, output: str) -> str:
    """It is sought again in the redacted output, as a line alone may not show that it holds a secret."""
    found = pattern.search(text := redact(output))
    if found is None:
        return "a line that is withheld"
    return quoted(text[text.rfind("\n", 0, found.start()) + 1 :].lstrip().partition("\n")[0])


def _ended_the_try(error: Error, errors: Sequence[Error]) -> bool:
    """Libraries such as requests wrap an error without `from`, but then they repeat its message."""
    while error.was_handled:
        outer = errors[error._place.parent]
        if error._place.link == "context" and not (error.message and error.message in outer.message):
            return False
        error = outer
    return True


def _as_given(pattern: _Searcher | None, flags: int = 0) -> str | _Searcher | None:
    if isinstance(pattern, re.Pattern) and pattern == re.compile(pattern.pattern, flags):
        return str(pattern.pattern)
    return pattern


def _one_or_all(values: tuple[object, ...]) -> object:
    return values[0] if len(values) == 1 else values or None


def retry_on(
    *types: ExceptionType,
    delay: Duration | Sequence[Duration] | None = None,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
    output: str | re.Pattern[str] | None = None,
    operator: type | str | Iterable[type | str] | None = None,
    handled: bool = True,
) -> Layer:
    """Retry if the exception, a cause or a group member has one of these types, and fits the narrowing.

    `matching` is sought in the message, and `output` in what the job printed, where `^` and `$` match at each
    line. `operator` takes a class or its name, and covers its subclasses. With `handled=False`, an error
    that was only being handled when another was raised does not count. A list of delays has one for each
    retry, and its last one repeats.

    >>> retry_on(OSError, delay=10)(TaskFailure.of(ConnectionResetError())).unwrap().reason
    'matched ConnectionResetError'
    """
    if not isinstance(handled, bool):
        raise TypeError(f"handled must be True or False, not {handled!r}")
    conditions = _conditions(types, matching, exit_code, output, operator)
    if not isinstance(delay, list | tuple):
        return OnError(Decision.retry(cast(Duration | None, delay)), *conditions, handled, ())
    if not delay:
        raise ValueError("delay is an empty list; leave it out to keep the task's own delay")
    delays = tuple(duration(each, "each delay") for each in delay)
    return OnError(Decision.retry(), *conditions, handled, delays)


def fail_on(
    *types: ExceptionType,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
    output: str | re.Pattern[str] | None = None,
    operator: type | str | Iterable[type | str] | None = None,
) -> Layer:
    """Like `retry_on`, but fails the task, and ignores an error that was only being handled."""
    return OnError(Decision.fail(), *_conditions(types, matching, exit_code, output, operator), True, ())


_Pattern: TypeAlias = re.Pattern[str] | None


def _conditions(
    types: tuple[object, ...], matching: object, code: object, output: object, operator: object
) -> tuple[tuple[ExceptionType, ...], _Pattern, tuple[int, ...], _Pattern, tuple[str, ...]]:
    if not types and all(condition is None for condition in (matching, code, output, operator)):
        raise TypeError(
            "name an exception type, matching=, exit_code=, output= or operator=; "
            "for every failure, use always(...)"
        )
    in_message, in_output = _pattern(matching, "matching"), _pattern(output, "output", re.MULTILINE)
    checked = tuple(map(checked_type, types))
    return checked, in_message, _exit_codes(code), in_output, _operators(operator)


def _pattern(given: object, name: str, flags: int = 0) -> re.Pattern[str] | None:
    if given is None or (isinstance(given, re.Pattern) and isinstance(given.pattern, str)):
        return given
    if not isinstance(given, str):
        raise TypeError(f"{name} must be a regular expression over text, not {type(given).__name__}")
    try:
        return re.compile(given, flags)
    except re.error as error:
        raise ValueError(
            f"{name} is not a regular expression ({error}); for plain text use re.escape"
        ) from None


def _operators(operator: object) -> tuple[str, ...]:
    if operator is None:
        return ()
    given = tuple(operator) if isinstance(operator, list | tuple | set | frozenset) else (operator,)
    names = [each.__name__ if isinstance(each, type) else each for each in given]
    if not names or not all(isinstance(name, str) and name.replace(".", "").isidentifier() for name in names):
        raise TypeError(
            "operator must be an operator's class or its name, such as 'BashOperator', or several"
        )
    return tuple(sorted({name.rpartition(".")[2] for name in names}))


def _exit_codes(exit_code: object) -> tuple[int, ...]:
    if exit_code is None:
        return ()
    codes = tuple(exit_code) if isinstance(exit_code, Iterable) else (exit_code,)
    if not codes or not all(isinstance(code, int) and not isinstance(code, bool) for code in codes):
        raise TypeError(f"exit_code must be a whole number or several of them, not {exit_code!r}")
    return tuple(sorted(set(map(int, codes))))
