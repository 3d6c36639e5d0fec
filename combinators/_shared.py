"""What the combinators that use a store have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import field
from functools import cache, cached_property
from typing import ClassVar, TypeAlias

from .._stores import PATIENCE_SECONDS, LocalStore, Session, Store, StoreLost, digest, identity
from .._task_failure import TaskFailure
from ._decision import Answer
from ._facts import Facts
from ._layer import Wrapper
from ._scope import scope, within
from ._trace import Abstention, Cause, Kind, Trace, traced

Ask: TypeAlias = Callable[[], Trace]


class Shared(Wrapper):
    _counts_calls: ClassVar[bool] = True  # else it keeps answers, where a wrong match costs far more

    store: Store | None = field(kw_only=True)

    @abstractmethod
    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Answer | Abstention:
        """Decide with the store's help. If that raises `StoreLost`, the layer's own answer stands."""

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        outer = scope()
        store = (outer.stand_in and outer.stand_in.store) or self.store or LocalStore()
        enclosing = next((session for session in outer.sessions if session.store == store), None)
        session = enclosing or Session(store, outer.latest)
        is_metered = outer.is_metered or self._counts_calls
        ask = cache(lambda: self.layer.explain(failure))  # at most once, though the store is lost afterwards
        with within(outer._replace(sessions=(*outer.sessions, session), is_metered=is_metered)):
            try:
                answer = self._share(failure, session, ask)
            except StoreLost:
                answer = ask().decision
        if session.trouble and not enclosing:
            trouble = traced(repr(store), Kind.STORE, store, Abstention(Cause.NO_STORE, session.trouble), ())
            outer.steps[session] = lambda: trouble
        return answer

    def _facts(self) -> Facts:
        inner = self.layer._facts()
        is_nested = isinstance(self.layer, Shared) and self.layer.store == self.store  # it is counted there
        return inner._replace(longest_wait=inner.longest_wait + PATIENCE_SECONDS * (not is_nested), claims=())

    def _digest(self, *particulars: object) -> str:
        return digest((self._configuration, particulars))

    @cached_property
    def _configuration(self) -> str:
        """Read once, so that a function that counts its calls stays the same function."""
        return identity(self.layer, exact=not self._counts_calls)
