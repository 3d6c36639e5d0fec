"""The decision that a ladder wrote into a try's log."""

import json
from typing import Any

from .._redaction import redact_line
from .._runtime import EVENT, EVENT_VERSION
from .attempts import Logged, TaskFacts

_NUMBER = (int, float)
_CENTURY = 36_500 * 86400
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("operator", "owner", "pool", "queue"), str),
    **dict.fromkeys(("retry_delay", "max_retry_delay", "retry_exponential_backoff"), _NUMBER),
    **dict.fromkeys(("retries", "max_tries"), int),
    "tags": list,
}


def read_decision(line: str) -> tuple[Logged | None, TaskFacts, str]:
    """The decision, what it says of the task, and why it could not be read, if so."""
    if not line:
        return None, {}, ""
    try:
        event = json.loads(line.removeprefix(EVENT))
        if event["version"] != EVENT_VERSION:
            return None, {}, "a newer retry-ladder logged its decision; upgrade to read that"
        return _logged(event), _facts(event), ""
    except (ValueError, KeyError, TypeError):  # Airflow's masker may have hidden a part of it
        return None, {}, "its logged decision is damaged"


def _logged(event: Any) -> Logged:
    mode, action, applied = (redact_line(event[name][:20]) for name in ("mode", "action", "applied"))
    rung, reason = (event.get(name) and redact_line(str(event[name])) for name in ("rung", "reason"))
    delay, applied_delay = (_seconds(event.get(name)) for name in ("delay_seconds", "applied_delay_seconds"))
    return Logged(mode, action, applied, delay, rung, reason, applied_delay)


def _seconds(value: object) -> float | None:
    return value if isinstance(value, _NUMBER) and 0 <= value < _CENTURY else None


def _facts(event: Any) -> TaskFacts:
    told = {**(event.get("task") or {}), "max_tries": event.get("max_tries")}
    facts = {name: told[name] for name, expected in _TYPES.items() if isinstance(told.get(name), expected)}
    return {"max_retry_delay": None, **facts} if "retry_delay" in facts else facts  # unset, and so left out
