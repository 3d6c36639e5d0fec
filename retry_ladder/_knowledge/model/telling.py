"""The words that weighed most in an answer, so that a person can check it."""

from ..._redaction import only_known, redact
from .hashing import words_in
from .weights import Weights

_MOST = 3
_FILLER = frozenset(
    "the and for with was has have are that this from your you been not can exception error".split()  # noqa: SIM905
)


def telling_words(weights: Weights, text: str, label: str) -> list[str]:
    """In the text's order. Each is harmless where it stands, as a reason shows it out of its place."""
    if label not in weights.labels:
        return []
    harmless = words_in(only_known(redact(text)))
    candidates = {word: found for word, found in harmless.items() if word not in _FILLER}
    known = {word: found for word, found in candidates.items() if weights.positions({found[0]})}
    pulls = {word: weights.pull(set(found), label) for word, found in known.items()}
    strongest = sorted(pulls, key=pulls.__getitem__)[-_MOST:]
    return [word for word, pull in pulls.items() if word in strongest and pull > 0]
