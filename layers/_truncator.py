"""Bounds the text that the layers beneath see."""

from dataclasses import replace

from ..combinators import Layer, TaskFailure
from ..combinators._arguments import positive_int
from ..combinators._frozen import Frozen
from ..combinators._prepare import Preparer
from ..combinators._spelling import call
from ..combinators._text import hide
from ._redactor import Redactor


class Truncator(Frozen, Preparer):
    limit: int

    def _prepare(self, failure: TaskFailure) -> TaskFailure:
        if not failure._redactors:  # half a secret could no longer be recognised
            failure = failure._rewrite(hide, hide)
        return replace(failure._rewrite(self._head, self._tail), _truncated=True)

    def _head(self, text: str) -> str:
        return text if len(text) <= self.limit else f"{text[: self.limit]}... (truncated)"

    def _tail(self, text: str) -> str:
        return text if len(text) <= self.limit else f"(truncated) ...{text[-self.limit :]}"

    def _check(self, *beneath: Preparer | Layer) -> None:
        if any(isinstance(part, Redactor) for part in beneath):
            raise ValueError(
                "truncating before redacting could cut a secret in half; write redactor() >> truncator(). "
                "For a prebuilt policy, set max_exception_length"
            )

    def __repr__(self) -> str:
        return call("truncator", self.limit)


def truncator(limit: int = 4096) -> Preparer:
    """Keep the first `limit` characters of each message, and the last `limit` of the traceback."""
    return Truncator(positive_int(limit, "limit"))
