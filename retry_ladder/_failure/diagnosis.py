"""The errors that are judged: a failure's own, with each wrapper replaced by what it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .complaint import Complaint, Source
from .error import Error, Link, Place, walk_errors

_Links: TypeAlias = Sequence[tuple[Link, Error | Complaint]]

# Classes that say nothing themselves, and that code raises after it has printed the real error.
_GENERIC = {"Exception", "RuntimeError", "ValueError", "AirflowException", "SystemExit", "AssertionError"}
_MOST_SEARCHED = 5  # wrappers of one failure whose output is read


@dataclass(frozen=True, kw_only=True)
class JobError(Error):
    """An error that was found behind a wrapper."""

    quote: str  # not yet redacted
    category: str | None  # where the platform's own word settles it
    source: Source


@dataclass(frozen=True, kw_only=True)
class Wrapper(Error):
    """What is left of one: its exit code, and no words."""


def diagnose(errors: tuple[Error, ...], output: str) -> tuple[Error, ...]:
    if not (output or any(error._job or error._output for error in errors)):
        return errors
    wrappers: set[int] = set()
    searched: list[Error] = []
    held: dict[int, list[tuple[Link, Error]]] = {id(error): [] for error in errors}
    for error in errors[1:]:
        if 0 <= error._place.parent < len(errors):
            held[id(errors[error._place.parent])].append((error._place.link, error))

    for error in reversed(errors):  # a wrapper inside another, with nothing behind it, adds nothing
        if error._job:
            held[id(error)] = [
                (link, one) for link, one in held[id(error)] if held[id(one)] or not _is_bare(one)
            ]

    def links(node: Error | Complaint) -> _Links:
        if isinstance(node, Complaint):
            return node.links
        printed = "" if node._place.only_handled and not _was_hidden(node, errors) else output
        if node._job:
            is_wrapper, found = True, _behind_wrapper(node, held[id(node)], printed, searched)
        elif node is errors[0]:
            is_wrapper, found = _behind_plain(node, held[id(node)], printed or node._output)
        else:
            return held[id(node)]
        if is_wrapper:
            wrappers.add(id(node))
        return _as_members(found)

    root: Error | Complaint = errors[0]
    return tuple(_error_of(node, place, id(node) in wrappers) for node, place in walk_errors(root, links))


def _was_hidden(error: Error, errors: tuple[Error, ...]) -> bool:
    """Whether it is the real cause, which only looks handled because an operator's clean-up raised too."""
    job = errors[0]._job
    return error._place.parent == 0 and job is not None and job.behind == "cause"


def _is_bare(error: Error) -> bool:
    job = error._job
    return bool(job and not (job.complaints or job.log or job.logged or error._output or error.exit_code))


def _behind_wrapper(error: Error, held: _Links, output: str, searched: list[Error]) -> _Links:
    assert error._job
    job = error._job
    if job.behind != "context":
        held = [("cause" if link == "context" else link, one) for link, one in held if job.behind == "cause"]
    complaints = job.complaints or (job.logged(output) if job.logged else ())
    if complaints or any(link != "context" for link, _ in held):
        return [*(("cause", complaint) for complaint in complaints), *held]
    searched.append(error)
    if len(searched) > _MOST_SEARCHED:
        return held
    from .complaints import complaints_in  # slow to load, and only wrappers need it

    # What the exception kept may be only the last lines, so the task's output is read before it.
    found = [complaints_in(text) for text in (output, job.log, error._output) if text]
    chosen = next(filter(_has_cause, found), next(filter(None, found), ()))
    # In the task's output the operator's own lines may follow the job's.
    last_words = {one.text for some in found for _, one in some if one.source == "last word"}
    return [*(_known_as("last word", pair) if pair[1].text in last_words else pair for pair in chosen), *held]


def _known_as(source: Source, found: tuple[Link, Complaint]) -> tuple[Link, Complaint]:
    return found[0], found[1]._replace(source=source)


def _behind_plain(error: Error, held: _Links, output: str) -> tuple[bool, _Links]:
    """Whether an error that no adapter knows is a wrapper all the same, and what lies behind it."""
    if not output:
        return False, held
    from .complaints import complaints_in, is_fallout, lines_of, says_nothing, trouble_before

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


def _error_of(node: Error | Complaint, place: Place, is_wrapper: bool) -> Error:
    if isinstance(node, Complaint):
        quote = node.shown or node.line
        return JobError(**node.as_fields(place), quote=quote, category=node.category, source=node.source)
    if is_wrapper:
        code = node._job.exit_code if node._job and node.exit_code is None else node.exit_code
        return Wrapper(exception_type="", message="", exit_code=code, _place=place)
    held = {name: getattr(node, name) for name in Error.__dataclass_fields__}
    held.update(_place=place, _printed=(node.message, node._printed[1]))
    return Error(**held)
