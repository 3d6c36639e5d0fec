"""A layer, and the first-decision-wins monoid over layers."""

from __future__ import annotations

import logging
import pkgutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

from returns.maybe import Nothing, Some

from ._arguments import Duration, require_function
from ._decision import Answer, Decision, Option, action, as_option
from ._edges import airflow, clock
from ._failure import TaskFailure
from ._reading.exceptions import describe_crash
from ._reason import summarize
from ._spelling import call
from ._text import clip, tidy
from ._trace import Outcome, Trace

if TYPE_CHECKING:
    from airflow.sdk import Context, RetryDecision, RetryPolicy
else:
    RetryPolicy = ABC  # subclassing the real one would import Airflow; see airflow.register_policy

log = logging.getLogger("retry_ladder")

Liftable: TypeAlias = RetryPolicy | Callable[[TaskFailure], Answer]
_LABEL_LIMIT = 100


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
            return self._warn("crashed", describe_crash(crash))

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Context | None = None,
    ) -> RetryDecision:
        """Airflow's entry point. It logs the trace, and always returns a valid decision."""
        try:
            trace = self.explain(TaskFailure.of(exception, try_number, max_tries, context))
            log.info("Retry ladder trace:\n%s", trace)
            decision, reason = trace.decision, self._reason(trace)
        except KeyboardInterrupt:
            raise
        except BaseException as crash:
            decision, reason = Nothing, summarize(self._warn("crashed", describe_crash(crash)))
        return airflow.to_retry_decision(decision, reason and tidy(reason))

    def __or__(self, other: Liftable) -> Layer:
        return or_else(self, other)

    def __ror__(self, other: Liftable) -> Layer:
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

    def _walk(self) -> Iterator[Layer]:
        yield self
        for part in self._parts:
            yield from part._walk()

    def _reason(self, trace: Trace) -> str | None:
        return summarize(trace)

    # Every Trace is made by the methods below, which is why none holds unmasked text.

    def _step(
        self, outcome: Outcome, why: str, decision: Option[Decision], steps: tuple[Trace, ...]
    ) -> Trace:
        return Trace(clip(tidy(self._label), _LABEL_LIMIT), outcome, why and tidy(why), decision, steps)

    def _abstain(self, outcome: Outcome = "no match", why: str = "", *steps: Trace) -> Trace:
        return self._step(outcome, why, Nothing, steps)

    def _warn(self, outcome: Outcome, why: str) -> Trace:
        trace = self._abstain(outcome, why)
        log.warning("%s", trace)  # no exc_info: its chain would lead to the task's raw exception
        return trace

    def _decide(self, decision: Decision, *steps: Trace) -> Trace:
        reason = decision.reason and tidy(decision.reason)
        why = action(decision) + (f": {reason}" if reason and not steps else "")
        return self._step("decided", why, Some(replace(decision, reason=reason)), steps)

    def _relay(self, *steps: Trace) -> Trace:
        return self._step(steps[-1].outcome, "", steps[-1].decision, steps)


airflow.register_policy(Layer)


@dataclass(frozen=True, repr=False)
class Wrapper(Layer):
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

    def __repr__(self) -> str:
        return self._spell(repr(self.layer))


@dataclass(frozen=True, repr=False)
class OrElse(Layer):
    rungs: tuple[Layer, ...]

    def _explain(self, failure: TaskFailure) -> Trace:
        steps: list[Trace] = []
        for rung in self.rungs:
            steps.append(rung.explain(failure))
            if steps[-1].decision:
                return self._relay(*steps)
            if clock.has_passed(failure._deadline):  # work that a timeout left behind starts nothing new
                return self._abstain("timed out", "", *steps)
        return self._abstain("no match", "", *steps)

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return self.rungs

    @cached_property
    def _label(self) -> str:
        return "or_else" if self.rungs else "abstain"

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.rungs)) or "abstain"


@dataclass(frozen=True, repr=False)
class Always(Layer):
    decision: Decision

    def _explain(self, failure: TaskFailure) -> Trace:
        return self._decide(self.decision)

    def __repr__(self) -> str:
        return call("always", self.decision)


@dataclass(frozen=True, repr=False)
class Lifted(Layer):
    function: Callable[[TaskFailure], Answer] = field(hash=False)

    def _explain(self, failure: TaskFailure) -> Trace:
        return as_option(self.function(failure)).map(self._decide).or_else_call(self._abstain)

    def __repr__(self) -> str:
        return call("lift", self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        # Used as a decorator, the layer takes the name under which pickle would look for the function.
        module, name = self.function.__module__, getattr(self.function, "__qualname__", "")
        if getattr(sys.modules.get(module), name, None) is self:
            return pkgutil.resolve_name, (f"{module}:{name}",)
        return Lifted, (self.function,)


@dataclass(frozen=True, repr=False, eq=False)
class Foreign(Layer):
    """A RetryPolicy from elsewhere."""

    policy: RetryPolicy

    def _explain(self, failure: TaskFailure) -> Trace:
        arguments = failure._as_exception(), failure.try_number, failure.max_tries, failure.context
        decision, reason = airflow.ask_policy(self.policy, *arguments)
        return decision.map(self._decide).or_else_call(lambda: self._abstain("no match", reason or ""))

    def __repr__(self) -> str:
        return f"lift({type(self.policy).__name__}(...))"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Foreign) and airflow.same_policy(self.policy, other.policy)

    def __hash__(self) -> int:
        return hash(type(self.policy))


abstain: Layer = OrElse(())
"""The layer that never decides: the identity of `|`."""


def or_else(*layers: Liftable) -> Layer:
    """Ask each layer in turn; the first decision wins. The same as `a | b | ...`.

    >>> abstain | always(Decision.retry(5)) | abstain
    always(Decision.retry(delay=5))
    """
    rungs = tuple(rung for layer in map(lift, layers) for rung in rungs_of(layer))
    return rungs[0] if len(rungs) == 1 else OrElse(rungs)


def rungs_of(layer: Layer) -> tuple[Layer, ...]:
    return layer.rungs if isinstance(layer, OrElse) else (layer,)


def always(decision: Decision) -> Layer:
    """The layer that gives this decision for every failure: a floor."""
    if not isinstance(decision, Decision):
        raise TypeError(
            f"always() takes Decision.retry(...) or Decision.fail(...), not {type(decision).__name__}"
        )
    return Always(decision)


def lift(x: Liftable) -> Layer:
    """A function of the failure, or any Airflow `RetryPolicy`, as a layer. Also a decorator."""
    if isinstance(x, Layer):  # a subclass with its own evaluate must be asked through it
        return x if type(x).evaluate is Layer.evaluate else Foreign(x)
    if airflow.is_policy(x):
        return Foreign(x)
    if isinstance(x, type):
        hint = "retry_on({0}) or fail_on({0})" if issubclass(x, BaseException) else "{0}(...)"
        raise TypeError(f"a class is not a layer; did you mean {hint.format(x.__name__)}?")
    if airflow.is_rule(x):
        raise TypeError("a RetryRule is not a layer; wrap it in rules(...)")
    if isinstance(x, Decision):
        raise TypeError("a Decision is not a layer; wrap it in always(...)")
    if usage := getattr(type(x), "_usage", None):
        raise TypeError(f"{x!r} does not decide by itself; write {usage.format(x)}")
    require_function(x, "a layer that is not a RetryPolicy", of="the failure")
    return Lifted(cast(Callable[[TaskFailure], Answer], x))
