"""What the evidence in one error comes to."""

from ..._failure import GENERAL, SPECIFIC, UNCLEAR, Error, Finding, cause_text, must_not_fail, vendor_findings
from .._categories import should_retry

_NETWORK_BASES = {"ConnectionError", "TimeoutError", "NetworkError", "TimeoutException"}


def is_retryable(finding: Finding) -> bool:
    return should_retry(finding.category) is True


def strongest_finding(error: Error) -> Finding | None:
    """The heaviest evidence decides. Between general signs a retry wins, and specific ones cancel out."""
    findings = _findings(error)
    if not findings:
        return None
    weight = max(finding.weight for finding in findings)
    clear = [finding for finding in findings if finding.category != UNCLEAR]
    heaviest = [finding for finding in findings if finding.weight == weight]
    passing = [finding for finding in heaviest if is_retryable(finding)]
    lasting = [finding for finding in heaviest if should_retry(finding.category) is False]
    if passing and (weight != SPECIFIC or not lasting):
        throttled = any(finding.category == "rate_limit" for finding in clear)
        category = "rate_limit" if throttled else passing[0].category
    elif lasting == heaviest and not must_not_fail(error):
        category = lasting[0].category
    else:
        return None
    return next(finding for finding in clear if finding.category == category)._replace(weight=weight)


def _findings(error: Error) -> list[Finding]:
    found = vendor_findings(error, cause_text(error))
    if (cls := error._class) and _NETWORK_BASES.intersection(base.__name__ for base in cls.__mro__):
        found.append(Finding("network", GENERAL, error.exception_type))
    if error.retry_after:
        passing = filter(is_retryable, found)
        source = f"HTTP {error.http_status}" if error.http_status else error.exception_type
        found.append(next(passing, Finding("rate_limit", SPECIFIC, source))._replace(weight=SPECIFIC))
    return found
