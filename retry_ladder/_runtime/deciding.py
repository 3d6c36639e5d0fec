"""Asking a ladder about a try, with what is remembered of the task at hand. Nothing is written."""

from dataclasses import replace
from typing import NamedTuple

from .._task_failure import TaskFailure
from ..combinators import Layer, Scope, Trace, as_taught, scope, with_memory, within


class Decided(NamedTuple):
    ladder: Layer
    failure: TaskFailure
    trace: Trace
    scope: Scope  # its memory has what the layers noted


def decide(ladder: Layer, failure: TaskFailure) -> Decided:
    if failure._runs and (taught := as_taught(ladder, failure)) is not failure:
        failure = replace(failure, _runs=failure._runs.about(lambda: taught._sighting))
    with within(opened := with_memory(scope(), ladder, failure)):
        return Decided(ladder, failure, ladder.explain(failure), opened)
