"""Skipping a rung that keeps failing."""

from datetime import timedelta
from functools import partial
from typing import Any

from .._stores import Session, Store, Write, checked_store, digest, identity
from .._support import Duration, builds, positive_duration, positive_int
from .._task_failure import TaskFailure
from ._decision import Answer
from ._layer import Layer, Liftable
from ._lift import lift
from ._shared import Ask, Shared
from ._trace import ANSWERS, OUTAGES, Abstention, Cause, Kind, Trace

_MEMORY_SECONDS = 3600  # beyond the cooldown; errors further apart than this are not one outage


class Breaker(Shared):
    failures: int
    cooldown: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Answer | Abstention:
        key = self._digest(self.failures, self.cooldown)

        def ask_and_count() -> Answer:
            session.update("breaker", key, partial(self._count, step := ask()))
            return step.decision

        state = session.update("breaker", key, self._state)
        if state == "closed":
            return ask_and_count()
        if state == "due a probe":
            with session.lease(f"{key}:probing") as is_mine:
                if is_mine and session.update("breaker", key, self._state) != "open":
                    return ask_and_count()
        return Abstention(Cause.BREAKER_OPEN, f"the breaker is open after {self.failures} errors in a row")

    def _state(self, entry: Any, now: float) -> tuple[str, None]:
        if entry is None or entry["errors"] < self.failures:
            return "closed", None
        return "open" if now < entry["last"] + self.cooldown.total_seconds() else "due a probe", None

    def _count(self, step: Trace, entry: Any, now: float) -> tuple[None, Write | None]:
        """A model's decision, or the failed rung's answer, ends a run of errors. A fallback's does not."""
        steps = step._walk()
        if step.decision and step._decider()._kind is Kind.MODEL:
            return None, entry and Write(None)
        if failed := [inner for inner in steps if inner._cause in OUTAGES]:  # the last is the innermost
            counted = {"errors": entry["errors"] + 1 if entry else 1, "last": now, "rung": _rung(failed[-1])}
            return None, Write(counted, self.cooldown.total_seconds() + _MEMORY_SECONDS)
        answered = (_rung(inner) for inner in steps if inner._cause in ANSWERS)
        return None, Write(None) if entry and entry.get("rung", _rung(step)) in answered else None


def _rung(step: Trace) -> str:
    return digest(identity(step._maker(), exact=False))


@builds(Breaker)
def with_breaker(
    layer: Liftable, failures: int = 3, cooldown: Duration = 60, store: Store | None = None
) -> Layer:
    """After `failures` errors or timeouts in a row, skip the layer. Every `cooldown`, one call probes it."""
    checked = positive_int(failures, "failures"), positive_duration(cooldown, "cooldown")
    return Breaker(lift(layer), *checked, store=checked_store(store))
