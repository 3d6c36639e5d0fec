"""Hides secrets from the layers beneath."""

from collections.abc import Callable
from dataclasses import field, replace
from functools import partial

from ..combinators import Layer, TaskFailure
from ..combinators._arguments import require_function
from ..combinators._frozen import Frozen
from ..combinators._lift import Foreign
from ..combinators._prepare import Preparer
from ..combinators._spelling import call, spell
from ..combinators._text import hide, redact_secrets


class Redactor(Frozen, Preparer):
    function: Callable[[str], str] | None = field(hash=False)
    builtin: bool

    def _prepare(self, failure: TaskFailure) -> TaskFailure:
        redact = partial(hide, redact=self._redact)
        hidden = failure._rewrite(redact, redact)
        causes = tuple(replace(cause, exception=None) for cause in hidden.causes)
        redactors = (*failure._redactors, self)
        return replace(hidden, causes=causes, exception=None, context=None, _redactors=redactors)

    def _redact(self, text: str) -> str:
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

    def _check(self, *beneath: Preparer | Layer) -> None:
        for part in beneath:
            if isinstance(part, Foreign):
                raise TypeError(
                    f"{type(part.policy).__name__} cannot go beneath a redactor, as it would read the raw "
                    "exception; put it beside one: redactor() >> llm(...) | policy"
                )

    def __repr__(self) -> str:
        return call("redactor", *filter(None, [self.function]), builtin=None if self.builtin else False)


def redactor(fn: Callable[[str], str] | None = None, *, builtin: bool = True) -> Preparer:
    """Mask secrets, registered or not, then apply `fn`, and withhold the exception and the context.

    `builtin=False` leaves only `fn`; with no `fn` either, it is the way to send raw text.
    """
    if fn is not None:
        require_function(fn, "the redactor", of="the text")
    if not isinstance(builtin, bool):
        raise TypeError(f"builtin must be True or False, not {builtin!r}")
    return Redactor(fn, builtin)
