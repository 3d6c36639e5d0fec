"""The errors that are judged: a failure's own, with each wrapper replaced by what it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeAlias

from .._failure import UNCLEAR, Error, Link, Place, walk_errors
from .._failure.job_errors import WrapperError
from .._redaction import bounded
from .adapters import job_behind
from .failed_job import Adapter, FailedJob
from .parsed_error import Linked, ParsedError
from .printed_evidence import with_evidence

# Classes that say nothing themselves, and that code raises after it has printed the real error.
_GENERIC = {"Exception", "RuntimeError", "ValueError", "AirflowException", "SystemExit", "AssertionError"}
_MOST_SEARCHED = 5  # wrappers of one failure whose output is read


class _Node(NamedTuple):
    """An error that was raised, and what lies behind it."""

    error: Error
    links: _Links
    job: FailedJob | None = None  # if it is a wrapper
    is_bare: bool = False  # a wrapper with nothing of its own, which adds nothing inside another


_Links: TypeAlias = Sequence[tuple[Link, _Node | ParsedError]]


def diagnose(
    errors: tuple[Error, ...], output: str, now: datetime, adapters: Sequence[Adapter] = ()
) -> tuple[Error, ...]:
    """Outermost first. It holds nearby errors too, which may prove idle."""
    jobs = [job_behind(error, adapters) for error in errors]
    if not (output or errors[0]._output or any(jobs)):
        return errors
    root: _Node | ParsedError = _tree(errors, jobs, output)
    placed = walk_errors(root, lambda node: node.links)
    return tuple(_as_error(node, place, now) for node, place in placed)


def _tree(errors: Sequence[Error], jobs: Sequence[FailedJob | None], output: str) -> _Node:
    """Built from the innermost error outwards, as each comes after the one that holds it."""
    held: list[list[tuple[Link, _Node]]] = [[] for _ in errors]
    searched = [at for at, job in enumerate(jobs) if job and not (job.error or job._parsed)][:_MOST_SEARCHED]
    for at in reversed(range(1, len(errors))):
        error, job, place = errors[at], jobs[at], errors[at]._place
        # The real cause only looks handled, where an operator's clean-up raised too.
        was_hidden = place.parent == 0 and jobs[0] and jobs[0]._behind == "cause"
        printed = output if was_hidden or not error.was_handled else ""
        node = _wrapper(error, job, held[at], printed, at in searched) if job else _Node(error, held[at])
        if 0 <= place.parent < at:
            held[place.parent].insert(0, (place.link, node))
    if jobs[0]:
        return _wrapper(errors[0], jobs[0], held[0], output, is_searched=True)
    return _plain(errors[0], held[0], output or errors[0]._output)


def _wrapper(
    error: Error, job: FailedJob, held: Sequence[tuple[Link, _Node]], output: str, is_searched: bool
) -> _Node:
    """Its cause is what the platform said, or an error that was raised before it, or else what it printed."""
    from .reported import reported_errors  # an ordinary exception needs no reader

    held = [(link, node) for link, node in held if not node.is_bare]
    has_own = job.error or job._parsed or job._logged or job.output or job.exit_code or job._is_cut_short
    is_bare = not (held or has_own or error._output or error.exit_code)
    if job._behind == "unrelated":
        held = []
    elif job._behind == "cause":
        held = [("cause" if link == "context" else link, node) for link, node in held]
    found: Linked = tuple(("cause", reported) for reported in reported_errors(job, output))
    if is_searched and not found and all(link == "context" for link, _ in held):
        # What the exception kept may be only the last lines, so the task's output is read before it.
        found = _printed([job._own_lines(output), bounded(job.output), error._output])
    if job._is_cut_short:
        found += (("cause", ParsedError("The platform's account of the job is cut short", UNCLEAR)),)
    return _Node(error, _grouped([*found, *held]), job, is_bare)


def _printed(outputs: Sequence[str]) -> Linked:
    """The errors in the first of these that shows a cause."""
    from .output import errors_in

    readings = [errors_in(output) for output in outputs if output]
    chosen = next(filter(_has_cause, readings), None) or [pair for reading in readings for pair in reading]
    # In the task's output the operator's own lines may follow the job's.
    last_words = {error.text for reading in readings for _, error in reading if error.source == "last word"}
    return tuple(
        (link, error._replace(source="last word") if error.text in last_words else error)
        for link, error in chosen
    )


def _plain(error: Error, held: _Links, output: str) -> _Node:
    """An error that no adapter knows may be a wrapper all the same, or a result of what was printed."""
    if not output:
        return _Node(error, held)
    from .wording import is_fallout, says_nothing

    line = f"{error.exception_type}: {error.message}"
    is_generic = error.exception_type in _GENERIC and not held
    if not (is_generic or is_fallout(line) or error.exception_type == "NameError"):
        return _Node(error, held)
    from .output import errors_before, errors_in

    found = errors_in(output) if is_generic else ()
    if _has_cause(found):
        (link, first), *rest = found
        # A virtualenv task raises the message of the real exception, without its class.
        if error.message and first.text.startswith(error.message[:200]):
            return _Node(error, _grouped([(link, first._replace(source="reported")), *rest]), FailedJob())
        if says_nothing(error.message):  # with no exit code, only dbt is known to have given up
            guesses = [
                (link, told if told.category else told._replace(source="guessed")) for link, told in found
            ]
            return _Node(error, _grouped(guesses), FailedJob())
    elif found and says_nothing(error.message):  # the output ends in a warning
        held = found
    return _Node(error, [*held, *errors_before(line, output)])


def _has_cause(found: Linked) -> bool:
    return any(link == "cause" for link, _ in found)


def _grouped(found: _Links) -> _Links:
    """Several causes are a group: one is enough to retry, and all must agree to fail."""
    if sum(link == "cause" for link, _ in found) < 2:
        return found
    return [("member" if link == "cause" else link, node) for link, node in found]


def _as_error(node: _Node | ParsedError, place: Place, now: datetime) -> Error:
    if isinstance(node, ParsedError):
        return with_evidence(node.as_job_error(place), now)
    error, job = replace(node.error, _place=place), node.job
    if job is None:
        return error
    # An adapter knows better than a number in the text, but not than an attribute or a caller.
    is_given = error.exit_code not in (None, error._printed[1].exit_code)
    code = error.exit_code if is_given or job.exit_code is None else job.exit_code
    summary = job._summary or error.message
    return WrapperError(
        exception_type="", message="", exit_code=code, original=error, summary=summary, _place=place
    )
