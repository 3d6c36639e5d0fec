"""The laws that a new layer or combinator has to keep."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from hypothesis import strategies as st

from .._stand_ins import TaskState
from .._support import spell
from .._task_failure import TaskFailure
from ..combinators import Cause, Layer, Liftable, abstain, cached, lift, scope, with_breaker, with_timeout
from ..layers import redactor
from ._behaviours import Behaviour, model_behaviours
from ._failures import failures
from ._ladders import ladders
from ._models import scripted
from ._run import run
from ._search import search
from ._stand_in import Observations, Script

T = TypeVar("T")
Combinator: TypeAlias = Callable[[Layer], Liftable]


class Case(NamedTuple):
    a: Layer
    b: Layer
    c: Layer
    failure: TaskFailure
    behaviour: Behaviour


def check_laws(subject: Liftable | Combinator | st.SearchStrategy[Layer], *, examples: int = 100) -> None:
    """Raise AssertionError, naming the law and a small case, if the subject would not compose safely.

    It is a layer, a strategy of layers, or a combinator: a function from a layer to a layer.
    """
    __tracebackhide__ = True
    subjects: st.SearchStrategy[Any]
    if isinstance(subject, st.SearchStrategy):
        subjects = subject
    elif combinator := _as_combinator(subject):
        if problem := search(partial(_loses_something, combinator), failures(), examples):
            raise problem
        subjects = ladders().map(combinator)
    else:
        subjects = st.just(subject)
    layers = subjects.map(lambda given: given if isinstance(given, Layer) else lift(given))
    cases = st.builds(Case, layers, ladders(), ladders(), failures(earlier_runs=True), model_behaviours())
    if problem := search(_problem_in, cases, examples):
        raise problem


def _as_combinator(subject: Any) -> Combinator | None:
    """A layer's function and a combinator both take one argument; only what they return differs."""
    if callable(subject) and not isinstance(subject, Layer):
        with suppress(Exception):
            if callable(made := subject(abstain)) or hasattr(made, "evaluate"):
                return subject  # type: ignore[no-any-return]
    return None


def _problem_in(case: Case) -> AssertionError | None:
    before, task_state = _state(case.failure), TaskState()
    context = {**(case.failure.context or {}), "task_state_store": task_state}
    first = run(scripted(case.a, case.behaviour), replace(case.failure, context=context), is_live=True)
    if crash := first.crash():
        return first.problem(f'The law "a layer does not crash" is broken: {crash}')
    if _state(case.failure) != before:
        return first.problem(f'The law "a layer leaves the failure as it was" is broken by {case.a!r}')
    if task_state._values:
        return first.problem(f'The law "only evaluate writes to the task\'s state" is broken by {case.a!r}')
    for law, left, right in _equations(case):
        if left != right:
            others = f", b = {case.b!r}, c = {case.c!r}" if " b" in law else ""
            return first.problem(
                f'The law "{law}" is broken for a = {case.a!r}{others}: {left} is not {right}'
            )
    return None


def _equations(case: Case) -> Iterator[tuple[str, object, object]]:
    a, b, c = case[:3]

    def on(layer: Callable[[TaskFailure], T]) -> T:
        with Script(lambda model, prompt: case.behaviour, Observations(), is_live=True).playing(
            case.failure
        ) as failure:
            return layer(failure)

    def evaluated(layer: Any) -> object:
        answer = on(lambda f: layer.evaluate(f._as_exception(), f.try_number, f.max_tries, f.context))
        return replace(answer, reason=None)

    yield "equal failures give equal decisions", on(a), on(a)
    yield "a.explain(f).decision == a(f)", on(a.explain).decision, on(a)
    yield "a.evaluate agrees with a(f)", evaluated(a), evaluated(lift(lambda failure: a(failure)))
    yield "abstain | a == a", on(abstain | a), on(a)
    yield "a | abstain == a", on(a | abstain), on(a)
    yield "a | a == a", on(a | a), on(a)
    yield "a | b is a's decision, else b's", on(a | b), on(a).lash(lambda _: on(b))
    # Wrapped, so that flattening cannot make the two sides the same object.
    yield "(a | b) | c == a | (b | c)", on(lift((a | b).__call__) | c), on(a | lift((b | c).__call__))
    yield "a deep copy decides alike", on(copy.deepcopy(a)), on(a)


def _state(failure: TaskFailure) -> object:
    exceptions = [error._as_exception() for error in failure._errors]
    return [(e.args, dict(vars(e)), id(e.__cause__)) for e in exceptions], repr(failure.context)


def _loses_something(combinator: Combinator, failure: TaskFailure) -> AssertionError | None:
    """Whether the task, or what the layers around the combinator put in force, fails to reach its layer."""
    seen: list[tuple[TaskFailure, object]] = []

    def down(given: TaskFailure) -> None:
        seen.append((given, scope().deadline and scope().preparation))
        raise ConnectionError("an outage")

    wrapped = lift(combinator(lift(down))).__call__  # as a function, even a foreign policy may be redacted
    outcome = run(lift(wrapped), failure, is_live=True)
    if any(given.task_id is None for given, _ in seen):
        return outcome.problem(
            f'The law "a combinator passes its failure on" is broken by {spell(combinator)}: a new '
            "TaskFailure loses the task and its try. Change one with dataclasses.replace"
        )
    seen.clear()
    outcome = run(with_timeout(redactor() >> cached(with_breaker(wrapped)), 60), failure, is_live=True)
    shows_the_outage = any(step._cause is Cause.CRASHED for step in outcome.trace._walk())
    if all(is_guarded and shows_the_outage for _, is_guarded in seen):
        return None
    return outcome.problem(
        f'The law "deadlines, redaction and outages carry through" is broken by {spell(combinator)}: '
        "in a thread of its own, it must pass on the failure that it was given, or a replace of it"
    )
