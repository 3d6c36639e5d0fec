"""What the evidence in one error comes to."""

from ..._failure import UNCLEAR, Error, JobError
from ..._knowledge.table import DECISIVE, SPECIFIC, Finding, vendor_findings
from ..._knowledge.wording import cause_text, must_not_fail
from .._categories import should_retry


def is_retryable(finding: Finding) -> bool:
    return should_retry(finding.category) is True


def strongest_finding(error: Error) -> Finding | None:
    """The most specific evidence decides. In a tie, general signs retry, and vendor codes give None."""
    findings = _findings(error)
    if not findings:
        return None
    weight = max(finding.weight for finding in findings)
    clear = [finding for finding in findings if finding.category != UNCLEAR]
    heaviest = [finding for finding in findings if finding.weight == weight]
    retryable = [finding for finding in heaviest if is_retryable(finding)]
    fatal = [finding for finding in heaviest if should_retry(finding.category) is False]
    if retryable and (weight != SPECIFIC or not fatal):
        throttled = any(finding.category == "rate_limit" for finding in clear)
        category = "rate_limit" if throttled else retryable[0].category
    elif fatal == heaviest and not must_not_fail(error):
        category = fatal[0].category
    else:
        return None
    return next(finding for finding in clear if finding.category == category)._replace(weight=weight)


def _findings(error: Error) -> list[Finding]:
    if isinstance(error, JobError) and error.category:
        return [Finding(error.category, DECISIVE, "the job's own report")]
    found = vendor_findings(error, cause_text(error))
    if error.retry_after:
        retryable = filter(is_retryable, found)
        source = f"HTTP {error.http_status}" if error.http_status else error.exception_type
        found.append(next(retryable, Finding("rate_limit", SPECIFIC, source))._replace(weight=SPECIFIC))
    return found
