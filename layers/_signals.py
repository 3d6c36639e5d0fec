"""Decides from the evidence that an exception already carries."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from ..combinators import Decision, Layer, TaskFailure, Trace
from ..combinators._reading.error import MOST_ERRORS, Error
from ..combinators._spelling import seconds
from ._categories import DEFAULT_CATEGORIES, decide

_BY_STATUS = {
    **dict.fromkeys((401, 403, 407), "auth"),
    **dict.fromkeys((400, 413, 415, 422), "data"),
    **dict.fromkeys((404, 410), "resource"),
    **dict.fromkeys((405, 501), "permanent"),
    **dict.fromkeys((408, 504), "network"),
    **dict.fromkeys((425, 500, 502, 503, 529), "transient"),
    429: "rate_limit",
}
# By name, subclasses included, so that a library's own count too. The last two are httpx's.
_NETWORK_TYPES = frozenset(
    {"ConnectionError", "TimeoutError", "gaierror", "NetworkError", "TimeoutException"}
)
# Exact built-in classes only: a library's subclass may mean anything. Each has the words that
# its message must hold. KeyError and the like are left out, as late data raises them too.
_FAILING_TYPES: dict[type[BaseException] | None, tuple[str, str]] = {
    PermissionError: ("auth", ""),
    FileNotFoundError: ("resource", ""),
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
# A 403 can be a rate limit and a 400 a throttle.
_MAY_PASS = re.compile(
    r"rate.?limit|limit.?exceeded|throttl|quota|too many|try again|temporar|timed out|another process", re.I
)
_SEARCHED = 8192


@dataclass(frozen=True, repr=False)
class Signals(Layer):
    def _explain(self, failure: TaskFailure) -> Trace:
        findings = [_read(error, failure._delay_cap) for error in failure._errors]
        retries = [found for found in findings if found and found.should_retry]
        if retries:  # one sign that the trouble may pass outweighs any other
            asked = [
                f for e, f in zip(failure._errors, findings, strict=True) if f and e.retry_after is not None
            ]
            return self._decide(max(asked or retries, key=lambda found: found.delay or timedelta(0)))
        fails = [f for e, f in zip(failure._errors, findings, strict=True) if f and not e._only_handled]
        if fails and _every_branch_fails(failure._errors, findings):
            return self._decide(fails[0])
        return self._abstain()

    def __repr__(self) -> str:
        return "signals()"


def _read(error: Error, cap: timedelta) -> Decision | None:
    status = f"HTTP {error.http_status}" if error.http_status else error.exception_type
    by_status = _BY_STATUS.get(error.http_status or 0)
    if error.retry_after is not None:
        name = by_status if by_status and DEFAULT_CATEGORIES[by_status].retry else "rate_limit"
        found = _finding(name, f"{status} with Retry-After {seconds(error.retry_after)}s")
        return replace(found, delay=min(error.retry_after, cap))
    text = error.message[:_SEARCHED]
    category = by_status if error.http_status else _by_type(error, text)
    if category is None or (not DEFAULT_CATEGORIES[category].retry and _MAY_PASS.search(text)):
        return None
    return _finding(category, status)


def _by_type(error: Error, text: str) -> str | None:
    cls = error._class
    if _NETWORK_TYPES & {error.exception_type, *(base.__name__ for base in (cls.__mro__ if cls else ()))}:
        return "network"
    category, words = _FAILING_TYPES.get(cls, (None, ""))
    return category if re.search(words, text) else None


def _finding(category: str, evidence: str) -> Decision:
    return decide(category, DEFAULT_CATEGORIES[category], f"{category}, from {evidence}")


def _every_branch_fails(errors: tuple[Error, ...], findings: list[Decision | None]) -> bool:
    """A group with a member that nothing explains, or that was too large to read, is not failed."""
    raised = {position: error for position, error in enumerate(errors) if not error._only_handled}
    explained: set[int] = set()
    for position, error in raised.items():
        if findings[position] or error._parent in explained:
            explained.add(position)
    leaves = raised.keys() - {error._parent for error in raised.values()}
    return leaves <= explained and len(errors) < MOST_ERRORS


def signals() -> Layer:
    """Decide from HTTP statuses, Retry-After and built-in exception types; abstain when they are unclear.

    >>> signals()(TaskFailure.from_text("HTTPError: HTTP Error 503: Service Unavailable")).unwrap().reason
    'transient, from HTTP 503'
    """
    return Signals()
