"""A layer: its three entry points, and the one path behind them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

from .._airflow import record_under_dag_test, register_policy
from .._reading.exceptions import describe_crash
from .._redaction import redact_line
from .._support import Built, Call, Code, Deadline, Duration, Frozen, Tree, log, utc_now
from .._task_failure import TaskFailure
from ._announcement import announce
from ._decision import Answer, Decision, Option, as_option
from ._facts import Facts
from ._outward import Outward, authors_text
from ._report import count, summarize, to_airflow
from ._saving import keep_for_callbacks, save
from ._scope import OutOfTime, is_asked_by_a_layer, scope, with_memory, within
from ._trace import Abstention, Cause, Kind, Trace, traced

if TYPE_CHECKING:
    from airflow.sdk import Context, RetryDecision, RetryPolicy
else:
    RetryPolicy = ABC  # subclassing the real one would import Airflow; see register_policy

Liftable: TypeAlias = RetryPolicy | Callable[[TaskFailure], Answer]

# For reading the log and asking the rungs. Saving the task's state may take 5 s more. Airflow 3.4 ends a
# task 60 s after its execution_timeout, and the operator's on_kill needs some of that.
LONGEST_DECISION, _TIME_TO_READ = timedelta(seconds=45), timedelta(seconds=5)
_WORTH_A_WARNING = (Cause.CRASHED, Cause.CALL_FAILED, Cause.NOT_CONFIGURED, Cause.NO_STORE)


class Layer(Built, RetryPolicy):
    """A function from a failure to `Option[Decision]` that Airflow accepts as a `retry_policy`.

    Make your own with `lift`.
    """

    _kind: ClassVar[Kind] = Kind.RUNG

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
        """Decide, and say how. A crash is an abstention."""
        if not isinstance(failure, TaskFailure):
            raise TypeError(f"expected a TaskFailure, not {type(failure).__name__}; see TaskFailure.of")
        outer, crash, this_call = scope(failure), None, object()
        with within(inner := with_memory(outer._replace(steps={}), self, failure)):
            # Whoever stops waiting for this layer sees a timeout, and what it was waiting for.
            outer.steps[this_call] = lambda: self._trace(Abstention(Cause.TIMED_OUT), inner.traces())
            try:
                if outer.ladder is None and self._has_own_code:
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
        if inner.memory and not outer.memory:
            save(self, inner.memory, failure, trace._applied(), outer.deadline)
        if isinstance(answer, Abstention) and answer.cause in _WORTH_A_WARNING:
            log.warning("%s", trace)  # no exc_info: its chain would lead to the task's raw exception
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
        """Airflow's entry point. It logs the trace, and always returns a valid decision."""
        try:
            outer, is_last_word = scope(), not is_asked_by_a_layer()  # a foreign policy may overrule it
            with within(outer._replace(end=outer.latest or Deadline(self._time_allowed))):
                trace = self.explain(failure := TaskFailure.of(exception, try_number, max_tries, context))
            unread = failure._why_no_output and f"\nThe job's output is unknown, as {failure._why_no_output}."
            log.info("Retry ladder trace:\n%s%s", trace, "" if scope().stand_in else unread)
            told = Outward(self, failure).trace(trace)
            if not scope().stand_in:
                count(told, utc_now() - failure.failed_at)
            if is_last_word:
                keep_for_callbacks(context, try_number, told._applied())
                announce(failure, trace)
            return to_airflow(told._applied(), self._reason(told))
        except KeyboardInterrupt:
            raise
        except BaseException as crash:
            trace = self._trace(Abstention(Cause.CRASHED, describe_crash(crash)), ())
            log.warning("%s", trace)
            return to_airflow(None, summarize(Outward(self).trace(trace)))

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
    def _authored(self) -> tuple[set[str], set[str], set[str]]:
        return authors_text(self)

    @property
    def _gives_whole_reasons(self) -> bool:
        """As the outermost layer, whether its reasons keep their unknown words."""
        return False

    @property
    def _time_granted(self) -> timedelta:
        """By the author, in so many words."""
        return timedelta(0)

    @cached_property
    def _has_own_code(self) -> bool:
        functions = (one for one in self._facts().mentions if callable(one) and not isinstance(one, Built))
        return any(part._kind is Kind.OWN_CODE for part in self._walk()) or any(functions)

    @cached_property
    def _time_allowed(self) -> timedelta:
        granted = min(max(part._time_granted for part in self._walk()), timedelta(days=1))
        return max(LONGEST_DECISION, granted + _TIME_TO_READ)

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


class Wrapper(Frozen, Layer):
    """A combinator around one layer."""

    _kind = Kind.COMBINATOR

    layer: Layer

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
