"""The errors that are judged: a failure's own, with each wrapper replaced by what it stands for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias

from .._failure import Error, JobError, Link, Place, Source, WrapperError, walk_errors
from .adapters import job_behind
from .parsed_error import ParsedError
from .printed_evidence import with_evidence

_Links: TypeAlias = Sequence[tuple[Link, Error | ParsedError]]

# Classes that say nothing themselves, and that code raises after it has printed the real error.
_GENERIC = {"Exception", "RuntimeError", "ValueError", "AirflowException", "SystemExit", "AssertionError"}
_MOST_SEARCHED = 5  # wrappers of one failure whose output is read


def diagnose(
    errors: tuple[Error, ...], output: str, now: datetime, adapters: tuple[object, ...] = ()
) -> tuple[Error, ...]:
    if not (output or any(job_behind(error) or error._output for error in errors)):
        return errors
    wrappers: set[int] = set()
    searched: list[Error] = []
    held: dict[int, list[tuple[Link, Error]]] = {id(error): [] for error in errors}
    for error in errors[1:]:
        if 0 <= error._place.parent < len(errors):
            held[id(errors[error._place.parent])].append((error._place.link, error))

    for error in reversed(errors):  # a wrapper inside another, with nothing behind it, adds nothing
        if job_behind(error):
            held[id(error)] = [
                (link, one) for link, one in held[id(error)] if held[id(one)] or not _is_bare(one)
            ]

    def links(node: Error | ParsedError) -> _Links:
        if isinstance(node, ParsedError):
            return node.links
        printed = "" if node._place.only_handled and not _was_hidden(node, errors) else output
        if job_behind(node):
            is_wrapper, found = True, _behind_wrapper(node, held[id(node)], printed, searched)
        elif node is errors[0]:
            is_wrapper, found = _behind_plain(node, held[id(node)], printed or node._output)
        else:
            return held[id(node)]
        if is_wrapper:
            wrappers.add(id(node))
        return _as_members(found)

    root: Error | ParsedError = errors[0]
    return tuple(
        _error_of(node, place, id(node) in wrappers, now) for node, place in walk_errors(root, links)
    )


def _was_hidden(error: Error, errors: tuple[Error, ...]) -> bool:
    """Whether it is the real cause, which only looks handled because an operator's clean-up raised too."""
    job = job_behind(errors[0])
    return error._place.parent == 0 and job is not None and job.behind == "cause"


def _is_bare(error: Error) -> bool:
    job = job_behind(error)
    return bool(job and not (job.complaints or job.log or job.logged or error._output or error.exit_code))


def _behind_wrapper(error: Error, held: _Links, output: str, searched: list[Error]) -> _Links:
    job = job_behind(error)
    assert job
    if job.behind != "context":
        held = [("cause" if link == "context" else link, one) for link, one in held if job.behind == "cause"]
    complaints = job.complaints or (job.logged(output) if job.logged else ())
    if complaints or any(link != "context" for link, _ in held):
        return [*(("cause", complaint) for complaint in complaints), *held]
    searched.append(error)
    if len(searched) > _MOST_SEARCHED:
        return held
    from .output import complaints_in  # slow to load, and only wrappers need it

    # What the exception kept may be only the last lines, so the task's output is read before it.
    found = [complaints_in(text) for text in (output, job.log, error._output) if text]
    chosen = next(filter(_has_cause, found), next(filter(None, found), ()))
    # In the task's output the operator's own lines may follow the job's.
    last_words = {one.text for some in found for _, one in some if one.source == "last word"}
    return [*(_known_as("last word", pair) if pair[1].text in last_words else pair for pair in chosen), *held]


def _known_as(source: Source, found: tuple[Link, ParsedError]) -> tuple[Link, ParsedError]:
    return found[0], found[1]._replace(source=source)


def _behind_plain(error: Error, held: _Links, output: str) -> tuple[bool, _Links]:
    """Whether an error that no adapter knows is a wrapper all the same, and what lies behind it."""
    if not output:
        return False, held
    from .output import complaints_in, is_fallout, lines_of, says_nothing, trouble_before

    line = f"{error.exception_type}: {error.message}"
    if error.exception_type in _GENERIC and not held:
        found = complaints_in(output)
        # A virtualenv task raises the message of the real exception, without its class.
        is_echo = error.message and any(one.text.startswith(error.message[:200]) for _, one in found[:1])
        if is_echo:
            return _has_cause(found), [_known_as("reported", found[0]), *found[1:]]
        if found and says_nothing(error.message):  # with no exit code, only dbt is known to have given up
            return _has_cause(found), [one if one[1].category else _known_as("guessed", one) for one in found]
    elif not (is_fallout(line) or error.exception_type == "NameError"):
        return False, held
    return False, [*held, *trouble_before(line, lines_of(output))]


def _has_cause(found: _Links) -> bool:
    return any(link == "cause" for link, _ in found)


def _as_members(found: _Links) -> _Links:
    """Several causes are a group: one is enough to retry, and all must agree to fail."""
    if sum(link == "cause" for link, _ in found) < 2:
        return found
    return [("member" if link == "cause" else link, one) for link, one in found]


def _error_of(node: Error | ParsedError, place: Place, is_wrapper: bool, now: datetime) -> Error:
    if isinstance(node, ParsedError):
        quote = node.shown or node.line
        found = JobError(**node.as_fields(place), quote=quote, category=node.category, source=node.source)
        return with_evidence(found, now)
    if is_wrapper:
        job = job_behind(node)
        code = job.exit_code if job and node.exit_code is None else node.exit_code
        original, summary = replace(node, _place=place), (job and job.summary) or node.message
        return WrapperError(
            exception_type="", message="", exit_code=code, original=original, summary=summary, _place=place
        )
    return replace(node, _place=place)
