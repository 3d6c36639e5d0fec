"""What a failure is to its task's history: which error it is, and whether a repeat of it proves anything."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .._failure import MOST_READ, Error, root_positions
from .._failure.job_errors import JobError, WrapperError
from .._redaction import excerpt
from .._support import lookup
from .assessment import Assessment, is_known_transient

_LAST_LINES, _LONGEST_LINE = 20, 500
_URL_ATTRIBUTES = ("request.url", "response.url", "__dict__.url", "request_info.url")
_ADDRESS = r"""(?x)
    \b[a-z][a-z0-9+]{1,15}://(?:[^\s/@'"]{0,200}@)?(?P<host>[\w.:-]{1,260})(?P<path>[/?][\w./=%+?&-]{0,500})?
    | (?i:\bhost(?:name)?(?:=|\ name\ |\ )|\bserver\ (?:at|on)\ )
        ['"](?P<named>[\w.-]{1,260})['"](?P<port>,\ port=\d+)?
"""
_RANDOM = r"""(?x)\b\w{8}(?:-\w{4}){3}-\w{12}\b
    | (?<=tmp)(?:[a-z0-9_]{8}|\.[A-Za-z0-9]{10})\b | (?<=/venv-call)\w{8}\b | (?<=/venv)\w{8}\b"""
# Letters, perhaps with a number as in `s3`, `address1` or `v2`. Any other mix of the two is an ID.
_WORD = r"(?<![^\W_])(?!(?i:[a-f\d]{6,})(?![^\W_]))(?:v\d|[^\W\d_]{2,}+\d{0,2}+|[^\W\d_]\d)(?![^\W_])"
_CALENDAR = r"""(?ix)
    jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?
    |(?:nov|dec)(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m
"""
_NOTHING_THERE = (
    r"(?i)\b(?:empty|emptydata\w*|not (?:yet|ready)|still being"
    r"|(?:no|0|zero) (?!such)(?:\w+ )?(?:data|rows?|records?|files?|results?|objects?|partitions?))\b"
)


class Sighting(NamedTuple):
    signature: str  # what the same error has in every run
    classes: str = ""  # of its root causes
    may_pass: bool = False
    may_lack_input: bool = False


def sighting(assessment: Assessment, fingerprint: str, output: str) -> Sighting:
    errors = assessment.errors
    roots = [errors[root] for root in root_positions(errors)]
    last = [line[:_LONGEST_LINE] for line in output.splitlines()[-_LAST_LINES:]]
    has_no_cause = all(isinstance(root, WrapperError) for root in roots)
    is_a_job = any(isinstance(error, JobError | WrapperError) for error in errors)
    said = [text for error in errors[:MOST_READ] for text in _texts(error)]
    named = {*_hosts(said), *_words(said)}
    named |= {*_hosts(last), *_words(last if has_no_cause else _addresses(last))} if is_a_job else set()
    return Sighting(
        ascii((fingerprint, sorted(named))),
        ascii(sorted({root.exception_type for root in roots})),
        # The error may be only what came of the trouble that the task logged.
        may_pass=assessment.is_transient or any(map(_tells_of_trouble, last)),
        may_lack_input=assessment.may_be_late
        or any(root.http_status == 404 or _finds_nothing(root) for root in roots)
        or (has_no_cause and not output.strip()),  # as `test -f` fails
    )


def _texts(error: Error) -> list[str]:
    held = [str(url) for path in _URL_ATTRIBUTES if (url := lookup(error.exception, path))]
    return [
        excerpt(text) for text in (error.summary if isinstance(error, WrapperError) else error.message, *held)
    ]


def _addresses(texts: Sequence[str]) -> list[str]:
    return [found[0] for text in texts for found in re.finditer(_ADDRESS, text)]


def _hosts(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        for found in re.finditer(_ADDRESS, text):
            yield f"{found['host'] or found['named']}{found['port'] or ''}".lower()


def _words(texts: Sequence[str]) -> Iterator[str]:
    """A fingerprint passes over hosts, paths and any name with a digit, as a storm's tasks differ in them."""
    for text in texts:
        words = re.findall(_WORD, re.sub(_RANDOM, "", text))
        yield from (word for word in words if not re.fullmatch(_CALENDAR, word))


@lru_cache(maxsize=4096)  # in a replay, a task prints much the same in every run
def _tells_of_trouble(line: str) -> bool:
    return is_known_transient(Error(exception_type="", message=line))


def _finds_nothing(error: Error) -> bool:
    return bool(re.search(_NOTHING_THERE, f"{error.exception_type}: {excerpt(error.message)}"))
