"""One exception as a plain record, and the walk that lists those behind a failure."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from typing import Literal, TypeAlias, TypeVar

# "context" is an error that was only being handled when its parent was raised.
Link: TypeAlias = Literal["cause", "context", "member"]
Node = TypeVar("Node")

MOST_ERRORS = 1000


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
    _parent: int = field(default=-1, repr=False)  # its position in TaskFailure._errors
    _only_handled: bool = field(default=False, repr=False)  # reached through some __context__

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
        stand_in = cls.__new__(cls)
        stand_in.args = (self.message,)
        return stand_in


def walk(
    root: Node, links: Callable[[Node], Iterable[tuple[Link, Node]]]
) -> Iterator[tuple[Node, int, bool]]:
    """Each error once, outermost first, with its parent's position and whether it was only being handled."""
    found, seen = [(root, -1, False)], {id(root)}
    for position, (node, parent, handled) in enumerate(found):
        yield node, parent, handled
        unseen = ((link, child) for link, child in links(node) if id(child) not in seen)
        for link, child in islice(unseen, MOST_ERRORS - len(found)):
            seen.add(id(child))
            found.append((child, position, handled or link == "context"))
