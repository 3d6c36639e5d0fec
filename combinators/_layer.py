"""A layer: a pure function of the failure, which can say how it decided."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from types import CodeType
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

from .._airflow import record_under_dag_test, register_policy
from .._outward import AuthorsText, authors_text
from .._reading.exceptions import describe_crash
from .._redaction import redact_line
from .._support import Built, Call, Code, Duration, Frozen, Tree
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, Option, as_option
from ._facts import Facts
from ._scope import OutOfTime, scope, with_memory, within
from ._summary import summarize
from ._trace import Abstention, Cause, Kind, Trace, traced

if TYPE_CHECKING:
    from airflow.sdk import Context, RetryDecision, RetryPolicy
else:
    RetryPolicy = ABC  # subclassing the real one would import Airflow; see register_policy

Liftable: TypeAlias = RetryPolicy | Callable[[TaskFailure], Answer]


class Layer(Built, RetryPolicy):
    """A function from a failure to `Option[Decision]` that Airflow accepts as a `retry_policy`.

    Make your own with `lift`.
    """

    _kind: ClassVar[Kind] = Kind.RUNG
    _decides_as: ClassVar[str] = "author"  # the decision event's `decided_by`

    if not TYPE_CHECKING:  # a type checker should go by each class's own arguments

        def __new__(cls, *args, **options):
            if cls._kind is not Kind.COMBINATOR:  # so not for `abstain`, which is built on import
                record_under_dag_test(Layer)
            return super().__new__(cls)

        __new__.__wrapped__ = lambda cls: None  # the public signature stays Layer()

    @abstractmethod
    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        """The layer as a plain function. It calls other layers as a user's function does."""

    @abstractmethod
    def _facts(self) -> Facts: ...

    def __call__(self, failure: TaskFailure) -> Option[Decision]:
        return self.explain(failure).decision

    def explain(self, failure: TaskFailure) -> Trace:
        """Decide, and say how. A crash is an abstention. Nothing is saved, logged or counted."""
        if not isinstance(failure, TaskFailure):
            raise TypeError(f"expected a TaskFailure, not {type(failure).__name__}; see TaskFailure.of")
        outer, crash, this_call = scope(failure), None, object()
        with within(inner := with_memory(outer._replace(steps={}), self, failure)):
            # Whoever stops waiting for this layer sees a timeout, and what it was waiting for.
            outer.steps[this_call] = lambda: self._trace(Abstention(Cause.TIMED_OUT), inner.traces())
            try:
                if inner.ladder is self and self._has_own_code:
                    _ = self._authored  # now, before that code can put a failure's text into its variables
                is_late = outer.deadline and outer.deadline.has_passed()  # abandoned work starts nothing new
                given = Abstention(Cause.TIMED_OUT) if is_late else self._decide(failure)
                answer = given if isinstance(given, Abstention) else as_option(given).value_or(None)
            except KeyboardInterrupt:
                raise
            except OutOfTime:
                answer = Abstention(Cause.TIMED_OUT, "the time for the whole decision ran out")
            except BaseException as raised:
                answer, crash = Abstention(Cause.CRASHED, describe_crash(raised)), raised
        trace = self._trace(answer, inner.traces())
        if crash is not None and outer.stand_in:
            outer.stand_in.report(trace, crash)
        outer.steps[this_call] = lambda: trace
        return trace

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Context | None = None,
    ) -> RetryDecision:
        """Airflow's entry point, which alone saves state, logs and counts. Its answer is always valid."""
        from .._runtime import evaluate

        return evaluate(self, exception, try_number, max_tries, context)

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
        from ._gated_by import gated_by

        return gated_by(self, gate)

    def with_timeout(self, limit: Duration) -> Layer:
        from ._with_timeout import with_timeout

        return with_timeout(self, limit)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # immutable, and a user's function or model inside may not survive a copy

    def _repr_html_(self) -> str:
        return self._outline()._repr_html_()

    def _trace(self, answer: Decision | Abstention | None, steps: tuple[Trace, ...]) -> Trace:
        return traced(self._label, self._kind, self, answer, steps)

    def _reason(self, trace: Trace) -> str | None:
        return summarize(trace)

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return ()

    def _walk(self) -> list[Layer]:
        return [self, *(inner for part in self._parts for inner in part._walk())]

    @property
    def _own_words(self) -> tuple[str, ...]:
        """Text whose words are harmless wherever they stand."""
        return ()

    @cached_property
    def _authored(self) -> AuthorsText:
        return authors_text(self)

    @property
    def _gives_whole_reasons(self) -> bool:
        """As the outermost layer, whether its reasons keep their unknown words."""
        return False

    @property
    def _time_granted(self) -> timedelta:
        """By the author, in so many words."""
        return timedelta(0)

    @property
    def _functions(self) -> list[object]:
        """The author's, among its own arguments."""
        return functions_in(self)

    @cached_property
    def _looks_at_earlier_runs(self) -> bool:
        """Whether a function of its own may. Then each run's end is noted, though it look only on try 1."""
        if not self._functions:
            return False
        from .._support.functions import reachable

        reached = (value for value, _, _ in reachable(self._functions))
        return any(type(code) is CodeType and "earlier_runs" in code.co_names for code in reached)

    @cached_property
    def _has_own_code(self) -> bool:
        return any(part._kind is Kind.OWN_CODE or part._functions for part in self._walk())

    def _brief_call(self) -> Call:
        return self._call()

    @property
    def _label(self) -> str:
        """This layer's line in a trace."""
        return repr(self._brief_call())

    @property
    def _rung_names(self) -> str:
        return " | ".join(part._rung_names for part in self._parts) or self._label

    @property
    def _heading(self) -> str:
        """This layer's line in a drawing of its ladder, where its parts stand below it."""
        return self._label if self._parts else repr(self)

    def _outline(self) -> Tree:
        return Tree(redact_line(self._heading), children=tuple(part._outline() for part in self._parts))


register_policy(Layer)


def functions_in(record: object) -> list[object]:
    return [value for value in vars(record).values() if callable(value) and not isinstance(value, Built)]


class Wrapper(Frozen, Layer):
    """A combinator around one layer."""

    _kind = Kind.COMBINATOR

    layer: Layer

    def _facts(self) -> Facts:
        inner = self.layer._facts()
        return inner._replace(keeps_runs=inner.keeps_runs or self._looks_at_earlier_runs)

    @property
    def _parts(self) -> tuple[Layer, ...]:
        return (self.layer,)

    @cached_property
    def _label(self) -> str:
        return self._around(self.layer._rung_names)

    @property
    def _heading(self) -> str:
        return self._around("...")

    def _around(self, inner: str) -> str:
        call = self._call()
        args = (Code(inner) if arg is self.layer else arg for arg in call.args)
        return repr(Call(call.function, *args, **call.options))
