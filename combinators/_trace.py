"""How a decision was reached."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import timedelta
from enum import Enum, auto
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

from returns.maybe import Nothing, Some

from .._redaction import REASON_LIMIT, redact_line
from .._support import Call, Tree
from ._decision import Decision, Option, action, as_applied, verdict

Outcome: TypeAlias = Literal["decided", "no match", "vetoed", "timed out", "crashed", "skipped"]


class Kind(Enum):
    """What made a step."""

    RUNG = auto()
    OWN_CODE = auto()  # the author's function, or a policy from elsewhere
    MODEL = auto()  # a remote one
    TASK_STATE = auto()  # its answer is for this try alone, as with a count of tries
    COMBINATOR = auto()
    STORE = auto()


class Cause(Enum):
    """Why a step ended as it did. An outcome is the coarser word for it that people read."""

    DECIDED = "decided", auto()
    NO_MATCH = "no match", auto()
    DEFAULT_RULE = "no match", auto()
    IDLE_IN_SHADOW = "no match", auto()
    VETOED = "vetoed", auto()
    IN_SHADOW = "vetoed", auto()
    SPOT_CHECK = "vetoed", auto()
    TIMED_OUT = "timed out", auto()
    CRASHED = "crashed", auto()
    CALL_FAILED = "crashed", auto()
    CONDITION_UNMET = "skipped", auto()
    NOT_CONFIGURED = "skipped", auto()
    BREAKER_OPEN = "skipped", auto()
    BUDGET_SPENT = "skipped", auto()
    NO_STORE = "skipped", auto()
    SWITCHED_OFF = "skipped", auto()


SHADOWED = frozenset({Cause.IN_SHADOW, Cause.IDLE_IN_SHADOW})
ANSWERS = SHADOWED | {Cause.DECIDED, Cause.NO_MATCH, Cause.DEFAULT_RULE, Cause.VETOED, Cause.SPOT_CHECK}
OUTAGES = frozenset({Cause.TIMED_OUT, Cause.CRASHED, Cause.CALL_FAILED})


class Abstention(NamedTuple):
    """`Nothing`, with its cause."""

    cause: Cause
    why: str = ""
    own_delay: timedelta | None = None  # in place of the task's, after an early try or to keep its window


@dataclass(frozen=True)
class Trace:
    """What one layer did and why, with a step for each layer that it asked. Prints as a tree."""

    layer: str
    outcome: Outcome
    why: str = ""
    decision: Option[Decision] = Nothing
    steps: tuple[Trace, ...] = ()
    _: KW_ONLY
    _cause: Cause = field(default=Cause.NO_MATCH, repr=False, compare=False)
    _kind: Kind = field(default=Kind.RUNG, repr=False, compare=False)
    _maker: Callable[[], Any] = field(default=tuple, repr=False, compare=False)  # wrapped, for asdict()
    _own_delay: timedelta | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return str(self._tree())

    def __reduce__(self) -> tuple[Any, ...]:
        return Call(Trace, self.layer, self.outcome, self.why, self.decision, self.steps).pickled()

    def _repr_html_(self) -> str:
        return self._tree()._repr_html_()

    def _tree(self) -> Tree:
        return Tree(self.layer, self.outcome, self.why, tuple(step._tree() for step in self.steps))

    def _walk(self) -> list[Trace]:
        """The steps that layers made. A store in trouble says nothing about them."""
        return [
            self,
            *(inner for step in self.steps if step._kind is not Kind.STORE for inner in step._walk()),
        ]

    def _applied(self) -> Decision | None:
        """What Airflow is told. It knows nothing of time that an early try or a quick retry has moved."""
        decision = as_applied(self.decision.value_or(None))
        if self._own_delay is None or (
            decision and (verdict(decision) != "retry" or decision.delay is not None)
        ):
            return decision
        return replace(decision or Decision.retry(reason="the task's own retry"), delay=self._own_delay)

    def _decider(self) -> Trace:
        source = _source(self._kind, self.decision.unwrap(), self.steps)
        return source._decider() if source else self


def _source(kind: Kind, decision: Decision, steps: tuple[Trace, ...]) -> Trace | None:
    """The step whose decision this is. A function that changes more than the delay counts as the source."""
    for step in reversed(steps):
        theirs = step.decision.value_or(None)
        if theirs is None:
            continue
        is_passed_on = kind is Kind.COMBINATOR or (
            kind is Kind.TASK_STATE and theirs.should_retry == decision.should_retry
        )
        if is_passed_on or replace(theirs, delay=None) == replace(decision, delay=None):
            return step
    return None


def _untold(decision: Decision, steps: tuple[Trace, ...]) -> str:
    """What its reason adds to that of the step beneath."""
    told = next((step.decision.unwrap().reason for step in reversed(steps) if step.decision), None)
    return "" if decision.reason == told else (decision.reason or "").removeprefix(f"{told}; ")


def _own_delay(answer: Decision | Abstention | None, steps: tuple[Trace, ...]) -> timedelta | None:
    if isinstance(answer, Abstention) and (answer.own_delay or answer.cause in SHADOWED):
        return answer.own_delay
    return next((step._own_delay for step in steps if step._own_delay), None)


def traced(
    label: str, kind: Kind, maker: object, answer: Decision | Abstention | None, steps: tuple[Trace, ...]
) -> Trace:
    """Every step is made here, which is why none holds unmasked text."""
    step = partial(
        Trace,
        redact_line(label, 100),
        steps=steps,
        _kind=kind,
        _maker=lambda: maker,
        _own_delay=_own_delay(answer, steps),
    )
    if isinstance(answer, Decision):
        if any(Some(answer) == asked.decision for asked in steps):
            return step("decided", "", Some(answer), _cause=Cause.DECIDED)
        answer = replace(answer, reason=answer.reason and redact_line(answer.reason))
        why = ": ".join(filter(None, [action(answer), _untold(answer, steps)]))[:REASON_LIMIT]
        return step("decided", why, Some(answer), _cause=Cause.DECIDED)
    if answer is None and steps and steps[-1].decision:
        answer = Abstention(Cause.VETOED, "it did not pass the decision on")
    cause, why, _ = answer or Abstention(steps[-1]._cause if steps else Cause.NO_MATCH)
    return step(cause.value[0], why and redact_line(why), _cause=cause)
