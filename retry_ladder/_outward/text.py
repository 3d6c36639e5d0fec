"""Of a decision's text, only known words leave the try, and what the ladder's author wrote."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeVar

from .._failure import MOST_READ
from .._redaction import REASON_LIMIT, Known, only_known, redact_line
from .._task_failure import TaskFailure

D = TypeVar("D", bound=Any)  # a Decision

_BLANKS = r"\{[^{}]{0,60}\}|%(?:\(\w{1,60}\))?[-\d.]{0,6}[sdrf]|[\x00-\x1f]"  # of a template, and line breaks


class AuthorsText(NamedTuple):
    words: set[str]  # that were declared harmless
    written: set[str]  # literals
    held: set[str]  # in variables


class Author(Protocol):
    """A ladder."""

    @property
    def _authored(self) -> AuthorsText: ...

    @property
    def _gives_whole_reasons(self) -> bool: ...


class Outward:
    """What one ladder may say of one failure. With no failure, nothing that a variable holds is doubted."""

    def __init__(self, ladder: Author, failure: TaskFailure | None = None) -> None:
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

    def decision(self, decision: D) -> D:
        reason, category = decision.reason, decision.category and redact_line(decision.category)
        return replace(
            decision, reason=reason and self.text(reason), category=category and self._reduced(category)
        )

    def crash(self, text: str) -> str:
        """A crash can quote any value of the author's, such as a key, so only the file's name is trusted."""
        if self._ladder._gives_whole_reasons:
            return text
        words, written, _ = self._ladder._authored
        files = (literal for literal in written if literal.endswith(".py"))
        return only_known(text, self._own.with_names(words).with_phrases(files))

    def known_in(self, text: str) -> Known:
        words, written, held = self._ladder._authored
        trusted = (value for value in held if value in text and not self._is_in_the_failure(value))
        literals = (literal for literal in written if literal in text)
        return self._own.with_names(words).with_phrases([*literals, *trusted])

    def _is_in_the_failure(self, phrase: str) -> bool:
        """Then it may be a credential that the author's code holds."""
        errors = self._failure._errors[:MOST_READ] if self._failure else ()
        return any(phrase in text for error in errors for text in (error._text, error._output, error._body))


def authors_text(ladder: Any) -> AuthorsText:
    try:
        from ..combinators._authored import authored

        words, written, held = authored(ladder)
    except Exception:  # as with no file handle left. More is then masked, and the decision stands
        return AuthorsText(set(), set(), set())
    return AuthorsText(words, _pieces(written), _pieces(held))


def _pieces(literals: Iterable[str]) -> set[str]:
    """As they would stand in a reason: filled in, redacted, on one line, and perhaps cut."""
    pieces = {piece.strip(". ") for text in literals for piece in re.split(_BLANKS, text[: 4 * REASON_LIMIT])}
    masked = {redact_line(piece) for piece in pieces if re.search(r"[@=:]", piece)}
    return {piece[:size] for piece in pieces | masked for size in (90, 400, REASON_LIMIT)} - {""}
