"""Hides secrets from the layers beneath."""

from collections.abc import Callable
from dataclasses import field, replace

from .._redaction import RedactionRule
from .._support import Call, Frozen, require_function
from ..combinators import Foreign, Layer
from ..combinators._preparation import Preparation
from ..combinators._prepare import Preparer


class Redactor(Frozen, Preparer):
    function: Callable[[str], str] | None = field(hash=False)
    builtin: bool

    def _prepare(self, given: Preparation) -> Preparation:
        causes = tuple(replace(cause, exception=None) for cause in given.uncut.causes)
        withheld = replace(given.uncut, causes=causes, exception=None, context=None)
        return given._replace(uncut=withheld).redacted(RedactionRule(self.function, self.builtin))

    def _check(self, *beneath: Preparer | Layer) -> None:
        for part in beneath:
            if isinstance(part, Foreign):
                raise TypeError(
                    f"{type(part.policy).__name__} cannot go beneath a redactor, as it needs the raw "
                    "exception; put it beside one: redactor() >> llm(...) | policy"
                )

    def _call(self) -> Call:
        return Call(redactor, *[self.function] * (self.function is not None), builtin=self.builtin)


def redactor(fn: Callable[[str], str] | None = None, *, builtin: bool = True) -> Preparer:
    """Mask secrets, registered or not, then apply `fn`, and withhold the exception and the context.

    A remote model beneath it gets only the words of that text which are known to be harmless.
    `builtin=False` leaves only `fn`; with no `fn` either, it is the way to send raw text.
    """
    if fn is not None:
        require_function(fn, "the redactor", of="the text")
    if not isinstance(builtin, bool):
        raise TypeError(f"builtin must be True or False, not {builtin!r}")
    return Redactor(fn, builtin)
