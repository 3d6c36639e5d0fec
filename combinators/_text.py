"""Text made fit for a prompt, a log line or a database column."""

import re
from collections.abc import Callable
from functools import lru_cache

from ._edges.airflow import masker_patterns, registered_secrets
from ._reading.bounds import CUT, LONGEST, MARGIN, across_cuts
from ._secrets import blot, registered

REASON_LIMIT = 500  # the width of Airflow's retry_reason column

_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+"


def redact_registered_secrets(message: str) -> str:
    """Replace each value registered with Airflow's `mask_secret()` by `***`, encoded forms included."""
    return registered.mask(message, registered_secrets())


def redact_secrets(text: str) -> str:
    """Both kinds are sought in the same text, as hiding part of one could disguise the other."""
    from ._secrets import shapes  # building a ladder should not pay for it

    return blot(text, [*registered.spans(text, registered_secrets()), *shapes.spans(text)])


def hide(text: str, redact: Callable[[str], str] = redact_secrets) -> str:
    """Redact text of any length in bounded time."""
    if len(text) <= LONGEST and CUT not in text:
        return redact(text)
    longest = max(map(len, registered_secrets()), default=0)
    return across_cuts(redact, text, max(MARGIN, 4 * longest))  # encoding lengthens a secret


def tidy(text: str, width: int = REASON_LIMIT) -> str:
    """Redacted, then on one line and within the reason limit. Never raises."""
    try:
        return (
            _remembered(text, width, masker_patterns()) if len(text) <= REASON_LIMIT else _tidied(text, width)
        )
    except Exception:
        return "(withheld: Airflow's secrets masker could not be read)"


@lru_cache(maxsize=4096)
def _remembered(text: str, width: int, patterns: frozenset[str]) -> str:
    """Labels and reasons recur. Once a new secret is registered, each is looked at afresh."""
    return _tidied(text, width)


def _tidied(text: str, width: int) -> str:
    masked = hide(text if len(text) <= 2 * MARGIN else text[: 2 * MARGIN] + CUT)
    cleaned = masked if masked.isprintable() else re.sub(_UNPRINTABLE, " ", masked)
    # Cleaning can itself spell a secret that has spaces.
    return clip((masked if cleaned == masked else redact_registered_secrets(cleaned))[:REASON_LIMIT], width)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
