"""A layer: its three entry points, and the one path behind them."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

from returns.maybe import Nothing, Some

from ._arguments import Duration
from ._decision import Answer, Decision, Option, action
from ._edges import airflow, clock
from ._failure import TaskFailure
from ._frozen import Frozen
from ._metrics import counters
from ._reading.exceptions import describe_crash
from ._reason import summarize
from ._text import REASON_LIMIT, tidy
from ._trace import Outcome, Trace
from ._tree import Tree

if TYPE_CHECKING:
    from airflow.sdk import Context, RetryDecision, RetryPolicy
else:
    RetryPolicy = ABC  # subclassing the real one would import Airflow; see airflow.register_policy

log = logging.getLogger("retry_ladder")

Liftable: TypeAlias = RetryPolicy | Callable[[TaskFailure], Answer]
_LABEL_LIMIT = 100


@contextmanager
def quietly() -> Iterator[None]:
    """For tools that ask about thousands of failures, and report in their own way."""
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


class Layer(RetryPolicy):
    """A function from a failure to `Option[Decision]` that Airflow accepts as a `retry_policy`.

    Make your own with `lift`.
    """

    def __call__(self, failure: TaskFailure) -> Option[Decision]:
        return self.explain(failure).decision

    def explain(self, failure: TaskFailure) -> Trace:
        """Decide, and say how. A crash is an abstention."""
        if not isinstance(failure, TaskFailure):
            raise TypeError(f"expected a TaskFailure, not {type(failure).__name__}; see TaskFailure.of")
        try:
            return self._explain(failure)
        except KeyboardInterrupt:
            raise
        except BaseException as crash:
            trace = self._warn("crashed", describe_crash(crash))
            if failure._rehearsal:
                failure._rehearsal.report(trace, crash)
            return trace

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Context | None = None,
    ) -> RetryDecision:
        """Airflow's entry point. It logs the trace, and always returns a valid decision."""
        try:
            trace = self.explain(failure := TaskFailure._glance(exception, try_number, max_tries, context))
            if not failure._rehearsal:
                airflow.emit(counters(trace), "retry_ladder.latency", clock.now() - failure.failed_at)
            log.info("Retry ladder trace:\n%s", trace)
            decision, reason = trace.decision.value_or(None), self._reason(trace)
        except KeyboardInterrupt:
            raise
        except BaseException as crash:
            decision, reason = None, summarize(self._warn("crashed", describe_crash(crash)))
        return airflow.to_retry_decision(decision, reason and tidy(reason))

    def __or__(self, other: Liftable) -> Layer:
        from ._or_else import or_else

        return or_else(self, other)

    def __ror__(self, other: Liftable) -> Layer:
        from ._or_else import or_else

        return or_else(other, self)

    if not TYPE_CHECKING:  # only to explain the mistake; a type checker should still refuse it

        def __rshift__(self, other: object) -> None:
            raise TypeError("the left of >> must be redactor(...) or truncator(...); join layers with |")

        __rrshift__ = __rshift__

    def gated_by(self, gate: Callable[[Decision], Answer]) -> Layer:
        from ._gate import gated_by

        return gated_by(self, gate)

    def with_timeout(self, limit: Duration) -> Layer:
        from ._timeout import with_timeout

        return with_timeout(self, limit)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # immutable, and a user's function or model inside may not survive a copy

    def _repr_html_(self) -> str:
        return self._outline()._repr_html_()

    @abstractmethod
    def _explain(self, failure: TaskFailure) -> Trace: ...

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return ()

    @cached_property
    def _label(self) -> str:
        """This layer's line in a trace."""
        return repr(self)

    @property
    def _rung_names(self) -> str:
        return " | ".join(part._rung_names for part in self._parts) or self._label

    def _outline(self) -> Tree:
        return Tree(tidy(self._heading), children=tuple(part._outline() for part in self._parts))

    @property
    def _heading(self) -> str:
        """This layer's line in a drawing of its ladder, where its parts stand below it."""
        return self._label if self._parts else repr(self)

    def _walk(self) -> Iterator[Layer]:
        yield self
        for part in self._parts:
            yield from part._walk()

    def _reason(self, trace: Trace) -> str | None:
        return summarize(trace)

    # Every Trace is made by the methods below, which is why none holds unmasked text.

    def _abstain(self, outcome: Outcome = "no match", why: str = "", *steps: Trace) -> Trace:
        return Trace(tidy(self._label, _LABEL_LIMIT), outcome, why and tidy(why), Nothing, steps)

    def _warn(self, outcome: Outcome, why: str) -> Trace:
        trace = self._abstain(outcome, why)
        log.warning("%s", trace)  # no exc_info: its chain would lead to the task's raw exception
        return trace

    def _decide(self, decision: Decision, *steps: Trace) -> Trace:
        if (reason := decision.reason and tidy(decision.reason)) != decision.reason:
            decision = replace(decision, reason=reason)
        why = f"{action(decision)}: {reason}"[:REASON_LIMIT] if reason and not steps else action(decision)
        return Trace(tidy(self._label, _LABEL_LIMIT), "decided", why, Some(decision), steps)

    def _relay(self, *steps: Trace) -> Trace:
        return Trace(tidy(self._label, _LABEL_LIMIT), steps[-1].outcome, "", steps[-1].decision, steps)


airflow.register_policy(Layer)


class Wrapper(Frozen, Layer):
    """A combinator around one layer."""

    layer: Layer

    @abstractmethod
    def _spell(self, inner: str) -> str: ...

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return (self.layer,)

    @cached_property
    def _label(self) -> str:
        return self._spell(self.layer._rung_names)

    @property
    def _heading(self) -> str:
        return self._spell("...")

    def __repr__(self) -> str:
        return self._spell(repr(self.layer))
