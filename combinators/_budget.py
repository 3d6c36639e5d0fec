"""A limit on how often a rung is asked."""

from datetime import timedelta
from typing import Any

from ._arguments import Duration, positive_duration, positive_int
from ._failure import TaskFailure
from ._layer import Layer, Liftable
from ._lift import lift
from ._sharing.session import Session
from ._sharing.shared import Ask, Shared
from ._sharing.store import Store, Write, checked_store
from ._spelling import seconds
from ._trace import Trace


class Budget(Shared):
    _counts_calls = True

    calls: int
    per: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Trace:
        if session.update(self._key("budget", self.calls, self.per), self._spend):
            return self._relay(ask())
        return self._abstain("skipped", f"the budget of {self.calls} in {seconds(self.per)}s is spent")

    def _spend(self, times: Any, now: float) -> tuple[bool, Write | None]:
        period = self.per.total_seconds()
        kept = times if isinstance(times, list) else []  # a damaged entry is as good as none
        recent = [moment for moment in kept if isinstance(moment, int | float) and moment > now - period]
        return (True, Write([*recent, now], period)) if len(recent) < self.calls else (False, None)

    def _spell(self, inner: str) -> str:
        return self._call("with_budget", inner, self.calls, seconds(self.per))


def with_budget(layer: Liftable, calls: int, per: Duration, store: Store | None = None) -> Layer:
    """Ask the layer at most `calls` times in any period of `per`, and skip it otherwise."""
    checked = positive_int(calls, "calls"), positive_duration(per, "per")
    return Budget(lift(layer), *checked, store=checked_store(store))
