"""A limit on how often a rung is asked."""

from datetime import timedelta

from .._stores.session import Session
from .._stores.store import Store, Write, checked_store
from .._support import Duration, builds, positive_duration, positive_int, seconds
from .._task_failure import TaskFailure
from ._decision import Answer
from ._layer import Layer, Liftable
from ._lift import lift
from ._shared import Ask, Shared
from ._trace import Abstention, Cause


class Budget(Shared):
    calls: int
    per: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Answer | Abstention:
        if session.update("budget", self._digest(self.calls, self.per), self._spend):
            return ask().decision
        return Abstention(Cause.BUDGET_SPENT, f"the budget of {self.calls} in {seconds(self.per)}s is spent")

    def _spend(self, times: list[float] | None, now: float) -> tuple[bool, Write | None]:
        period = self.per.total_seconds()
        recent = [moment for moment in times or () if moment > now - period]
        return (True, Write([*recent, now], period)) if len(recent) < self.calls else (False, None)


@builds(Budget)
def with_budget(layer: Liftable, calls: int, per: Duration, store: Store | None = None) -> Layer:
    """Ask the layer at most `calls` times in any period of `per`, and skip it otherwise."""
    checked = positive_int(calls, "calls"), positive_duration(per, "per")
    return Budget(lift(layer), *checked, store=checked_store(store))
