"""What befalls a container on any platform: it is lost, it is killed, or it cannot be pulled or started."""

import re
from dataclasses import replace

from ..._failure import UNCLEAR
from ..._redaction import excerpt
from ..failed_job import FailedJob
from ..parsed_error import ParsedError

PlatformVerdict = tuple[
    ParsedError, ...
]  # empty if the platform did nothing to the job, whose output then decides

_NAMES = r"""(?<!\S)(?!i/o )(?:\\*["'][^\s"']+["']|\S*\w[/@_:-]\w\S*)"""  # of images, hosts and secrets
# The runtimes' and registries' own words. Each phrase has a space in it, so that no name is taken for one.
_OBSTACLES = (
    ("rate_limit", r"(?<![\w:/.-])toomanyrequests: |rate limit|(?:qps|quota|data limit) exceeded"),
    (
        "network",
        r"client\.timeout |deadline exceeded|timeout waiting|connection issue|unexpected eof|: eof(?:\s|$)"
        r"|(?:request|context) canceled|timed out",
    ),
    (
        "transient",
        r"service unavailable|gateway time-?out|no space left|could not transition to"
        r"|unexpected error while provisioning",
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


def lost(what: str, detail: str = "") -> PlatformVerdict:
    return (_verdict(what, "transient", detail),)


def permanent(what: str, detail: str) -> PlatformVerdict:
    return (_verdict(what, "permanent", detail),)


def undecided(what: str, detail: str = "") -> PlatformVerdict:
    """It is left to the task, whatever the job printed."""
    return (_verdict(what, UNCLEAR, detail),)


def not_started(what: str, detail: str) -> PlatformVerdict:
    """By the runtime's or the registry's words. Common trouble, such as a refused connection, comes first."""
    said = excerpt(detail).lower()
    category = next((category for category, phrases in _OBSTACLES if re.search(phrases, said)), UNCLEAR)
    verdict = _verdict(what, category, detail)
    if category in ("rate_limit", "network", "transient"):
        return (verdict,)
    return (verdict._replace(text=f"{what}: {re.sub(_NAMES, 'x', excerpt(detail))}", is_tentative=True),)


def killed(exit_code: int | None, is_out_of_memory: bool = False) -> PlatformVerdict:
    """A job that is killed prints nothing about it, so its last error is not the cause."""
    code = "" if exit_code is None else f", with exit code {exit_code}"
    if is_out_of_memory:
        return undecided(f"The container ran out of memory{code}")
    return undecided(f"The container was killed{code}") if exit_code == 137 else ()


def cut_short(job: FailedJob) -> FailedJob:
    """What is left of a cut dump may lead to a retry, but never to a FAIL, as exit code 127 alone would."""
    return replace(job, exit_code=None, _logged=None, _is_cut_short=True)


def _verdict(what: str, category: str, detail: str) -> ParsedError:
    return ParsedError(what, category, shown=f"{what}: {detail.strip()}" if detail.strip() else "")
