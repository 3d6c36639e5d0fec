"""What an adapter makes of an error that only says that a job elsewhere failed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from .._failure import Error
from .parsed_error import ParsedError


@dataclass(frozen=True, kw_only=True)
class FailedJob:
    """What an adapter returns for its operator's error, whose own words are then not judged.

    `error` is what the platform said: a text, or one for each part that failed. Without it, the cause is
    looked for in the task's output and in `output`, lines that the job printed.

    >>> def ledger(error):
    ...     if error.exception_type == "LedgerJobFailed":
    ...         return FailedJob(error=error.message.partition("reason: ")[2])
    """

    error: str | Sequence[str] = ()
    output: str = ""
    exit_code: int | None = None

    # Errors that are read already, as where the platform's own word settles the category.
    _parsed: tuple[ParsedError, ...] = field(default=(), repr=False)
    # Given the task's output: errors that the operator only logged, and left out of its message.
    _logged: Callable[[str], tuple[ParsedError, ...]] | None = field(default=None, repr=False)
    # Given the task's output: the job's lines, where they stand among the operator's.
    _own_lines: Callable[[str], str] = field(default=str, repr=False)
    _is_cut_short: bool = field(default=False, repr=False)  # the rest may have told of an eviction
    # What the error that was being handled is to this one. An operator's clean-up often hides the cause so.
    _behind: Literal["context", "cause", "unrelated"] = field(default="context", repr=False)
    _http_status: int | None = field(default=None, repr=False)
    _summary: str | None = field(default=None, repr=False)  # the message without its dump, command or SQL
    _operator: str | None = field(default=None, repr=False)  # for a log that does not name it

    def __post_init__(self) -> None:
        texts = (self.error,) if isinstance(self.error, str) else self.error
        if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
            raise TypeError("error must be a string, or a list of strings")
        if not isinstance(self.output, str):
            raise TypeError(f"output must be a string, not {type(self.output).__name__}")
        if isinstance(self.exit_code, bool) or not isinstance(self.exit_code, int | None):
            raise TypeError(f"exit_code must be a whole number, not {type(self.exit_code).__name__}")
        object.__setattr__(self, "error", tuple(filter(str.strip, texts)))


Adapter: TypeAlias = Callable[[Error], FailedJob | None]
