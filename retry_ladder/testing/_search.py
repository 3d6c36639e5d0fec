"""Looking for the smallest case that breaks a property."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from .._support import positive_int, quietly

T = TypeVar("T")


class _Found(Exception):
    pass


def search(
    problem_in: Callable[[T], AssertionError | None],
    generated: st.SearchStrategy[T],
    examples: int,
    chosen: Iterable[T] = (),
) -> AssertionError | None:
    """The problem in the first of the chosen cases that has one, else in a shrunk generated case."""
    found: list[AssertionError] = []

    @settings(
        max_examples=positive_int(examples, "examples"),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(generated)
    def holds(case: T) -> None:
        if problem := problem_in(case):
            found.append(problem)
            raise _Found

    with quietly():  # each scripted error would log a warning
        if problem := next(filter(None, map(problem_in, chosen)), None):
            return problem
        with suppress(_Found, Flaky):  # an impure policy does not fail the same way twice
            holds()
    return found[-1] if found else None
