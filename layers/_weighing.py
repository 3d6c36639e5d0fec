"""What the evidence in one error comes to."""

import re
from functools import lru_cache

from ..combinators._reading.error import Error
from ._categories import should_retry
from ._gist import gist, is_beyond_blame
from ._knowledge import TABLES
from ._knowledge.table import GENERAL, SPECIFIC, UNCLEAR, Finding, Subject, bare

_WORD = re.compile(r"(?<![\w/-])[A-Za-z]\w{5,60}")
_TEXT_FIELDS = ("exception_type", "module", "message", "http_status", "retry_after", "exit_code", "_output")
_NETWORK_BASES = {"ConnectionError", "TimeoutError", "NetworkError", "TimeoutException"}


def may_pass(finding: Finding) -> bool:
    return should_retry(finding.category) is True


def weigh(error: Error) -> Finding | None:
    if error._live_class:
        return _weigh(error)
    # A replay meets the same text again and again.
    return _weigh_text(Error(**{name: getattr(error, name) for name in _TEXT_FIELDS}))


def _weigh(error: Error) -> Finding | None:
    """The heaviest evidence decides. Between general signs a retry wins, and specific ones cancel out."""
    findings = _findings(error)
    if not findings:
        return None
    weight = max(finding.weight for finding in findings)
    clear = [finding for finding in findings if finding.category != UNCLEAR]
    heaviest = [finding for finding in findings if finding.weight == weight]
    passing = [finding for finding in heaviest if may_pass(finding)]
    lasting = [finding for finding in heaviest if should_retry(finding.category) is False]
    if passing and (weight != SPECIFIC or not lasting):
        throttled = any(finding.category == "rate_limit" for finding in clear)
        category = "rate_limit" if throttled else passing[0].category
    elif lasting == heaviest and not is_beyond_blame(error):
        category = lasting[0].category
    else:
        return None
    return next(finding for finding in clear if finding.category == category)._replace(weight=weight)


_weigh_text = lru_cache(maxsize=512)(_weigh)


def _findings(error: Error) -> list[Finding]:
    text = gist(error)
    subject = Subject(
        error, text, text.lower(), [(word, bare(word)) for word in dict.fromkeys(_WORD.findall(text))]
    )
    found = [finding for table in TABLES for finding in table.find(subject)]
    if (cls := error._class) and _NETWORK_BASES.intersection(base.__name__ for base in cls.__mro__):
        found.append(Finding("network", GENERAL, error.exception_type))
    if error.retry_after:
        passing = filter(may_pass, found)
        source = f"HTTP {error.http_status}" if error.http_status else error.exception_type
        found.append(next(passing, Finding("rate_limit", SPECIFIC, source))._replace(weight=SPECIFIC))
    return found
