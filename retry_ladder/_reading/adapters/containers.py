"""What befalls a container on any platform: it is lost, it is killed, or it cannot be pulled or started."""

import re

from ..._failure import UNCLEAR
from ..._redaction import excerpt
from ..parsed_error import ParsedError
from .job import Job

Fate = tuple[ParsedError, ...]  # empty if the platform did nothing to the job, whose output then decides

# Each phrase has a space in it, so that no name of an image, a host or a secret can be taken for one.
_OBSTACLES = (
    (
        "rate_limit",
        r"(?<![\w:/.-])toomanyrequests: |too many requests|rate limit|(?:qps|rate|quota|data limit) exceeded",
    ),
    (
        "network",
        r"i/o timeout|(?:handshake|client\.) ?timeout\b(?: |$)|timed out|deadline exceeded|timeout waiting"
        r"|connection (?:refused|reset|issue)|no such host|no route to|network is unreachable"
        r"|server misbehaving|temporary failure|unexpected eof|: eof(?:\s|$)|(?:request|context) canceled",
    ),
    (
        "transient",
        r"internal server error|bad gateway|(?:service|temporarily) unavailable|gateway time-?out"
        r"|no space left|could not transition to|unexpected error while provisioning",
    ),
    # Another node may be of the right kind. Registries' tokens expire, and so are refused only for a time.
    (UNCLEAR, r"no match for platform|no matching manifest|token has expired|no basic auth credentials"),
    (
        "resource",
        r"manifest unknown|: not found(?:[\s.:]|$)|requested image not found|repository does not exist"
        r"|does not exist in the registry|can't find the specified secret|did not contain json key",
    ),
    (
        "permanent",
        r"invalid reference format|is not present with pull policy of never|executable file not found"
        r'|exec: "[^"\n]{1,500}": (?:permission denied|stat \S+ no such file)',
    ),
)


def lost(what: str, detail: str = "") -> Fate:
    return (_complaint(what, "transient", detail),)


def doomed(what: str, detail: str) -> Fate:
    return (_complaint(what, "permanent", detail),)


def undecided(what: str, detail: str = "") -> Fate:
    """It is left to the task, whatever the job printed."""
    return (_complaint(what, UNCLEAR, detail),)


def not_started(what: str, detail: str) -> Fate:
    """From the words of the runtime or the registry. Only those that certainly last are failed."""
    said = excerpt(detail).lower()
    category = next((category for category, phrases in _OBSTACLES if re.search(phrases, said)), UNCLEAR)
    return (_complaint(what, category, detail),)


def killed(exit_code: int | None, is_out_of_memory: bool = False) -> Fate:
    """A job that is killed prints nothing about it, so its last error is not the cause."""
    code = "" if exit_code is None else f", with exit code {exit_code}"
    if is_out_of_memory:
        return undecided(f"The container ran out of memory{code}")
    return undecided(f"The container was killed{code}") if exit_code == 137 else ()


def cut_short(job: Job) -> Job:
    """What is left of a cut dump may lead to a retry, but the rest may have told of an eviction."""
    doubt = undecided("The platform's account of the job is cut short")

    def logged(output: str) -> Fate:
        from ..output import complaints_in  # slow to load, and it imports this package

        return (*(one for _, one in complaints_in(output) or complaints_in(job.log)), *doubt)

    # The exit code goes too, as 127 alone would fail the task.
    return job._replace(
        complaints=job.complaints and (*job.complaints, *doubt), exit_code=None, logged=logged
    )


def _complaint(what: str, category: str, detail: str) -> ParsedError:
    return ParsedError(what, category, shown=f"{what}: {detail.strip()}" if detail.strip() else "")
