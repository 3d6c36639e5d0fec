"""Text made fit for a prompt, a log line or a database column."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .._airflow import registered_secrets
from .._support import spell
from .bounds import CUT, LONGEST, MARGIN, across_cuts
from .registered import mask, mask_spans, registered_spans
from .shapes import shaped_spans

REASON_LIMIT = 500  # the width of Airflow's retry_reason column

_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+"


def redact_registered_secrets(message: str) -> str:
    """Replace each value registered with Airflow's `mask_secret()` by `***`, encoded forms included."""
    return mask(message, registered_secrets())


redact_registered_secrets.__module__ = "retry_ladder"  # the name that a pickle stores


def redact_secrets(text: str) -> str:
    """Both kinds are sought in the same text, as hiding part of one could disguise the other."""
    return mask_spans(text, [*registered_spans(text, registered_secrets()), *shaped_spans(text)])


def redact(text: str, hide: Callable[[str], str] = redact_secrets) -> str:
    """Redact text of any length in bounded time."""
    if len(text) <= LONGEST and CUT not in text:
        return hide(text)
    longest = max(map(len, registered_secrets()), default=0)
    return across_cuts(hide, text, max(MARGIN, 4 * longest))  # encoding lengthens a secret


def redact_line(text: str, width: int = REASON_LIMIT) -> str:
    """Redacted, then on one line and within the reason limit. Never raises."""
    try:
        masked = redact(text if len(text) <= 2 * MARGIN else text[: 2 * MARGIN] + CUT)
        if not masked.isprintable():  # cleaning can itself spell a secret that has spaces
            masked = redact_registered_secrets(re.sub(_UNPRINTABLE, " ", masked))
    except Exception:
        return "(withheld: Airflow's secrets masker could not be read)"
    return clip(masked[:REASON_LIMIT], width)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


class RedactionRule(NamedTuple):
    function: Callable[[str], str] | None = None
    builtin: bool = True

    def apply(self, text: str) -> str:
        return redact(text, self._hide)

    def _hide(self, text: str) -> str:
        # Built-in masking goes first: the function could change part of a secret and so disguise the rest.
        text = redact_secrets(text) if self.builtin else text
        if self.function is None:
            return text
        try:
            redacted = self.function(text)
        except KeyboardInterrupt:
            raise
        except BaseException as crash:  # its message may quote the very text that it failed to hide
            mute = RuntimeError(f"{spell(self.function)} raised {type(crash).__name__}")
            raise mute.with_traceback(crash.__traceback__) from None
        if not isinstance(redacted, str):
            raise TypeError(f"{spell(self.function)} returned {type(redacted).__name__}, not text")
        return redacted
