"""One exception as a plain record, and the walk that lists those behind a failure."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar

from .._support import utc_now
from .evidence import Evidence, printed_evidence

if TYPE_CHECKING:
    from .operators import Job

# "context" is an error that was only being handled when its parent was raised.
Link: TypeAlias = Literal["raised", "cause", "context", "member"]
Node = TypeVar("Node")

MOST_ERRORS = 1000
SEPARATORS: dict[str, Link] = {
    "The above exception was the direct cause of the following exception:": "cause",
    "During handling of the above exception, another exception occurred:": "context",
}


class Place(NamedTuple):
    """Where an error hangs in its failure."""

    link: Link = "raised"
    parent: int = -1  # a position in TaskFailure._errors
    only_handled: bool = False  # reached through some __context__


_OUTERMOST, _NO_EVIDENCE = Place(), Evidence()


@dataclass(frozen=True, kw_only=True)
class Error:
    exception_type: str
    message: str
    module: str = ""  # empty when pasted text gave a bare name
    http_status: int | None = None
    retry_after: timedelta | None = None
    exit_code: int | None = None
    exception: BaseException | None = field(default=None, repr=False, compare=False)

    _live_class: type[BaseException] | None = field(default=None, repr=False)
    _place: Place = field(default=_OUTERMOST, repr=False)
    _output: str = field(default="", repr=False)  # what a failed process printed, if the exception holds it
    _body: str = field(default="", repr=False)  # a response. Only an adapter's finds are sent or logged
    # The text that was last read, and what it gave. What came from an attribute or a caller is not here.
    _printed: tuple[str | None, Evidence] = field(default=(None, _NO_EVIDENCE), repr=False, compare=False)

    def __post_init__(self) -> None:
        """Text is read, after `replace` too. What it gives replaces only what text gave."""
        last_read, before = self._printed
        if last_read == (text := self._text):
            return
        stale = [name for name, value in before._asdict().items() if getattr(self, name) == value]
        status = None if "http_status" in stale else self.http_status
        found = self._evidence(getattr(self, "failed_at", None) or utc_now(), status)
        fresh = {name: value for name in stale if (value := getattr(found, name)) is not None}
        vars(self).update(fresh, _printed=(text, before._replace(**fresh)))

    @property
    def _text(self) -> str:
        return self.message

    def _evidence(self, now: datetime, status: int | None) -> Evidence:
        if self._job:  # the dumps and commands in a wrapper can hold any number
            return Evidence(self._job.http_status, None, self._job.exit_code)
        return printed_evidence(self.exception_type, self.message, now, status)

    @cached_property
    def _job(self) -> Job | None:
        """What it stands for, if it is an operator's wrapper."""
        try:
            from .operators import Raised, job_of  # most tasks never fail, and should not pay to load them
        except OSError:  # the task has no file handle left, and its rules must still work
            return None
        return job_of(Raised(self.exception_type, self.message, self._body))

    @property
    def _class(self) -> type[BaseException] | None:
        """For pasted text, only a class that is already loaded: text must never cause an import."""
        if self._live_class:
            return self._live_class
        module = sys.modules.get(self.module or "builtins")
        found = vars(module).get(self.exception_type) if module else None
        return found if isinstance(found, type) and issubclass(found, BaseException) else None

    def _as_exception(self) -> BaseException:
        """The live exception, or else a stand-in with this class and message."""
        if self.exception is not None:
            return self.exception
        cls = self._class
        if cls is None or issubclass(cls, BaseExceptionGroup):
            cls = type(self.exception_type, (Exception,), {"__module__": self.module or "builtins"})
        elif cls.__str__ not in (BaseException.__str__, OSError.__str__, KeyError.__str__):
            # Its own __str__ would read attributes that only its constructor sets.
            cls = type(cls.__name__, (cls,), {"__module__": cls.__module__, "__str__": BaseException.__str__})
        stand_in = cls.__new__(cls)
        stand_in.args = (self.message,)
        return stand_in


def walk_errors(root: Node, links: Callable[[Node], Iterable[tuple[Link, Node]]]) -> list[tuple[Node, Place]]:
    """Each error once, outermost first."""
    found, seen = [(root, _OUTERMOST)], {id(root)}
    for position, (node, place) in enumerate(found):
        for link, child in links(node):
            if len(found) == MOST_ERRORS:
                return found
            if id(child) not in seen:
                seen.add(id(child))
                found.append((child, Place(link, position, place.only_handled or link == "context")))
    return found
