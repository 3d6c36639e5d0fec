"""Decisions as they leave the try: for Airflow, callbacks, stores and metrics.

Of their text only known words stay, and what the ladder's author wrote. The try's log gets them as they were.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from .._failure import MOST_READ, TaskFailure, own_names
from .._redaction import REASON_LIMIT, Known, bounded, only_known, redact_line
from ._decision import Decision
from ._trace import Cause, Kind, Trace

if TYPE_CHECKING:
    from ._layer import Layer

_ABOUT_THE_SETUP = (Cause.NOT_CONFIGURED, Cause.NO_STORE)  # they name a connection or a store, and no failure
_BLANKS = r"\{[^{}]{0,60}\}|%(?:\(\w{1,60}\))?[-\d.]{0,6}[sdrf]|[\x00-\x1f]"  # of a template, and line breaks
_QUOTE = 20  # characters in a row from the failure


class Outward:
    """What one ladder may say of one failure. With no failure, nothing that a variable holds is doubted."""

    def __init__(self, ladder: Layer, failure: TaskFailure | None = None) -> None:
        self._ladder, self._failure = ladder, failure
        self._own = own_names(failure) if failure else Known()
        self._said: dict[str, str] = {}  # a trace repeats its reason at every step

    def text(self, text: str) -> str:
        return text if self._ladder._gives_whole_reasons else self._reduced(text)

    def _reduced(self, text: str) -> str:
        if text not in self._said:
            is_plain = only_known(text, self._own) == text  # most are, and then the ladder need not be read
            self._said[text] = text if is_plain else only_known(text, self.known_in(text))
        return self._said[text]

    def decision(self, decision: Decision) -> Decision:
        reason, category = decision.reason, decision.category and redact_line(decision.category)
        return replace(
            decision, reason=reason and self.text(reason), category=category and self._reduced(category)
        )

    def trace(self, trace: Trace, is_in_own_code: bool = False) -> Trace:
        """A function may build a layer from the failure's text, so beneath one a label is text too."""
        steps = (self.trace(step, is_in_own_code or trace._kind is Kind.OWN_CODE) for step in trace.steps)
        return replace(
            trace,
            layer=self.text(trace.layer) if is_in_own_code else trace.layer,
            why=trace.why if trace._cause in _ABOUT_THE_SETUP else self.text(trace.why),
            decision=trace.decision.map(self.decision),
            steps=tuple(steps),
        )

    def known_in(self, text: str) -> Known:
        words, written, held = self._authored
        trusted = (one for one in held if one in text and not self._quotes_the_failure(one))
        return self._own.with_names(words).with_phrases([*(one for one in written if one in text), *trusted])

    @cached_property
    def _authored(self) -> tuple[set[str], set[str], set[str]]:
        with suppress(Exception):  # as with no file handle left. More is then masked, and the decision stands
            from ._authored import authored

            words, written, held = authored(self._ladder)
            return words, _pieces(written), _pieces(held)
        return set(), set(), set()

    def _quotes_the_failure(self, phrase: str) -> bool:
        if self._failure is None:
            return False
        texts = [
            text
            for one in self._failure._errors[:MOST_READ]
            for text in (one.message, one._output, one._body)
        ]
        runs = {phrase[at : at + _QUOTE] for at in range(0, max(len(phrase) - _QUOTE, 0) + 1, _QUOTE // 4)}
        for text in map(bounded, filter(None, [*texts, self._failure.output])):
            if text in phrase or any(run in text for run in runs):
                return True
        return False


def _pieces(literals: Iterable[str]) -> set[str]:
    """As they would stand in a reason: filled in, redacted, on one line, and perhaps cut."""
    pieces = {piece.strip(". ") for text in literals for piece in re.split(_BLANKS, text[: 4 * REASON_LIMIT])}
    masked = {redact_line(piece) for piece in pieces if re.search(r"[@=:]", piece)}
    return {piece[:size] for piece in pieces | masked for size in (90, 400, REASON_LIMIT)} - {""}
