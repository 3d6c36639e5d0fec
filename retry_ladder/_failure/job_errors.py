"""What stands in a failure for a job that ran elsewhere: the operator's error, and the job's own."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .error import Error

# How it is known that an error ended the job. The last two are read from the job's output.
Source: TypeAlias = Literal["reported", "last word", "guessed"]
# Where an error stands that the job printed and did not get past, beside the one that ended it.
Nearby: TypeAlias = Literal["earlier", "later"]


@dataclass(frozen=True, kw_only=True)
class WrapperError(Error):
    """An error that only says that a job failed. It has its exit code, and no words to judge."""

    original: Error
    summary: str  # its message, without any dump, command or SQL


@dataclass(frozen=True, kw_only=True)
class JobError(Error):
    """An error that was found behind a wrapper."""

    quote: str  # not yet redacted
    category: str | None  # where the platform's own word settles it
    source: Source
    is_tentative: bool = False  # its category holds only if it is not known to be transient
    nearby: Nearby | None = None  # it is idle, unless it is the kind of trouble that explains a failure
