"""The last step before text leaves the worker: all but what is known to be harmless is masked."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from .bounds import bounded

VOCABULARY = os.path.join(os.path.dirname(__file__), "known", "vocabulary.txt")


class Known(NamedTuple):
    """What is harmless besides the vocabulary."""

    names: frozenset[str] = frozenset()  # each of their words, wherever it stands
    phrases: frozenset[str] = frozenset()  # only where one stands whole

    def with_names(self, names: Iterable[str]) -> "Known":
        return self._replace(names=self.names.union(names))

    def with_phrases(self, phrases: Iterable[str]) -> "Known":
        return self._replace(phrases=self.phrases.union(phrases))


_NOTHING_MORE = Known()


def only_known(text: str, known: Known = _NOTHING_MORE) -> str:
    """Text that is already redacted, with `***` for each stretch that is not known.

    >>> only_known("HTTP 503 after 30 seconds, for Rosalind Achterberg at https://x7k2.example.com/v2/users")
    'HTTP 503 after 30 seconds, for *** at https://***/v2/users'
    """
    if not text or text in known.phrases:
        return text
    try:
        from .known import reduced  # most tasks never fail, and should not pay to load it

        return reduced(bounded(text), known.names, known.phrases)
    except Exception:  # as when the task has no file handle left. Its rules must still work
        return "***"
