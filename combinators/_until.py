"""A limit on how long a layer retries a task."""

from collections.abc import Callable
from dataclasses import field
from datetime import UTC, datetime, timedelta

from .._airflow import own_delays
from .._support import Duration, builds, in_words, positive_duration, require_function
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, past_limit, retimed, with_terms
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import Remembering, memory, with_its_context
from ._scope import call_with_scope, scope
from ._trace import Trace
from ._with_early_try import without_early_try
from ._without_using_retries import within_limit


class Until(Remembering):
    limit: timedelta | Callable[[TaskFailure], datetime] = field(hash=False)

    def _decide(self, failure: TaskFailure) -> Answer:
        step = self.layer.explain(failure)
        decision = step.decision.value_or(None)
        if decision is None or not decision.should_retry:
            return decision
        left, told = self._time_left(failure)
        latest, obeyed = min(left, decision._terms.latest), _obeyed_wait(step, failure)
        limited, unstretched = with_terms(decision, latest=latest), decision._terms.unstretched
        # An early try is only worth making if the retry that it stands for is in time.
        if max(_wait(without_early_try(decision), step, failure), obeyed) <= left:
            return within_limit(limited, failure)
        if unstretched is not None and max(unstretched, obeyed) <= left:
            return retimed(limited, left)  # the limit ends the window, and so has its last try
        return past_limit(decision, f"the next try would start after {told}")

    def _time_left(self, failure: TaskFailure) -> tuple[float, str]:
        """In seconds, and the limit in words."""
        now = failure.failed_at.timestamp()
        if isinstance(self.limit, timedelta):
            first = memory().first_failure(scope().deadline)
            return first + self.limit.total_seconds() - now, f"the limit of {in_words(self.limit)}"
        end = call_with_scope(self.limit, failure)
        if not isinstance(end, datetime) or end.utcoffset() is None:
            raise TypeError(f"the limit must be a datetime with a time zone, not {end!r}")
        return end.timestamp() - now, f"{end.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"

    def _facts(self) -> Facts:
        return Wrapper._facts(self) if callable(self.limit) else super()._facts()._replace(counts_time=True)


def _wait(decision: Decision, step: Trace, failure: TaskFailure) -> float:
    """Seconds until the next try."""
    if decision.delay is not None:
        return decision.delay.total_seconds()
    if step._own_delay and not decision._bounds:
        return step._own_delay.total_seconds()
    own = own_delays(with_its_context(failure).context)
    return 0 if own is None else own.base if decision._bounds else own.least(failure.try_number)


def _obeyed_wait(step: Trace, failure: TaskFailure) -> float:
    """The server's Retry-After, if the rung went by it. A cap may have cut the delay short."""
    asked, first = failure.retry_after, step._decider().decision.unwrap().delay
    return asked.total_seconds() if asked and first == min(asked, failure._delay_cap) else 0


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
