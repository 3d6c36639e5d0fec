"""What is known of one error. Each part is worked out once, and only if it is asked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from .._failure import UNCLEAR, Error
from .._failure.job_errors import JobError, WrapperError
from .fixed_limits import fixed_limit_findings
from .table import (
    DECISIVE,
    GENERAL,
    HINT,
    RETRYABLE,
    SPECIFIC,
    TAUGHT,
    Finding,
    Subject,
    find,
    nameless,
    our_findings,
)
from .vendor_codes import VendorCodes
from .wording import cause_text, must_not_fail, without_advice

_CAUSE_FOLLOWS = (
    r'\(Caused by |\bCause: |Failed to execute request: |Internal Server Error \("|failed with error: '
)


@dataclass(frozen=True)
class AssessedError:
    error: Error
    taught: tuple[VendorCodes, ...] = ()

    @cached_property
    def text_with_names(self) -> str:
        return cause_text(self.error)

    @cached_property
    def text(self) -> str:
        """What is judged: no advice, and no name that a user chose."""
        return nameless(without_advice(self.text_with_names))

    @cached_property
    def _listed(self) -> list[Finding]:
        in_codes = self.text.replace("_", " ").lower()  # hints count inside a code too, as in LOCK_TIMEOUT
        subject = Subject.of(self.error, self.text_with_names, f"{self.text} {in_codes}")
        return our_findings(subject) + fixed_limit_findings(subject.lowered)

    @cached_property
    def findings(self) -> list[Finding]:
        error = self.error
        if taught := self._taught_findings():
            return taught
        if isinstance(error, JobError) and error.category:
            return [Finding(error.category, DECISIVE, "the job's own report")]
        found = [finding for finding in self._listed if finding.weight > HINT]
        if error.retry_after:
            source = f"HTTP {error.http_status}" if error.http_status else error.exception_type
            asked = next(filter(is_transient, found), Finding("rate_limit", SPECIFIC, source))
            found.append(asked._replace(weight=SPECIFIC))
        return found

    @cached_property
    def finding(self) -> Finding | None:
        """The heaviest evidence decides. In a tie, general signs retry, and specific codes are unclear."""
        if not self.findings:
            return None
        weight = max(finding.weight for finding in self.findings)
        heaviest = [finding for finding in self.findings if finding.weight == weight]
        transient = [finding for finding in heaviest if is_transient(finding)]
        permanent = [finding for finding in heaviest if is_permanent(finding)]
        if weight == GENERAL and transient and self._wraps_another_cause():
            return Finding(UNCLEAR, weight, "")
        if transient and (weight != SPECIFIC or not permanent):
            is_throttled = any(finding.category == "rate_limit" for finding in self.findings)
            category = "rate_limit" if is_throttled else transient[0].category
        elif permanent == heaviest and (weight == TAUGHT or not must_not_fail(self.error)):
            category = permanent[0].category
        else:
            return Finding(UNCLEAR, weight, "")
        named = next(finding for finding in self.findings if finding.category == category)
        return named._replace(weight=weight, never_passes=all(found.never_passes for found in heaviest))

    @property
    def weight(self) -> int:
        return self.finding.weight if self.finding else 0

    @property
    def must_not_fail(self) -> bool:
        return self.weight < TAUGHT and must_not_fail(self.error)

    @property
    def hints(self) -> set[str]:
        return {finding.category for finding in self._listed if finding.weight == HINT}

    def _wraps_another_cause(self) -> bool:
        """Its code may be only a wrapper's, as its words tell of something that is not known to pass."""
        if self.hints == {"permanent"}:
            return True
        *wrappers, cause = re.split(_CAUSE_FOLLOWS, self.text)
        if not (wrappers and cause.strip()) or self.error.http_status == 429:
            return False
        inner = Subject.of(Error(exception_type="", message=cause), cause, cause)
        return not any(map(is_transient, our_findings(inner)))

    def _taught_findings(self) -> list[Finding]:
        """A team's entries are sought in names too, as it may well have listed one."""
        if not self.taught:
            return []
        error = self.error
        if isinstance(error, WrapperError):
            error = replace(error.original, message=error.summary, exit_code=error.exit_code)
        text = cause_text(error)
        subject = Subject.of(error, text, text)
        return [finding for codes in self.taught for finding in find(codes, TAUGHT, subject)]


def is_transient(finding: Finding | None) -> bool:
    return finding is not None and finding.category in RETRYABLE


def is_permanent(finding: Finding | None) -> bool:
    return finding is not None and finding.category not in (*RETRYABLE, UNCLEAR)
