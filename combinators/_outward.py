"""Decisions as they leave the try: for Airflow, callbacks, stores and metrics.

Of their text only known words stay, and what the ladder's author wrote. The try's log gets them as they were.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from .._failure import MOST_READ
from .._redaction import REASON_LIMIT, Known, only_known, redact_line
from .._task_failure import TaskFailure
from ._decision import Decision
from ._trace import Cause, Kind, Trace

if TYPE_CHECKING:
    from ._layer import Layer

_ABOUT_THE_SETUP = (Cause.NOT_CONFIGURED, Cause.NO_STORE)  # they name a connection or a store, and no failure
_BLANKS = r"\{[^{}]{0,60}\}|%(?:\(\w{1,60}\))?[-\d.]{0,6}[sdrf]|[\x00-\x1f]"  # of a template, and line breaks


class Outward:
    """What one ladder may say of one failure. With no failure, nothing that a variable holds is doubted."""

    def __init__(self, ladder: Layer, failure: TaskFailure | None = None) -> None:
        self._ladder, self._failure = ladder, failure
        self._own = failure._own_names if failure else Known()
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
            why=self._why(trace),
            decision=trace.decision.map(self.decision),
            steps=tuple(steps),
        )

    def _why(self, trace: Trace) -> str:
        if trace._cause is Cause.CRASHED and not self._ladder._gives_whole_reasons:
            # A crash can quote any value of the author's, such as a key, so only the file's name is trusted.
            words, written, _ = self._ladder._authored
            files = (one for one in written if one.endswith(".py"))
            return only_known(trace.why, self._own.with_names(words).with_phrases(files))
        return trace.why if trace._cause in _ABOUT_THE_SETUP else self.text(trace.why)

    def known_in(self, text: str) -> Known:
        words, written, held = self._ladder._authored
        trusted = (one for one in held if one in text and not self._is_in_the_failure(one))
        return self._own.with_names(words).with_phrases([*(one for one in written if one in text), *trusted])

    def _is_in_the_failure(self, phrase: str) -> bool:
        """Then it may be a credential that the author's code holds."""
        errors = self._failure._errors[:MOST_READ] if self._failure else ()
        return any(phrase in text for one in errors for text in (one._text, one._output, one._body))


def authors_text(ladder: Layer) -> tuple[set[str], set[str], set[str]]:
    """Its declared words, its literals, and what its variables hold."""
    try:
        from ._authored import authored

        words, written, held = authored(ladder)
    except Exception:  # as with no file handle left. More is then masked, and the decision stands
        return set(), set(), set()
    return words, _pieces(written), _pieces(held)


def _pieces(literals: Iterable[str]) -> set[str]:
    """As they would stand in a reason: filled in, redacted, on one line, and perhaps cut."""
    pieces = {piece.strip(". ") for text in literals for piece in re.split(_BLANKS, text[: 4 * REASON_LIMIT])}
    masked = {redact_line(piece) for piece in pieces if re.search(r"[@=:]", piece)}
    return {piece[:size] for piece in pieces | masked for size in (90, 400, REASON_LIMIT)} - {""}
