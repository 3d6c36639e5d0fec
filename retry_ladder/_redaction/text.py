"""Text made fit for a prompt, a log line or a database column."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from .._airflow import registered_secrets
from .._support import spell
from .bounds import CUT, LONGEST, MARGIN, across_cuts
from .names import looks_random
from .registered import Span, mask, mask_spans, registered_spans
from .shapes import shaped_spans
from .unnamed import encoded_spans, login_spans

REASON_LIMIT = 500  # the width of Airflow's retry_reason column

_MOST_REPEATED = 50  # secrets that are sought again, each through the whole text
_LONGEST_REMEMBERED = 1000
_LAYOUT = ("\n", "\x1b", "\\", "│", "|", "'\"'", ", -", "[-")
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+"


def redact_registered_secrets(message: str) -> str:
    """Replace each value registered with Airflow's `mask_secret()` by `***`, encoded forms included."""
    return mask(message, registered_secrets())


def redact_secrets(text: str) -> str:
    """Every kind is sought in the same text, as hiding part of one could disguise another."""
    if len(text) > _LONGEST_REMEMBERED:
        return _redacted(text)
    return _remembered(text, registered_secrets())


@lru_cache(512)
def _remembered(text: str, registered: frozenset[str]) -> str:
    """A trace repeats its labels and reasons at every step. A newly registered secret changes the key."""
    return _redacted(text)


def _redacted(text: str) -> str:
    spans = _spans(text)
    outside_ladders = text.replace("() | ", "")  # the bar in a ladder's name is no table's
    if any(mark in outside_ladders for mark in _LAYOUT):
        from .layout import laid_out_spans

        spans += laid_out_spans(text, _spans)
    return mask_spans(text, [*spans, *_repeats(text, spans)])


def _spans(text: str) -> list[Span]:
    return [
        *registered_spans(text, registered_secrets()),
        *shaped_spans(text),
        *login_spans(text),
        *encoded_spans(text, shaped_spans),
    ]


def _repeats(text: str, spans: list[Span]) -> Iterator[Span]:
    """A secret that was named once may stand alone elsewhere, as it does in a shell's trace."""
    values = dict.fromkeys(text[start:end] for start, end in sorted(spans))
    for value in islice(filter(looks_random, values), _MOST_REPEATED):
        start = text.find(value)
        while start >= 0:
            yield start, start + len(value)
            start = text.find(value, start + len(value))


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
