"""A limit on how long a layer retries a task."""

from collections.abc import Callable
from dataclasses import field
from datetime import UTC, datetime, timedelta

from .._airflow import own_delays
from .._failure import TaskFailure
from .._support import Duration, builds, in_words, positive_duration, require_function
from ._decision import Answer, Decision, as_fail
from ._facts import Facts
from ._layer import Layer, Liftable
from ._lift import lift
from ._remembering import Remembering, recall, with_its_context
from ._scope import call_with_scope
from ._trace import Trace


class Until(Remembering):
    limit: timedelta | Callable[[TaskFailure], datetime] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer:
        step = self.layer.explain(failure)
        decision = step.decision.value_or(None)
        if decision is None or not decision.should_retry:
            return decision
        left, told = self._time_left(failure)
        if _wait(decision, step, failure) <= left:
            return decision
        return as_fail(decision, f"the next try would start after {told}")

    def _time_left(self, failure: TaskFailure) -> tuple[float, str]:
        """In seconds, and the limit in words."""
        now = failure.failed_at.timestamp()
        if isinstance(self.limit, timedelta):
            first = recall("first_failure", at=int | float) or {"at": now}
            return first["at"] + self.limit.total_seconds() - now, f"the limit of {in_words(self.limit)}"
        end = call_with_scope(self.limit, failure)
        if not isinstance(end, datetime) or end.utcoffset() is None:
            raise TypeError(f"the limit must be a datetime with a time zone, not {end!r}")
        return end.timestamp() - now, f"{end.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"

    def _facts(self) -> Facts:
        inner = self.layer._facts()
        return (
            inner._replace(mentions=(*inner.mentions, self.limit))
            if callable(self.limit)
            else super()._facts()
        )


def _wait(decision: Decision, step: Trace, failure: TaskFailure) -> float:
    """Seconds until the next try, or until the server's Retry-After ends if a cap cut that short."""
    own = own_delays(with_its_context(failure).context)
    usual = 0 if own is None else own.base if decision._bounds else own.least(failure.try_number)
    asked, first = failure.retry_after, step._decider().decision.unwrap().delay
    obeyed = asked.total_seconds() if asked and first == min(asked, failure._delay_cap) else 0
    return max(usual if decision.delay is None else decision.delay.total_seconds(), obeyed)


@builds(Until)
def until(layer: Liftable, limit: Duration | Callable[[TaskFailure], datetime]) -> Layer:
    """Turn a retry of the layer's that would start after the limit into a FAIL.

    The limit is a duration from the task's first failure, or a function from the failure to a time.
    """
    if not callable(limit):
        if hasattr(limit, "hour"):
            raise TypeError(
                "a fixed time would hold for every run; pass a function of the failure that gives it"
            )
        return Until(lift(layer), positive_duration(limit, "limit"))
    require_function(limit, "limit", of="the failure")
    return Until(lift(layer), limit)
