"""Skipping a rung that keeps failing."""

from datetime import timedelta
from typing import Any

from ._arguments import Duration, positive_duration, positive_int
from ._failure import TaskFailure
from ._layer import Layer, Liftable
from ._lift import lift
from ._sharing.session import Session
from ._sharing.shared import Ask, Shared, outcomes
from ._sharing.store import Store, Write, checked_store
from ._spelling import seconds
from ._trace import Trace

_MEMORY_SECONDS = 3600  # beyond the cooldown; errors further apart than this are not one outage


class Breaker(Shared):
    _counts_calls = True

    failures: int
    cooldown: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Trace:
        key = self._key("breaker", self.failures, self.cooldown)

        def ask_and_count() -> Trace:
            met = set(outcomes(step := ask()))
            if not step.decision and met & {"crashed", "timed out"}:
                session.update(key, self._one_more)
            elif step.decision or "skipped" not in met:  # an unsure answer is still an answer
                session.update(key, lambda entry, now: (None, entry and Write(None)))
            return self._relay(step)

        state = session.update(key, self._state)
        if state == "closed":
            return ask_and_count()
        if state == "due a probe":
            with session.lease(f"{key}:probing") as is_mine:
                if is_mine and session.update(key, self._state) != "open":
                    return ask_and_count()
        return self._abstain("skipped", f"the breaker is open after {self.failures} errors in a row")

    def _state(self, entry: Any, now: float) -> tuple[str, None]:
        errors, last = _read(entry)
        if errors < self.failures:
            return "closed", None
        return "open" if now < last + self.cooldown.total_seconds() else "due a probe", None

    def _one_more(self, entry: Any, now: float) -> tuple[None, Write]:
        errors = 1 + _read(entry)[0]
        return None, Write({"errors": errors, "last": now}, self.cooldown.total_seconds() + _MEMORY_SECONDS)

    def _spell(self, inner: str) -> str:
        failures = None if self.failures == 3 else self.failures
        cooldown = None if seconds(self.cooldown) == 60 else seconds(self.cooldown)
        return self._call("with_breaker", inner, failures=failures, cooldown=cooldown)


def _read(entry: object) -> tuple[int, float]:
    """The errors in a row, and the time of the last. A damaged entry is as good as none."""
    match entry:
        case {"errors": int(errors), "last": float(last) | int(last)}:
            return errors, last
    return 0, 0


def with_breaker(
    layer: Liftable, failures: int = 3, cooldown: Duration = 60, store: Store | None = None
) -> Layer:
    """After `failures` errors or timeouts in a row, skip the layer. Every `cooldown`, one call probes it."""
    checked = positive_int(failures, "failures"), positive_duration(cooldown, "cooldown")
    return Breaker(lift(layer), *checked, store=checked_store(store))
