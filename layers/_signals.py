"""Decides from the evidence that an exception already carries."""

import re
from dataclasses import dataclass
from datetime import timedelta

from ..combinators import Decision, Layer, TaskFailure, Trace
from ..combinators._reading.error import MOST_ERRORS, Error
from ..combinators._reading.evidence import SEARCHED
from ..combinators._spelling import seconds
from ._categories import DEFAULT_CATEGORIES, decide

_BY_STATUS = {
    **dict.fromkeys((401, 403, 407), "auth"),
    **dict.fromkeys((400, 413, 415, 422), "data"),
    404: "resource",
    **dict.fromkeys((405, 501), "permanent"),
    **dict.fromkeys((408, 504), "network"),
    **dict.fromkeys((425, 500, 502, 503, 529), "transient"),
    429: "rate_limit",
}
# By name, subclasses included, so that the HTTP clients' own count too, live or pasted.
_NETWORK_TYPES = frozenset(
    {"ConnectionError", "TimeoutError", "gaierror", "RemoteDisconnected"}
    | {"NetworkError", "ConnectError", "TimeoutException", "ConnectTimeout", "ReadTimeout"}
)
# Exact built-in classes only: a library's subclass may mean anything. Each has the words that
# its message must hold. KeyError and the like are left out, as late data raises them too.
_FAILING_TYPES: dict[type[BaseException] | None, tuple[str, str]] = {
    PermissionError: ("auth", ""),
    FileNotFoundError: ("resource", r"^(?!\[Errno 2\][^:]*$)"),  # with no name, a socket that is not up yet
    ValueError: ("data", "^invalid literal for|^could not convert|does not match format|^Invalid isoformat"),
    UnicodeDecodeError: ("data", ""),
    UnicodeEncodeError: ("data", ""),
    TypeError: ("permanent", r"unexpected keyword argument|missing \d+ required|positional arguments? but"),
    AttributeError: ("permanent", "^module .* has no attribute"),
    **dict.fromkeys(
        (ImportError, ModuleNotFoundError, NameError, NotImplementedError, SyntaxError, IndentationError),
        ("permanent", ""),
    ),
}
# A 403 can be a rate limit, a 400 a throttle, and an ImportError a sick machine.
_MAY_PASS = re.compile(
    r"(?:rate|limit).?(?:limit|exceeded|reached)|throttl|quota|too many|concurrent|overload"
    r"|try again|\bretry\b|temporar|timed out|request.?timeout|not (?:\w+ )?(?:ready|yet)"
    r"|another process|allocate memory|stale file",
    re.IGNORECASE,
)
# Code catches these as control flow, so one that was being handled says nothing about the failure.
_ROUTINE = (LookupError, AttributeError, StopIteration)


@dataclass(frozen=True, repr=False)
class Signals(Layer):
    def _explain(self, failure: TaskFailure) -> Trace:
        errors = failure._errors
        findings = [_read(error, failure._delay_cap) for error in errors]
        found = [(error, finding) for error, finding in zip(errors, findings, strict=True) if finding]
        if retries := [(error, finding) for error, finding in found if finding.should_retry]:
            # One sign that the trouble may pass outweighs any other, and a server's own word comes first.
            return self._decide(max(retries, key=lambda r: (r[0].retry_after is not None, r[1].delay))[1])
        if not (found and _all_explained(errors, findings)):
            return self._abstain()
        if any(_MAY_PASS.search(error.message[:SEARCHED]) for error in errors):
            return self._abstain("no match", "the message suggests that it may pass")
        return self._decide(next(finding for error, finding in found if not error._place.only_handled))

    def __repr__(self) -> str:
        return "signals()"


def _read(error: Error, cap: timedelta) -> Decision | None:
    by_status = _finding(_BY_STATUS.get(error.http_status or 0), f"HTTP {error.http_status}")
    by_type = _finding(_by_type(error), error.exception_type)
    passing = next((found for found in (by_status, by_type) if found and found.should_retry), None)
    if error.retry_after is None:
        return passing or (by_status if error.http_status else by_type)
    category = passing.category if passing else "rate_limit"
    source = f"HTTP {error.http_status}" if error.http_status else error.exception_type
    reason = f"{category}, from {source} with Retry-After {seconds(error.retry_after)}s"
    return Decision.retry(min(error.retry_after, cap), reason, category=category)


def _by_type(error: Error) -> str | None:
    cls = error._class
    if _NETWORK_TYPES & {error.exception_type, *(base.__name__ for base in (cls.__mro__ if cls else ()))}:
        return "network"
    category, words = _FAILING_TYPES.get(cls, (None, ""))
    return category if re.search(words, error.message[:SEARCHED]) else None


def _finding(category: str | None, evidence: str) -> Decision | None:
    return (
        decide(category, DEFAULT_CATEGORIES[category], f"{category}, from {evidence}") if category else None
    )


def _all_explained(errors: tuple[Error, ...], findings: list[Decision | None]) -> bool:
    """Whether each chain of causes, in each member of a group, has a finding.

    An error that was being handled needs its own: the outer one may only be a clean-up that went wrong.
    """
    explained: set[int] = set()
    for position, error in enumerate(errors):
        if error._place.link == "context":
            inherits = issubclass(error._class or Exception, _ROUTINE)
        else:
            inherits = error._place.parent in explained
        if inherits or findings[position]:
            explained.add(position)
    wrappers = {error._place.parent for error in errors if error._place.link != "context"}
    return set(range(len(errors))) - wrappers <= explained and len(errors) < MOST_ERRORS


def signals() -> Layer:
    """Decide from HTTP statuses, Retry-After and built-in exception types; abstain when they are unclear.

    >>> signals()(TaskFailure.from_text("HTTPError: HTTP Error 503: Service Unavailable")).unwrap().reason
    'transient, from HTTP 503'
    """
    return Signals()
