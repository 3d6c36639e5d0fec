"""One exception as a plain record, and the walk that lists those behind a failure."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

# "context" is an error that was only being handled when its parent was raised.
Link: TypeAlias = Literal["raised", "cause", "context", "member"]
Node = TypeVar("Node")

MOST_ERRORS = 1000
UNCLEAR = "unclear"  # as a category: could go either way, and so overrules weaker evidence


class Place(NamedTuple):
    """Where an error hangs in its failure."""

    link: Link = "raised"
    parent: int = -1  # a position in TaskFailure._errors
    only_handled: bool = False  # reached through some __context__


class Evidence(NamedTuple):
    http_status: int | None = None
    retry_after: timedelta | None = None
    exit_code: int | None = None


_OUTERMOST, _NO_EVIDENCE = Place(), Evidence()


@dataclass(frozen=True, kw_only=True)
class Error:
    """One of a failure's errors."""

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

    @property
    def was_handled(self) -> bool:
        """Whether the task had caught it, or got past it, when another error ended the try."""
        return self._place.only_handled

    @property
    def _text(self) -> str:
        return self.message

    @property
    def _class(self) -> type[BaseException] | None:
        """For pasted text, only a class that is already loaded: text must never cause an import."""
        if self._live_class:
            return self._live_class
        module = sys.modules.get(self.module or "builtins")
        found = vars(module).get(self.exception_type) if module else None
        return found if isinstance(found, type) and issubclass(found, BaseException) else None

    def _fields(self) -> dict[str, Any]:
        """Those that every error has."""
        return {name: getattr(self, name) for name in Error.__dataclass_fields__}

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
