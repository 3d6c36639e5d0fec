"""A decision's reason, for a sentence that people read."""

import re

from ._decision import Decision

_CATEGORIES = {
    "rate_limit": "a rate limit",
    "network": "network trouble",
    "transient": "a temporary fault",
    "auth": "a refused login or permission",
    "resource": "something that does not exist",
    "data": "bad data",
    "permanent": "a bug or a wrong setting",
}


def evidence(decision: Decision) -> str:
    """The reason, with a category's name at its start put into words."""
    reason, name = (decision.reason or "no reason was given").rstrip(". "), decision.category
    if name is None or name not in _CATEGORIES:
        return reason
    sure = "" if decision.confidence is None else f" ({decision.confidence:.0%} sure)"
    lead = re.match(rf"category={name} confidence=[\w./]+|{name}\b", reason)
    return _CATEGORIES[name] + sure + (reason[lead.end() :] if lead else f"; {reason}")
