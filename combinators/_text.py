"""Text made fit for a log line or a database column."""

import re

from ._edges.airflow import registered_secrets
from ._masking import mask

REASON_LIMIT = 500  # the width of Airflow's retry_reason column

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def redact_registered_secrets(message: str) -> str:
    """Replace each value registered with Airflow's `mask_secret()` by `***`, encoded forms included."""
    return mask(message, registered_secrets())


def tidy(text: str) -> str:
    """Masked, then on one line and within the reason limit. Never raises."""
    try:
        masked = redact_registered_secrets(text)
        cleaned = _UNPRINTABLE.sub(" ", masked)
        # Cleaning can itself spell a secret that has spaces.
        return (masked if cleaned == masked else redact_registered_secrets(cleaned))[:REASON_LIMIT]
    except Exception:
        return "(withheld: Airflow's secrets masker could not be read)"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
