"""What the combinators that use a store have in common."""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import field, replace
from functools import cache, cached_property
from typing import ClassVar

from .._edges.local_store import LocalStore
from .._failure import TaskFailure
from .._layer import Wrapper, log
from .._spelling import Code, call
from .._text import tidy
from .._trace import Outcome, Trace
from .identity import identity
from .session import Session, StoreLost
from .store import Store

Ask = Callable[[], Trace]

_ASIDES = ("when(", "LocalStore(", "RedisStore(")


class Shared(Wrapper):
    _counts_calls: ClassVar[bool] = False

    store: Store | None = field(kw_only=True)

    @abstractmethod
    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Trace:
        """Decide with the store's help. If that raises `StoreLost`, the layer's own answer stands."""

    def _explain(self, failure: TaskFailure) -> Trace:
        store = failure._rehearsal.store if failure._rehearsal else self.store or LocalStore()
        enclosing = next((session for session in failure._sessions if session.store == store), None)
        session = enclosing or Session(store, failure._deadline)
        metered = failure._metered or self._counts_calls
        below = replace(failure, _sessions=(*failure._sessions, session), _metered=metered)
        ask = cache(lambda: self.layer.explain(below))
        try:
            trace = self._share(failure, session, ask)
        except StoreLost:
            trace = self._relay(ask())
        if enclosing or not session.trouble:
            return trace
        trouble = Trace(tidy(repr(store)), "skipped", tidy(session.trouble))
        log.warning("%s", trouble)
        own = trace.steps or (trace,)
        return replace(trace, steps=(trouble, *own))

    def _key(self, kind: str, *particulars: object) -> str:
        digest = hashlib.sha256(ascii((self._identity, particulars)).encode()).hexdigest()
        return f"{kind}:{digest[:32]}"

    @cached_property
    def _identity(self) -> str:
        return identity(self.layer)

    def _call(self, name: str, inner: str, *args: object, **options: object) -> str:
        return call(name, Code(inner), *args, **options, store=self.store)


def outcomes(trace: Trace) -> Iterator[Outcome]:
    """What became of the rungs. A condition that did not hold, or a store in trouble, is not about them."""
    for step in trace._walk():
        is_aside = step.outcome == "skipped" and step.layer.startswith(_ASIDES)
        if step.outcome == "timed out" or not (step.steps or is_aside):
            yield step.outcome
