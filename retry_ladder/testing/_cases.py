"""The cases that check_policy tries before it generates any. They are plain enough to need no shrinking."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import chain, islice, product, starmap
from typing import NamedTuple

from .._task_failure import TaskFailure
from ._behaviours import Behaviour, answers, errs, hangs
from ._failures import ODD_TEXTS, PLANTED_SECRET, Context, chained, instance, planted, snapshot
from ._hints import Hints
from ._histories import CHOSEN, after

# A Sunday, with every field about to roll over.
_AWKWARD_MOMENT = datetime(2028, 12, 31, 23, 59, 59, tzinfo=UTC)


class Case(NamedTuple):
    failure: TaskFailure
    behaviours: tuple[Behaviour, ...]


def chosen_cases(
    hints: Hints, categories: list[str], secrets: list[str], retries: int | None, context: Context
) -> Iterator[Case]:
    def case(error: BaseException, number: int = 1, *script: Behaviour) -> Case:
        last = max(3, number - 1) if retries is None else retries
        return Case(snapshot(error, number, last, map_index=-1, context=context), script or (errs(),))

    for number in (1, 4, 30) if retries is None else (1, retries + 1):
        yield from (case(error, number) for error in _errors(hints))
    for secret in (PLANTED_SECRET, *secrets):
        yield case(RuntimeError(secret))
        yield case(RuntimeError(f"{secret} was refused, then {secret}\n{secret} again"))
        yield case(chained(RuntimeError("boom"), RuntimeError(secret), as_cause=True))
        yield from (case(planted(error, secret)) for error in _errors(hints))
    replies = starmap(answers, product([*categories, *hints.words], (None, 0.1, 1)))
    for behaviour in (hangs(), *replies):
        yield case(RuntimeError("boom"), 1, behaviour)
        yield case(RuntimeError("boom"), 1, errs(), behaviour)
    plain, script = case(RuntimeError(f"boom (with {PLANTED_SECRET})"))
    for error in islice(_errors(hints), 0, None, 4):
        yield from (Case(after(case(error).failure, endings), script) for endings in CHOSEN)
    yield from (Case(replace(plain, dag_id=word, task_id=word), script) for word in hints.words)
    for error, operator, output in _jobs(hints, secrets):
        yield Case(replace(case(error).failure, operator=operator, output=output), script)
    yield from (Case(replace(plain, failed_at=_AWKWARD_MOMENT.replace(day=day)), script) for day in (30, 31))


def _jobs(hints: Hints, secrets: list[str]) -> Iterator[tuple[BaseException, str, str]]:
    """An error, an operator, and output that holds what the ladder looks for, also beside a secret."""
    from ._samples import bash_error

    errors = [bash_error(1), *islice(_of_named_classes(hints), 3)]
    operators = ["BashOperator", *(word for word in hints.words if re.fullmatch(r"[A-Z]\w+", word))]
    for error, operator, secret in product(errors, operators[:5], (PLANTED_SECRET, *secrets)):
        for lines in (hints.words, [f"{word} {secret}" for word in hints.words]):
            ending = [f"signing in with {secret}", f"ERROR: Connection refused for {PLANTED_SECRET}"]
            yield error, operator, "\n".join([*lines, *ending])


def _errors(hints: Hints) -> Iterator[BaseException]:
    from ._samples import SAMPLES, bash_error, http_error  # imports Airflow

    yield from (make() for make in chain.from_iterable(SAMPLES.values()))
    everything = " ".join(hints.words) or "boom"
    numbered = [f"{word} 7" for word in hints.words]
    yield from map(RuntimeError, [*hints.words, *numbered, everything, *ODD_TEXTS])
    for number in hints.numbers:
        with suppress(ValueError):  # not a status
            yield bash_error(number) if number < 256 else http_error(HTTPStatus(number))
    yield from _of_named_classes(hints)


def _of_named_classes(hints: Hints) -> Iterator[BaseException]:
    from ._samples import SAMPLES

    makers = list(chain.from_iterable(SAMPLES.values()))
    everything = " ".join(hints.words) or "boom"
    named = (word.rpartition(".") for word in hints.words if re.fullmatch(r"[\w.]*[A-Z]\w+", word))
    invented = [type(name, (Exception,), {"__module__": module}) for module, _, name in named]
    for cls in (*hints.classes, *invented):
        # A sample has its class's attributes, such as a response, which one built from a message would lack.
        sample = next((make() for make in makers if type(make()) is cls), None)
        yield instance(cls, everything) if sample is None else planted(sample, everything)
