"""The short forms of a rule, which also look behind the outermost exception."""

import re
from collections.abc import Iterable
from dataclasses import field, replace

from returns.maybe import Nothing

from .._failure import Error, ExceptionType, checked_type, is_a, quoted
from .._redaction import redact
from .._support import NEW, Call, Duration, Frozen, seconds
from .._task_failure import TaskFailure
from ..combinators import Answer, Claim, Decision, Facts, Layer, longest


class OnError(Frozen, Layer):
    decision: Decision
    types: tuple[ExceptionType, ...]
    matching: re.Pattern[str] | None
    exit_codes: tuple[int, ...]
    output: re.Pattern[str] | None = field(default=None, metadata=NEW)
    operators: tuple[str, ...] = field(default=(), metadata=NEW)

    def _decide(self, failure: TaskFailure) -> Answer:
        if self.operators and not {failure.operator, *failure._operator_bases} & {*self.operators}:
            return Nothing
        error = next(filter(self._matches, failure._errors), None)
        output = failure.output or failure._output
        printed = self.output.search(output) if self.output and output else None
        if error is None or (self.output and not printed):
            return Nothing
        reason = f"matched {error.exception_type}" + f" behind {failure.exception_type}" * (
            error is not failure
        )
        reason += f" from {failure.operator}" * bool(self.operators)
        return replace(self.decision, reason=f"{reason}, in: {self._line(printed)}" if printed else reason)

    def _line(self, printed: re.Match[str]) -> str:
        """It is sought again in the redacted output, as a line alone may not show that it holds a secret."""
        found = printed.re.search(text := redact(printed.string))
        if found is None:
            return "a line that is withheld"
        return quoted(text[text.rfind("\n", 0, found.start()) + 1 :].lstrip().partition("\n")[0])

    def _matches(self, error: Error) -> bool:
        return (
            # An error that the task had caught is evidence enough to retry, but not to fail.
            (self.decision.should_retry or not error._place.only_handled)
            and (not self.types or any(is_a(error, wanted) for wanted in self.types))
            and (not self.exit_codes or error.exit_code in self.exit_codes)
            and (self.matching is None or self.matching.search(error.message) is not None)
        )

    def _facts(self) -> Facts:
        conditions = (self.matching, self.exit_codes, self.output, self.operators)
        narrowing = conditions if any(conditions) else None
        return Facts(
            longest([self.decision.delay]),
            (self,),
            claims=(Claim(self, self.types or (BaseException,), narrowing),),
            decides=self.types or (BaseException if self.exit_codes else Exception,),
            narrowing=narrowing,
            mentions=(self.types, *conditions),
        )

    def _call(self) -> Call:
        return Call(
            retry_on if self.decision.should_retry else fail_on,
            *self.types,
            delay=seconds(self.decision.delay),
            matching=_as_given(self.matching),
            exit_code=_one_or_all(self.exit_codes),
            output=_as_given(self.output, re.MULTILINE),
            operator=_one_or_all(self.operators),
        )


def _as_given(pattern: re.Pattern[str] | None, flags: int = 0) -> str | re.Pattern[str] | None:
    return pattern.pattern if pattern and pattern == re.compile(pattern.pattern, flags) else pattern


def _one_or_all(values: tuple[object, ...]) -> object:
    return values[0] if len(values) == 1 else values or None


def retry_on(
    *types: ExceptionType,
    delay: Duration | None = None,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
    output: str | re.Pattern[str] | None = None,
    operator: type | str | Iterable[type | str] | None = None,
) -> Layer:
    """Retry if the exception, a cause or a group member has one of these types, and fits the narrowing.

    `matching` is sought in the message, and `output` in what the job printed, where `^` and `$` match at each
    line. `operator` takes a class or its name, and covers its subclasses.

    >>> retry_on(OSError, delay=10)(TaskFailure.of(ConnectionResetError())).unwrap().reason
    'matched ConnectionResetError'
    """
    return _on(Decision.retry(delay), types, matching, exit_code, output, operator)


def fail_on(
    *types: ExceptionType,
    matching: str | re.Pattern[str] | None = None,
    exit_code: int | Iterable[int] | None = None,
    output: str | re.Pattern[str] | None = None,
    operator: type | str | Iterable[type | str] | None = None,
) -> Layer:
    """Like `retry_on`, but fails the task, and ignores an error that was only being handled."""
    return _on(Decision.fail(), types, matching, exit_code, output, operator)


def _on(
    decision: Decision,
    types: tuple[object, ...],
    matching: object,
    code: object,
    output: object,
    operator: object,
) -> Layer:
    if not types and all(condition is None for condition in (matching, code, output, operator)):
        raise TypeError(
            "name an exception type, matching=, exit_code=, output= or operator=; "
            "for every failure, use always(...)"
        )
    in_message, in_output = _pattern(matching, "matching"), _pattern(output, "output", re.MULTILINE)
    checked = tuple(map(checked_type, types))
    return OnError(decision, checked, in_message, _exit_codes(code), in_output, _operators(operator))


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
    names = [one.__name__ if isinstance(one, type) else one for one in given]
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
