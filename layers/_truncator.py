"""Bounds the text that the layers beneath see."""

from .._redaction import DEFAULT_LIMIT
from .._support import Call, Frozen, positive_int
from ..combinators import Layer
from ..combinators._preparation import Preparation
from ..combinators._prepare import Preparer
from ._redactor import Redactor


class Truncator(Frozen, Preparer):
    limit: int

    def _prepare(self, given: Preparation) -> Preparation:
        return given.truncated(self.limit)

    def _check(self, *beneath: Preparer | Layer) -> None:
        if any(isinstance(part, Redactor) for part in beneath):
            raise ValueError(
                "truncating before redacting could cut a secret in half; write redactor() >> truncator(). "
                "For a prebuilt policy, set max_exception_length"
            )

    def _call(self) -> Call:
        return Call(truncator, self.limit)


def truncator(limit: int = DEFAULT_LIMIT) -> Preparer:
    """Keep the first `limit` characters of each message, and the last `limit` of the traceback."""
    return Truncator(positive_int(limit, "limit"))
