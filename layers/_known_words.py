"""Lets a team's own words leave the worker."""

from .._support import Call, Frozen
from ..combinators import Layer
from ..combinators._preparation import Preparation
from ..combinators._prepare import Preparer


class KnownWords(Frozen, Preparer):
    words: tuple[str, ...]

    def _prepare(self, given: Preparation) -> Preparation:
        return given._replace(words=given.words.union(self.words))

    def _check(self, *beneath: Preparer | Layer) -> None:
        """It changes no text, so anything may follow it."""

    @property
    def _own_words(self) -> tuple[str, ...]:
        return self.words

    def _call(self) -> Call:
        return Call(known_words, *self.words)


def known_words(*words: str) -> Preparer:
    """Treat these as harmless in the prompts of the layers beneath and in the ladder's reasons, in any case.

    A name such as `fct_zuora` adds each of its parts. What `redactor()` takes for a secret is still masked.
    """
    for word in words:
        if not isinstance(word, str):
            hint = "; unpack it with *" if isinstance(word, list | tuple | set | frozenset) else ""
            raise TypeError(f"each word must be text, not {type(word).__name__}{hint}")
    return KnownWords(words)
